"""An arm's training and readings, in this process and with scripted models."""

import json

import pytest
from experiments.studies import make_site, plan_of
from kinds.checklist.checklist_parts import Scripted, WordRetriever

from chartsift.core.example import Example
from chartsift.experiments import trials
from chartsift.experiments.data import gather
from chartsift.project import Project

TASK = "kind: checklist\nitems: {cough: {definition: A cough, cues: [cough]}}\nreader: {enabled: false}\n"
GOLD = [("Cough drops.", "absent", "train"), ("Wet cough.", "present", "train"), ("Cough sweets.", "absent", "test")]
STUDY = "task: visit\nmodels: {language: google/flan-t5-small}\nvariants:\n  only: "


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = make_site(tmp_path)
    for task in ("visit", "other"):
        rows = [{"text": f"{task}. {text}", "answers": {"cough": a}, "split": split} for text, a, split in GOLD]
        site.write(f"tasks/{task}.yaml", TASK)
        site.write(f"gold/{task}/labels.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    site.model, site.lessons = Scripted(lambda _: [0.01, 0.99]), []
    monkeypatch.setattr(trials, "in_new_process", lambda work: work())
    monkeypatch.setattr("chartsift.models.runtime.LocalModel", lambda *_: site.model)
    monkeypatch.setattr("chartsift.models.runtime.Retriever", lambda *_: WordRetriever())
    monkeypatch.setattr(
        "chartsift.kinds.checklist.kind.train_adapter", lambda lessons, *_: site.lessons.append(lessons)
    )
    monkeypatch.setattr(
        "chartsift.experiments.data.unlabelled_notes",
        lambda *_: [Example(str(n), f"Cough on day {n}.") for n in range(20)],
    )
    return site


def run(site, variant, **options):
    project, plan = Project(site.root), plan_of(site, STUDY + variant)
    return trials.run_trials(project, plan.arms[0], gather(project, plan), **options)


def test_each_repeat_asks_the_model_and_only_failed_notes_are_read_again(site):
    def asked(**options):
        site.model.asked.clear()
        done = run(site, "{stage: starter, repeats: 2}", **options)
        return len(site.model.asked), [trial.reading.outcomes[0].status for trial in done]

    site.model.choice = lambda _: None
    assert asked() == (2, ["failed"] * 2)
    site.model.choice = lambda _: [0.5, 0.5]
    assert asked() == (2, ["ok"] * 2)
    assert asked() == (0, ["ok"] * 2)
    assert asked(remeasure=True) == (2, ["ok"] * 2)


def test_rules_come_from_training_errors_alone(site):
    run(site, "{error_rules: 3}")
    rule, _ = site.model.asked[-1].prompt.split("\n", 1)
    assert '"drops"' in rule and "sweets" not in rule


def test_each_seed_draws_its_own_machine_labels(site):
    done = run(site, "{stage: silver, seeds: [1, 2], settings: {silver: {ratio: 2}}}")
    first, second = ({e.text for e in examples} for ((_, examples),) in site.lessons[1::2])
    assert [trial.silver for trial in done] == [4, 4] and len(first) == 6 and first != second


def test_partners_learn_under_the_variants_settings(site):
    run(site, "{trained_with: [visit, other], settings: {strategy: {read: section}}}")
    assert [(task.name, task.strategy.read, len(examples)) for task, examples in site.lessons[0]] == [
        ("other", "section", 2),
        ("visit", "section", 2),
    ]
