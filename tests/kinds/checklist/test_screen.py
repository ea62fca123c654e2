import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from kinds.checklist.checklist_parts import GRADES, Scripted, ScriptedReader, make_answerer, make_task

from chartsift.core.example import Example
from chartsift.core.findings import Unit
from chartsift.kinds import load_task
from chartsift.kinds.checklist.answerer import as_served, checkpoint_answerer
from chartsift.kinds.checklist.fit_weights import LabelledOptions, fit, labelled_options, read_examples
from chartsift.kinds.checklist.screen import Screen, log_odds, probabilities
from chartsift.learn.checkpoints import Checkpoint, ModelCard, ModelRevision
from chartsift.models.hub import ADAPTER_FILES
from chartsift.tasks.load import BUILTIN

COUGH = {"definition": "A cough", "cues": ["cough"]}


def read(text, assertion, choice=None, **changes):
    """Return the first item's finding, and the prompts that the language model was given."""
    task = make_task(**{"reader": {}, "search": {"nearest": 0}, **changes})
    model = Scripted(lambda _: choice) if choice else Scripted()
    [outcome] = make_answerer(task, model, reader=ScriptedReader(assertion)).read([Unit(text)])
    return outcome.findings[0], [question.prompt for question in model.asked]


@pytest.mark.parametrize(
    ("text", "assertion", "expected"), [("Wet cough.", "affirmed", "present"), ("No cough.", "negated", "absent")]
)
def test_where_the_reader_and_the_rules_agree_no_language_model_is_asked(text, assertion, expected):
    finding, prompts = read(text, assertion)
    assert (finding.answer, finding.asked, prompts) == (expected, False, [])
    assert 0.7 < finding.score < 1


@pytest.mark.parametrize(("choice", "expected"), [([1e-6, 1], "present"), ([1, 1e-6], "absent")])
def test_where_they_differ_the_language_model_decides(choice, expected):
    finding, prompts = read("Wet cough.", "negated", choice)
    assert (finding.answer, finding.asked, len(prompts)) == (expected, True, 1)


def test_the_reader_counts_only_against_contexts_that_the_task_ignores():
    counted, ignored = (read("Wet cough.", "other", ignore=ignore)[0] for ignore in (["denied"], ["family"]))
    assert (counted.answer, counted.asked) == ("present", False)
    assert ignored.answer == "absent" or ignored.score < counted.score


@pytest.mark.parametrize(
    "changes",
    [
        {"reader": {"enabled": False}},
        {"reader": {"sure": 1}},
        {"weighing": {"words": 0}},
        {"strategy": {"read": "section"}},
        {"strategy": {"steps": "chained"}},
        {"strategy": {"examples": "random"}},
        {"exclude": ["throat clearing"]},
        {"options": GRADES},  # nothing but the language model can tell mild from severe
        {"items": {"cough": COUGH | {"question": "Is the cough new?"}}},
        {"items": {"cough": {"definition": "A cough with blood"}}},
    ],
)
def test_what_only_the_language_model_can_weigh_is_never_settled(changes):
    assert read("Wet cough.", "affirmed", **changes)[0].asked


def test_an_item_without_cues_is_settled_where_its_name_is_denied():
    finding, prompts = read("No cough.", "negated", items={"cough": {"definition": "A cough"}})
    assert (finding.answer, prompts) == ("absent", [])


@pytest.mark.parametrize(("cues_only", "questions"), [(False, 1), (True, 0)])
def test_a_sentence_found_by_meaning_goes_to_the_language_model(cues_only, questions):
    items = {"cough": {"definition": "Hacking all night", "cues": ["cough"]}}
    _, prompts = read("Hacking all night.", "affirmed", items=items, search={}, reader={"cues_only": cues_only})
    assert len(prompts) == questions


def test_a_sentence_is_read_once_for_all_its_items_and_only_if_it_has_a_cue():
    reader = ScriptedReader("affirmed")
    make_answerer(make_task(reader={}), reader=reader).read([Unit("Slept well. Cough and rash.")])
    assert reader.texts == ["Cough and rash."]


def test_an_adapter_reads_every_sentence_itself(tmp_path):
    task = make_task(reader={})
    assert as_served(task, tmp_path).uses_reader
    (tmp_path / ADAPTER_FILES[0]).touch()
    assert not as_served(task, tmp_path).uses_reader


@pytest.mark.parametrize(("left_out", "uses_reader"), [(set(), True), ({"reader"}, False)])
def test_a_checkpoint_of_the_first_release_answers_without_the_reader(left_out, uses_reader, tmp_path):
    task = make_task(reader={})
    stored = type(task).model_validate_json(task.model_dump_json(exclude=left_out))
    models = dict.fromkeys(["base", "retriever"], ModelRevision(name="any", revision=""))
    checkpoint = Checkpoint(ModelCard.model_construct(task=stored, models=models), tmp_path, None)
    assert checkpoint_answerer(checkpoint, Mock()).task.uses_reader == uses_reader


def test_a_finding_that_is_taken_back_stays_so_whatever_the_reader_says_of_its_own_sentence():
    assert read("Wet cough. All this has resolved.", "affirmed", [0.2, 0.8])[0].answer == "absent"


def test_a_positive_text_teaches_only_the_sentence_that_bears_it_out():
    text, screen = "No cough on Monday. Wet cough since.", Screen(lambda: ScriptedReader("affirmed"))
    [case] = labelled_options(
        make_task(reader={"cues_only": True}), [Example("1", text, (), {"cough": "present"})], screen
    )
    assert case.answer == 1 and not case.options[0]["first rules ignore it"]


def test_fitted_probabilities_are_the_shares_of_right_answers():
    options = [{}, {"a": 1.0}, {"b": 1.0}]
    weights = fit([LabelledOptions(options, answer) for answer in [0] * 100 + [1] * 300 + [2] * 600], {})
    assert np.allclose(probabilities(log_odds(options, weights)), [0.1, 0.3, 0.6], atol=0.01)


@pytest.mark.parametrize("name", ["mobility", "radiology", "symptoms_treatment"])
def test_the_built_in_examples_name_their_tasks_items_and_options(name):
    task = load_task(name)
    labels = {label for e in read_examples(task, BUILTIN / name / "examples.txt") for label in e.answers.items()}
    assert len(labels) > len(task.items) and all(option in task.options_of(item) for item, option in labels)


def test_plain_findings_are_answered_by_the_shipped_reader_without_torch():
    program = """
import sys
from chartsift.config import default_config
from chartsift.core.findings import Unit
from chartsift.kinds import load_task
from chartsift.kinds.checklist.answerer import answerer_for
from chartsift.models.runtime import Runtime

answerer = answerer_for(load_task("symptoms_treatment"), Runtime(default_config().models), "google/flan-t5-small")
[outcome] = answerer.read([Unit("She has diarrhea. She denies fever.")])
print([finding.label for finding in outcome.findings if finding.answer == "present"], "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['diarrhea'] False\n"
