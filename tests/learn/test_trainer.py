"""What the trainer trains, on which labels, and where it keeps the result. Training itself is only recorded."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from chartsift.config import Config
from chartsift.core.errors import UserError
from chartsift.core.example import Example, Span
from chartsift.kinds import kind_of, load_task
from chartsift.kinds.checklist.kind import ChecklistKind
from chartsift.kinds.checklist.prompts import PROMPTS
from chartsift.kinds.entity_kind import QUICK_ENCODER
from chartsift.kinds.pool import draw_pool, label_silver
from chartsift.kinds.spans import generative, prompts
from chartsift.kinds.spans.generative import GenerativeSpansKind
from chartsift.kinds.spans.kind import SpansKind
from chartsift.learn.champion import split_validation
from chartsift.learn.checkpoints import CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.runtime import Runtime

SMALL = "google/flan-t5-small"
WORD = "Zebulon"  # stands for a word from a note
CHECKLIST = "kind: checklist\nitems: {cough: {definition: A cough}}\n"
COUGHS = [Example("1", "Wet cough.", answers={"cough": "present"}, split="train")]


def falls(split, patients):
    return [
        Example(
            f"{split}{p}-{n}",
            f"fell {split} {p} {n}",
            (Span(0, 4, "mobility"),),
            patient_id=split + str(p),
            split=split,
        )
        for p in range(patients)
        for n in range(2)
    ]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Makes trainers, each in a new project, that share one user cache. Their tagger is not a ready-made one."""
    lab = SimpleNamespace(trained=[], fitted=[], cache=tmp_path / "cache", projects=0)

    def train(kind, start, phase, tuning, folder, runtime):
        lab.trained.append(SimpleNamespace(phase=phase, tuning=tuning))
        (folder / "learned.json").write_text(json.dumps(kind.learned_wording(), default=str))

    def trainer(name, file=None, gold=(), models=None, **options):
        lab.projects += 1
        (root := tmp_path / str(lab.projects)).mkdir()
        if file:
            (root / f"{name}.yaml").write_text(file)
        models = {"tagger": QUICK_ENCODER, "language": SMALL, "writer": SMALL, **(models or {})}
        settings = Config.model_validate({"models": models}).models
        return Trainer(kind_of(load_task(name, root)), Runtime(settings), CheckpointRegistry(root), gold, **options)

    monkeypatch.setenv("CHARTSIFT_CACHE", str(lab.cache))
    for kind in (SpansKind, GenerativeSpansKind, ChecklistKind):
        monkeypatch.setattr(kind, "train", train)
        monkeypatch.setattr(kind, "fit", lambda _, checkpoint, fitting, runtime: lab.fitted.append(fitting))
    lab.trainer = trainer
    return lab


def test_leaving_starter_data_out_keeps_the_encoder(lab):
    gold = falls("train", 3)
    usual = lab.trainer("four_ms", gold=gold).from_gold()
    lab.trained.clear()
    alone = lab.trainer("four_ms", gold=gold, use_starter_data=False).from_gold()
    [only] = lab.trained
    assert alone.card.models == usual.card.models and alone.card.task == usual.card.task
    assert only.phase.recipe == "first" and {e.note_id for e in only.phase.examples} == {e.note_id for e in gold}
    assert not lab.fitted[-1].spare and len(lab.fitted[-1].exemplars) == len(gold)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("four_ms", f"description: {WORD}"),
        ("four_ms", f"labels: {{mobility: {{definition: {WORD}}}}}"),
        ("four_ms", f"labels: {{mobility: {{cues: [{WORD}]}}}}"),
        ("radiology", f"exclude: [{WORD}]"),
        (WORD, CHECKLIST),
    ],
)
def test_a_sites_wording_stays_out_of_the_users_cache(lab, name, file):
    starter = lab.trainer(name, file).starter()
    assert WORD in (starter.folder / "card.json").read_text()
    assert [path for path in lab.cache.rglob("*") if path.is_file() and WORD in path.read_text()] == []


def test_a_sites_own_encoder_stays_out_of_the_users_cache(lab, tmp_path):
    (folder := tmp_path / "encoder").mkdir()
    (folder / "config.json").write_text("{}")
    (folder / "model.safetensors").write_text(WORD)
    assert lab.trainer("four_ms", models={"tagger": str(folder)}).starter().weights.exists()
    assert not list(lab.cache.rglob("*.json"))


def test_starter_weights_are_trained_once_for_a_user(lab):
    files = ["labels: {mobility: {definition: Getting about}}", None, None, "reviser: {mode: off}"]
    starters = [lab.trainer("four_ms", file).starter() for file in files]
    assert len(lab.trained) == 1 and len(lab.fitted) == 3
    assert all(s.weights.exists() and not s.weights.is_relative_to(lab.cache) for s in starters)


