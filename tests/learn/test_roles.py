"""A model for each role, and each label's reviser."""

import json
import random
from dataclasses import replace

import pytest
from fake_server import FakeServer
from fakes import Model, Retriever, advisers

from chartsift.config import Config
from chartsift.core.example import Example, Span
from chartsift.core.findings import Candidate, Outcome, Unit
from chartsift.kinds import kind_of, load_task
from chartsift.kinds.spans.calibration import CalibrationSet, calibrate, route_writers
from chartsift.kinds.spans.json_reviser import revise_by_json
from chartsift.kinds.spans.reviser import Calibration, revise
from chartsift.kinds.spans.silver import SilverLabeller
from chartsift.learn.checkpoints import CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.runtime import Runtime
from chartsift.review.queue import likely_errors

WORDS = {"medication": "drug", "mobility": "gait"}


def trial(count=300):
    """`true drug` and `true gait` are entities, the fakes are not, and the tagger cannot tell."""
    rng, passages, candidates = random.Random(0), [], []
    for n in range(count):
        label, true = list(WORDS)[n % 2], rng.random() < 0.6
        passages.append(Example(str(n), f"{'true' if true else 'fake'} {WORDS[label]}", (Span(0, 9, label),) * true))
        candidates.append([Candidate(0, 9, label, rng.uniform(0.5, 0.9), peak=0.9)])
    return CalibrationSet(passages, candidates, advisers(None).exemplars)


def found(outcomes):
    return [tuple(Span(*finding[:3]) for finding in outcome.kept) for outcome in outcomes]


def test_each_label_is_asked_of_its_best_reviser_and_of_no_other():
    drugs, gaits = (Model(lambda prompt, w=word: 0.1 if f"fake {w}" in prompt else 0.6) for word in WORDS.values())
    broken, labelled = Model(lambda prompt: None), trial()
    helpers = replace(advisers(broken), models=[broken, gaits, drugs])
    calibration = Calibration.model_validate_json(calibrate([labelled], helpers).model_dump_json())
    assert calibration.routes == {"medication": 2, "mobility": 1}
    broken.prompts, drugs.prompts, gaits.prompts = [], [], []
    assert found(revise(labelled.units, labelled.candidates, calibration, helpers)) == [
        passage.spans for passage in labelled.passages
    ]
    assert (
        not broken.prompts and not any("gait" in p.split('"')[1] for p in drugs.prompts) and len(gaits.prompts) == 150
    )


def test_json_revisers_are_routed_too():
    def writer(word):
        def reply(prompt):
            text = prompt.split("Text: ")[1][:9]
            label = next(label for label in WORDS if WORDS[label] in text)
            return json.dumps({"spans": [{"text": text, "label": label}] * (text != f"fake {word}")})

        return Model(reply=reply)

    labelled, helpers = trial(), replace(advisers(None, True), models=[writer("gait"), writer("drug")])
    routes = route_writers([labelled], helpers).routes
    assert (routes["medication"], routes["mobility"]) == (1, 0)
    outcomes = revise_by_json(labelled.units, labelled.candidates, routes, helpers)
    assert found(outcomes) == [passage.spans for passage in labelled.passages]
    assert {tuple(f.action for f in outcome.findings) for outcome in outcomes} == {("accepted",), ("rejected",)}


def test_the_teacher_proposes_and_each_judge_gets_its_own_question():
    teacher, adjudicator, skeptic = Model(reply=lambda prompt: "none"), Model(), Model()
    labelled = trial(40)
    labeller = SilverLabeller(load_task("four_ms"), Retriever(), teacher, adjudicator, skeptic, False)
    labeller.label(labelled, [Outcome([])] * 40, [labelled])
    for model, words in [(teacher, "Copy them"), (adjudicator, "with a letter"), (skeptic, "Someone claims")]:
        assert model.prompts and all(words in prompt for prompt in model.prompts)


@pytest.mark.parametrize("mode", ["choose", "json"])
def test_every_reviser_is_on_the_card(mode):
    task, settings = load_task("four_ms"), Config.model_validate({"models": {"reviser": ["a", "b", "a"]}}).models
    task = task.model_copy(update={"reviser": task.reviser.model_copy(update={"mode": mode})})
    assert list(kind_of(task).models(settings, True).items())[-2:] == [("reviser", "a"), ("reviser_2", "b")]


def test_a_checklist_on_a_server_trains_nothing_and_still_uses_its_gold(tmp_path):
    (tmp_path / "visit.yaml").write_text(
        'kind: checklist\nitems:\n  cough: {definition: "A cough", cues: [cough]}\nstrategy: {examples: nearest}\n'
    )
    task = load_task("visit", tmp_path)
    gold = [Example(str(n), f"Bad cough, day {n}.", answers={"cough": "present"}, split="train") for n in range(2)]
    gold.append(Example("2", "Has a wet cough.", answers={"cough": "absent"}, split="train"))
    with FakeServer() as server:
        models = {"language": "server:ward", "servers": {"ward": {"url": server.url, "model": "small"}}}
        runtime = Runtime(Config.model_validate({"models": models}).models)
        trainer = Trainer(kind_of(task), runtime, CheckpointRegistry(tmp_path), gold)
        checkpoint, kind, units = trainer.from_gold(), kind_of(task), [Unit("Dry cough.")]
        kind.revise(checkpoint, units, kind.propose(checkpoint, units, runtime), runtime)
        assert "Bad cough" in server.asked("Dry cough")[0]["messages"][0]["content"]
        assert [item.note_id for item in likely_errors(trainer, 2, 1)] == ["2"]
    assert checkpoint.weights is None and not trainer.registry.trained and trainer.from_gold(gold) is None
    assert checkpoint.card.models["base"].revision.startswith("small:latest@")


def test_only_close_calls_go_to_the_model_and_a_useless_one_is_never_asked():
    close = trial()
    plain = [Example(f"p{n}", "junk drug") for n in range(150)]
    hopeless = [[Candidate(0, 9, "medication", 0.05, tagged=False, peak=0.05)]] * 150
    labelled = close._replace(passages=[*close.passages, *plain], candidates=[*close.candidates, *hopeless])
    model = Model(lambda prompt: 0.6 if '"true' in prompt else 0.1)
    calibration = calibrate([labelled], advisers(model))
    model.prompts = []
    outcomes = revise(labelled.units, labelled.candidates, calibration, advisers(model))
    assert found(outcomes) == [passage.spans for passage in labelled.passages]
    assert model.prompts and not any("junk" in prompt for prompt in model.prompts)
    assert not any(finding.asked for outcome in outcomes[300:] for finding in outcome.findings)

    useless = advisers(Model())
    assert calibrate([labelled], useless).asked == ()
    task = useless.task.model_copy(update={"reviser": useless.task.reviser.model_copy(update={"always": True})})
    assert set(calibrate([labelled], replace(useless, task=task)).asked) == set(task.labels)
