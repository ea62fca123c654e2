from dataclasses import replace

import pytest
from kinds.checklist.checklist_parts import Scripted, builtin, make_answerer, make_task

from chartsift.config import default_config
from chartsift.core.example import Example, Span
from chartsift.core.findings import Finding, Outcome, Unit
from chartsift.kinds import kind_of
from chartsift.kinds.base import Kind
from chartsift.kinds.checklist.answerer import answerer_for
from chartsift.kinds.checklist.error_themes import find_themes, measure_rule, never_found
from chartsift.kinds.checklist.kind import ChecklistKind
from chartsift.kinds.checklist.scoring import tally_answers
from chartsift.kinds.checklist.teacher import label_with_teacher, suspect_answers
from chartsift.kinds.checklist.tuning import training_items_of, with_shots
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry, ModelCard, ModelRevision
from chartsift.learn.trainable import Fitting, Partner, Phase
from chartsift.learn.trainer import Trainer
from chartsift.metrics.tally import Measure
from chartsift.models.call_cache import CallCache
from chartsift.models.runtime import Runtime

ALONE = {"words": 0, "no_cue": 0, "by_meaning": 0}
SMALL = "google/flan-t5-small"


def test_scores_by_scheme_level_facility_and_leniency():
    rows = [("impaired", "unimpaired"), ("impaired", "impaired"), ("not_mentioned", "impaired")]
    examples = [
        Example(str(n), "text", answers={"walking": gold}, patient_id="ppq"[n], facility="aab"[n])
        for n, (gold, _) in enumerate(rows)
    ]
    outcomes = [Outcome([Finding(0, 4, "walking", 0.9, answer=said)]) for _, said in rows]
    examples[2] = replace(examples[2], accepted={"walking": "impaired"})
    tally = tally_answers(builtin("mobility"), examples, outcomes)
    expected = {
        "mention/section": [2, 3, 2],
        "impairment/note": [1, 1, 2],
        "impairment/patient": [1, 1, 1],
        "mention/note@b": [0, 1, 0],
        "mention/note/lenient": [3, 3, 3],
    }
    assert {scheme: tally[Measure(scheme)].sum(0).tolist() for scheme in expected} == expected


def test_a_sections_gold_is_scored_on_that_section():
    answerer, text = make_answerer(make_task()), "HPI: Feels well.\n\nASSESSMENT: Cough."
    whole = answerer.read_examples([Example("1", text)])
    tally = tally_answers(answerer.task, [Example("1", text, answers={"cough": "absent"}, section="hpi")], whole)
    assert tally[Measure("answer/section")].sum() == 0


def test_drills_are_the_served_prompts_and_say_no_more_than_the_gold():
    model, text = Scripted(), "Cough on Monday. Cough today."
    answerer = make_answerer(make_task(), model)
    answerer.read_examples([Example("1", text)])

    def drills(answer, spans=()):
        return [
            (d.questions, d.answer) for d in training_items_of(answerer, [Example("1", text, spans, {"cough": answer})])
        ]

    first, second = model.asked
    assert drills("present") == [([first, second], 1)]
    assert drills("present", (Span(17, 22, "cough"),)) == [([second], 1)]
    assert drills("absent") == [([first], 0), ([second], 0)]


def test_silver_labels_are_sure_and_in_ratio():
    teacher = Scripted(lambda question: [0.1, 0.9] if "have a cough" in question.prompt else [0.3, 0.7])
    pool = [Example(str(n), f"Cough and rash, day {n}.") for n in range(9)]
    silver = label_with_teacher(make_answerer(make_task(weighing=ALONE, silver={"ratio": 2}), teacher), pool, 2)
    assert [example.answers for example in silver.examples] == [{"cough": "present"}] * 4
    assert silver.funnel == {"passages": 9, "read": 4, "kept": 4}


def test_a_label_is_suspect_only_if_every_reader_is_against_it():
    yes, no = (make_answerer(make_task(weighing=ALONE), Scripted(lambda _, p=p: [1 - p, p])) for p in (0.9, 0.1))
    gold = [Example("1", "Cough.", answers={"cough": "absent"})]
    assert [item.suggestion for item in suspect_answers([yes, yes], gold)] == ["cough=present"]
    assert list(suspect_answers([yes, no], gold)) == []


def test_errors_become_a_rule_that_can_be_measured():
    def obedient(question):
        return [0.9, 0.1] if '"drops"' in question.prompt and "ough drops" in question.prompt else [0.1, 0.9]

    texts = {
        "Cough drops given.": "absent",
        "Likes cough drops.": "absent",
        "Wet cough.": "present",
        "Hacks.": "present",
    }
    gold = [Example(text, text, answers={"cough": answer}) for text, answer in texts.items()]
    answerer = make_answerer(make_task(weighing=ALONE), Scripted(obedient))
    (theme,) = find_themes(answerer, gold)
    assert (len(theme.cases), theme.rule.key) == (2, "exclude")
    assert measure_rule(answerer, theme.rule, gold).gain == pytest.approx(2 / 3 - 2 / 5)
    assert never_found(answerer, gold) == [("Hacks.", "cough")]