def test_a_project_keeps_its_starter_weights_when_the_users_cache_is_gone(lab):
    trainer = lab.trainer("four_ms")
    trainer.registry.discard(trainer.starter().folder)
    shutil.rmtree(lab.cache)
    assert trainer.starter().weights.exists() and len(lab.trained) == 1


@pytest.mark.parametrize(("patients", "tuned"), [(7, 0), (13, 3), (40, 20)])
def test_the_champion_is_chosen_on_patients_that_nothing_was_tuned_on(lab, patients, tuned):
    gold = [*falls("train", 3), *falls("validation", patients)]
    trainer = lab.trainer("four_ms", "training: {further: {keep: best_recall}}", gold)
    trainer.from_gold()
    chosen_on = {example.group for example in split_validation(trainer.kind, gold, trainer.runtime.settings).choosing}
    fitting, epoch_data = lab.fitted[-1], lab.trained[-1].tuning
    assert len({example.group for example in fitting.tuning}) == tuned and len(chosen_on) == patients - tuned
    assert chosen_on.isdisjoint(example.group for example in [*fitting.tuning, *fitting.spare, *epoch_data])
    assert epoch_data == (fitting.tuning or fitting.spare) != []


def test_a_description_is_no_part_of_a_version(lab):
    for name, file, gold in (("four_ms", "", falls("train", 3)), ("visit", CHECKLIST, COUGHS)):
        first, second = (lab.trainer(name, f"{file}description: {words}", gold).from_gold() for words in "ab")
        assert first.card.version == second.card.version


def test_the_prompts_that_shape_a_checkpoint_are_part_of_its_version(lab, monkeypatch):
    def cards():
        tasks = [("four_ms", None), ("four_ms", "generative: {rank: 4}")]
        trainers = [*(lab.trainer(*task, falls("train", 3)) for task in tasks), lab.trainer("visit", CHECKLIST, COUGHS)]
        return [trainer.from_gold().card for trainer in trainers]

    before = cards()
    monkeypatch.setitem(prompts._PROMPTS, "adjudicate", "Only silver labels use this.")
    assert [card.version for card in cards()] == [card.version for card in before]
    monkeypatch.setitem(prompts._PROMPTS, "phrase", "Another question")
    monkeypatch.setitem(PROMPTS, "ask", "Another question")
    monkeypatch.setattr(generative, "_PROMPT", "Another question")
    changed = [
        (new.version != old.version, new.weights != old.weights) for new, old in zip(cards(), before, strict=True)
    ]
    assert changed == [(True, False), (True, True), (True, True)]


@pytest.mark.parametrize(
    ("name", "file", "gold", "reason"),
    [
        ("opqrst", "strategy: questions", [Example("1", "Cough.", split="train")], "answers by prompts"),
        ("visit", CHECKLIST + "training: {first: {epochs: 0}}", COUGHS, "untuned model"),
    ],
)
def test_a_task_that_only_prompts_has_no_weights(lab, name, file, gold, reason):
    trainer = lab.trainer(name, file, gold)
    checkpoint = trainer.from_gold()
    assert checkpoint.weights is None and not trainer.registry.trained
    assert not (trainer.registry.root / "weights").exists() and not (lab.cache / "weights").exists()
    with pytest.raises(UserError, match=reason):
        trainer.kind.describe_weights(checkpoint)


def test_the_pool_has_each_free_passage_once(lab):
    gold = [*falls("train", 1), *falls("test", 1)]
    texts = ["fell train 0 0", "so: fell test 0 1", "far too long to be taken", "new", "new", "next", "last"]
    notes = [Example(str(n), text, patient_id="train0") for n, text in enumerate(texts)]
    notes.insert(0, Example("held", "out", patient_id="test0"))
    pool = draw_pool(load_task("four_ms"), iter(notes), gold, gold, 2, max_characters=20)
    assert [passage.text for passage in pool] == ["new", "next"]
    trainer = lab.trainer("four_ms")
    assert label_silver(trainer.starter(), pool, trainer.runtime) == ([], [], {"passages": 2, "no_training_labels": 1})


def test_reading_tasks_loads_no_heavy_library():
    code = """
import sys
from chartsift.kinds import kind_of, load_task
print([kind_of(load_task(name)).task.output for name in ("four_ms", "opqrst", "mobility")])
print({"torch", "sklearn", "scipy", "nervaluate"} & sys.modules.keys())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.splitlines() == ["['entities', 'entities', 'answers']", "set()"]
