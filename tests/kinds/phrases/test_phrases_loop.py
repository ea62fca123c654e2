"""A site's own phrases task, through the learning loop and into the warehouse."""

import json
from itertools import product

import pytest
from fakes import Model
from sites import Site

from chartsift.core.example import ADJUDICATION, Example, Span
from chartsift.core.findings import Candidate, Finding, Outcome, Unit
from chartsift.kinds import load_task
from chartsift.kinds.phrases import second_opinion
from chartsift.kinds.phrases.silver import label_confirmed_phrases
from chartsift.kinds.phrases.tagging import training_passages
from chartsift.models.runtime import Runtime
from chartsift.tasks.markup import parse_markup

pytestmark = pytest.mark.usefixtures("without_dagster")

CONFIG = """\
[models]
tagger = "sentence-transformers/all-MiniLM-L6-v2"
language = "google/flan-t5-small"
writer = "google/flan-t5-small"
[learning]
folds = 2
"""
TASK = """\
kind: phrases
anchor: complaint
sure: 0
sections: [chief_complaint, hpi]
labels:
  complaint: {definition: "The symptom"}
  onset: {definition: "When it began"}
  region: {definition: "Where it is"}
training:
  first: {rate: 6e-4, epochs: 9, min_steps: 0, dropout: 0, word_dropout: 0, batch_tokens: 96}
  review: {epochs: 1, min_steps: 0}
  silver: {epochs: 1}
"""
NOTE = "CC: Has knee pain.\nPAST MEDICAL HISTORY: Fell in May.\nHPI: It began on Monday."
DECIDED = """\
note_id,action,quote,label,new_label,who
n1,keep,knee pain,complaint,,Ann
n1,add,on Monday,,onset,Ann
n1,add,on Monday,,region,Bo
"""
NOTES = [("n1", "1", "2026-01-05", NOTE), ("n2", "2", "2026-01-06", "MEDICATIONS: none\nALLERGIES: none\nPLAN: rest")]


def site_with(root, task):
    site = Site(root)
    site.write("chartsift.toml", CONFIG)
    site.write("tasks/visit.yaml", task)
    site.write_notes(NOTES)
    return site


def test_gold_trains_a_tagger_that_finds_a_slot_inside_the_anchor(tmp_path):
    site = site_with(tmp_path, TASK)
    forms = [
        "CC: Has [[{}](region) pain](complaint).\nHPI: It began [{}](onset).",
        "[[{}](region) ache](complaint) [{}](onset)",
    ]
    cases = product(["hip", "back", "neck", "foot"], ["on Friday", "last week", "today"], forms)
    gold = [parse_markup(form.format(part, when)) for part, when, form in cases]
    rows = [
        {
            "note_id": f"g{n}",
            "text": e.text,
            "spans": [s._asdict() for s in e.spans],
            "split": "test" if n < 2 else "validation" if n < 8 else "train",
        }
        for n, e in enumerate(gold)
    ]
    site.write("gold/visit/labels.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert site.run()["trained"] == ["visit"]
    found = [("region", "knee"), ("complaint", "knee pain"), ("onset", "on Monday")]
    assert site.sql("select label, text from entities") == found
    assert site.sql("select note_id, status from coverage order by 1") == [("n1", "ok"), ("n2", "skipped")]
    assert site.sql("from (select distinct scheme from metrics where label = 'slots') order by 1") == [
        ("exact",),
        ("overlap",),
    ]

    site.write("adjudications/visit.csv", DECIDED)
    site.run("--full")
    assert set(site.sql("select label, text from entities")) == {*found, ("region", "on Monday")}


def test_reasoning_and_ungrounded_quotes_reach_the_warehouse_and_are_no_entities(tmp_path, monkeypatch):
    def reply(prompt):
        return "So. Answer: @knee pain@" if "Find its complaint" in prompt else "Answer: @in March@"

    monkeypatch.setattr(Runtime, "language", lambda *_, **__: Model(reply=reply))
    site = site_with(tmp_path, TASK + "strategy: reasoning\n")
    site.run()
    assert site.sql("select label, start_char, text from entities") == [("complaint", 8, "knee pain")]
    rows = site.sql("select label, reasoning[:3], len(ungrounded) from reasoning")
    assert rows == [("complaint", "So.", 0), ("onset", "Ans", 2), ("region", "Ans", 2)]
    assert "answers by prompts" in site.error("models", "export", "visit", tmp_path / "out")


def test_silver_labels_leave_doubted_phrases_unlabelled():
    pool = [Example("1", "cough for days, dry"), Example("2", "rash for days")]
    first = [Finding(0, 5, "chief_complaint", 0.9), Finding(6, 14, "onset", 0.9), Finding(16, 19, "quality", 0.65)]
    second = [Finding(0, 4, "chief_complaint", 0.9), Finding(5, 13, "onset", 0.9)]
    teacher = Model(lambda prompt: 0.1 if "Answer: rash" in prompt else 0.9)
    [kept] = label_confirmed_phrases(load_task("opqrst"), pool, [Outcome(first), Outcome(second)], teacher).examples
    assert ([span.label for span in kept.spans], kept.known) == (["chief_complaint", "onset"], ((0, 16),))


def test_a_decision_on_one_phrase_teaches_its_own_reading_only():
    def taught(span, stretch):
        example = Example("1", "knee pain today", (span,) if span else (), annotator=ADJUDICATION, known=(stretch,))
        return [
            (p.text, len(p.spans))
            for p in training_passages(load_task("opqrst"), example, Span(0, 9, "chief_complaint"))
        ]

    assert taught(Span(0, 9, "chief_complaint"), (0, 9)) == [("? | knee pain today", 1)]
    assert taught(None, (0, 9)) == [("? | knee pain today", 0)]
    assert taught(Span(0, 4, "region"), (0, 4)) == [("knee pain | knee pain today", 1)]
    assert taught(None, (10, 15)) == [("knee pain | knee pain today", 0)]


def test_a_doubted_anchor_gets_a_second_opinion(monkeypatch):
    def slots(task, tagger, units, described):
        assert [anchor for anchor, _ in described] == ["cough"]
        return [[Candidate(15, 20, "timing", 0.9)] * (n == described[0][1][0].unit) for n in range(len(units))]

    monkeypatch.setattr(second_opinion, "tag_slots", slots)
    replies = ["cough", "cough", "unanswerable", "rash", "a paraphrase"]
    units = [Unit(f"rash and cough today {n}") for n in range(5)]
    rows = [[Candidate(0, 4, "chief_complaint", s), Candidate(15, 20, "onset", 0.9)] for s in (0.9, 0.5, 0.5, 0.5, 0.5)]
    model = Model(reply=lambda prompt: replies[int(prompt.split("today ")[1][0])])
    outcomes = second_opinion.revise_anchors(load_task("opqrst"), units, rows, None, model)
    tagged = [(0, "chief_complaint"), (15, "onset")]
    expected = [tagged, [(9, "chief_complaint"), (15, "timing")], [], tagged, tagged]
    assert [[(f.start, f.label) for f in outcome.kept] for outcome in outcomes] == expected
    assert len(model.prompts) == 4