def test_an_adapter_learns_resumes_and_has_its_own_cache_entries(tmp_path, monkeypatch):
    from chartsift.models import lora

    recipe = {"rate": 5e-3, "epochs": 8}
    task = make_task(weighing=ALONE, search={"nearest": 0}, training={"first": recipe})
    runtime = Runtime(
        default_config().models.model_copy(update={"language": SMALL}), CallCache(tmp_path / "calls.sqlite")
    )
    # Against plain sense, so that only training can get them right.
    gold = [
        Example("1", "Has a cough.", answers={"cough": "absent"}),
        Example("2", "No rash.", answers={"rash": "present"}),
    ]
    kind: Kind = ChecklistKind(task)
    steps, step = [], lora.AdapterTrainer._step

    def stopping(self, *given):
        steps.append(len(steps))
        if len(steps) == 5:
            raise KeyboardInterrupt
        step(self, *given)

    monkeypatch.setattr(lora, "_SAVE_EVERY", 4)
    monkeypatch.setattr(lora.AdapterTrainer, "_step", stopping)
    with pytest.raises(KeyboardInterrupt):
        kind.train(tmp_path, Phase("gold", "first", gold), [], tmp_path / "draft", runtime)
    kind.train(tmp_path, Phase("gold", "first", gold), [], tmp_path / "adapter", runtime)
    assert len(steps) == 5 + 4
    assert not list(tmp_path.glob(".resume*"))

    units = [Unit(example.text) for example in gold]
    before = answerer_for(task, runtime).read(units)
    models = {role: ModelRevision(name=name, revision="") for role, name in kind.models(runtime.settings, True).items()}
    checkpoint = Checkpoint(ModelCard.model_construct(task=task, models=models), tmp_path, tmp_path / "adapter")
    kind.fit(checkpoint, Fitting(gold, [], [], None), runtime)
    after = kind.revise(checkpoint, units, kind.propose(checkpoint, units, runtime), runtime)
    assert [before[0].findings[0].answer, before[1].findings[1].answer] == ["present", "absent"]
    assert [after[0].findings[0].answer, after[1].findings[1].answer] == ["absent", "present"]


@pytest.fixture
def lessons(monkeypatch):
    """What each adapter would have been trained on, as note ids by task."""
    seen = []

    def record(lessons, *_):
        seen.append({task.name: sorted(example.note_id for example in examples) for task, examples in lessons})

    monkeypatch.setattr("chartsift.kinds.checklist.kind.train_adapter", record)
    monkeypatch.setattr(ChecklistKind, "fit", lambda *_: None)
    monkeypatch.setattr(Trainer, "starter", lambda _: None)
    return seen


def small_runtime(**changes):
    return Runtime(default_config().models.model_copy(update={"language": SMALL, **changes}))


def labelled(note_id, split="train"):
    return Example(note_id, f"Cough {note_id}.", answers={"cough": "present"}, split=split)


def test_silver_is_mixed_with_gold_and_four_bits_are_another_adapter(tmp_path, lessons):
    for four_bit in (False, False, True):
        trainer = Trainer(
            kind_of(make_task()), small_runtime(four_bit=four_bit), CheckpointRegistry(tmp_path), [labelled("gold")]
        )
        trainer.from_gold([labelled("silver")])
    assert lessons == [{"site": ["gold", "silver"]}] * 2


def test_tasks_share_one_adapter_that_learns_nothing_either_holds_out(tmp_path, lessons):
    a = Partner(make_task(name="a"), [labelled("1"), labelled("2")])
    b = Partner(make_task(name="b"), [labelled("2", "test"), labelled("3")])
    first, second = (
        Trainer(
            kind_of(own.task), small_runtime(), CheckpointRegistry(tmp_path), own.examples, None, [other]
        ).from_gold()
        for own, other in ((a, b), (b, a))
    )
    assert first.weights == second.weights
    assert lessons == [{"a": ["1"], "b": ["3"]}]


def test_with_no_epochs_gold_gives_worked_examples_to_the_untuned_model(tmp_path):
    task = make_task(strategy={"examples": "random"}, search={"nearest": 0}, training={"first": {"epochs": 0}})
    runtime, model, adapters = small_runtime(), Scripted(), []
    runtime.language = lambda name, adapter=None, revision=None: adapters.append(adapter) or model
    checkpoint = Trainer(kind_of(task), runtime, CheckpointRegistry(tmp_path), [labelled("gold")]).from_gold()
    units, kind = [Unit("Cough today.", "new")], ChecklistKind(task)
    kind.revise(checkpoint, units, kind.propose(checkpoint, units, runtime), runtime)
    assert "Cough gold." in model.asked[-1].prompt and set(adapters) == {None}


@pytest.mark.parametrize(("characters", "shots"), [(1600, 0), (2500, 1), (24_000, 5)])
def test_worked_examples_fill_the_prompt_and_no_more(characters, shots):
    strategy = {"read": "section", "examples": "random", "prompt_characters": characters}
    gold = [Example(str(n), f"Day {n}. " + "Coughs a lot. " * 60, answers={"cough": "present"}) for n in range(8)]
    model = Scripted()
    with_shots(make_answerer(make_task(strategy=strategy), model), gold[1:]).read([Unit(gold[0].text, "0")])
    prompt = model.asked[-2].prompt
    assert len(prompt) <= characters and prompt.count("Day ") == shots + 1
