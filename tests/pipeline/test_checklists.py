import json
import shutil

import pytest
from sites import CONFIG, Site
from steps import build

from chartsift.core.errors import UserError
from chartsift.labels.rows import read_rows

pytestmark = pytest.mark.usefixtures("without_dagster")

VISIT = """\
kind: checklist
items:
  cough: {definition: "A cough"}
  rash: {definition: "A rash"}
  fever: {definition: "A fever"}
note_types: [clinic]
window: {last_day: 0}
"""
NOTES = """\
note_id,patient_id,note_type,written_at,text
a,p1,clinic,2026-01-05,"HPI: She has a bad cough.

ASSESSMENT: She has a rash on both arms."
b,p1,clinic,2026-01-20,She has a fever today.
c,p2,billing,2026-01-07,He has a cough.
"""
FOUND = "select item from {} where answer = 'present' order by 1"


@pytest.fixture(scope="module")
def built_clinic(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("clinic"))
    site.write("chartsift.toml", CONFIG)
    site.write("tasks/visit.yaml", VISIT)
    site.write("notes/export.csv", NOTES)
    site.run()
    return site


@pytest.fixture
def clinic(built_clinic, tmp_path):
    return Site(shutil.copytree(built_clinic.root, tmp_path / "clinic"))


def test_three_items_without_cues_run_into_answers(built_clinic):
    said = (
        "select note_id, section, item, text[evidence_start + 1:evidence_end] from answers join notes using (note_id)"
    )
    found = built_clinic.sql(f"{said} where answer = 'present' order by 1, 3")
    assert [(note_id, item) for note_id, _, item, _ in found] == [("a", "cough"), ("a", "rash"), ("b", "fever")]
    assert found[0][1] == "hpi" and all(item in words for _, _, item, words in found)
    assert built_clinic.sql("select count(*), count(evidence_start) from answers") == [(9, 3)]
    assert built_clinic.sql("select count(*) from note_answers") == [(6,)]
    assert built_clinic.sql(FOUND.format("patient_answers")) == [("cough",), ("fever",), ("rash",)]
    assert built_clinic.sql("select note_id from coverage where status = 'skipped'") == [("c",)]
    assert built_clinic.sql("from entities") == built_clinic.sql("from revisions") == []


def test_index_dates_narrow_what_is_read(clinic):
    clinic.write("patients.csv", "patient_id,index_date\np1,2026-01-10\n")
    assert clinic.run()["trained"] == []
    assert clinic.sql("select note_id from coverage where reason like '%window%'") == [("b",)]
    assert clinic.sql(FOUND.format("patient_answers")) == [("cough",), ("rash",)]


def test_two_facilities_that_use_one_id_have_two_patients(clinic):
    rows = "d,p7,Elm,clinic,2026-01-06,She has a bad cough.\ne,p7,Oak,clinic,2026-01-21,She has a fever today.\n"
    clinic.write("notes/more.csv", "note_id,patient_id,facility,note_type,written_at,text\n" + rows)
    build(clinic)
    theirs = "select facility, item from patient_answers where patient_id = 'p7' and answer = 'present' order by 1"
    assert clinic.sql(theirs) == [("Elm", "cough"), ("Oak", "fever")]
    clinic.write("patients.csv", "patient_id,index_date\np7,2026-01-10\n")
    with pytest.raises(UserError, match=r"patients\.csv, row 2: several facilities use this id"):
        build(clinic)
    clinic.write("patients.csv", "patient_id,facility,index_date\nP7,ELM,2026-01-01\np7,Oak,2026-02-01\n")
    build(clinic)
    assert clinic.sql(theirs) == [("Oak", "fever")]


def test_a_decision_wins_trains_an_adapter_and_that_reloads_in_a_new_process(clinic):
    # Against plain sense, so that only training can get it right.
    clinic.write("tasks/visit.yaml", VISIT + "weighing: {words: 0}\ntraining: {first: {rate: 5e-3, epochs: 8}}\n")
    gold = {"note_id": "b", "answers": {"fever": "present"}, "split": "train"}
    clinic.write("gold/visit/labels.jsonl", json.dumps(gold))
    clinic.write("adjudications/visit.csv", "note_id,action,label,who\nb,remove,fever=present,Ann\n")
    assert clinic.run()["trained"] == ["visit"]
    fever = "select answer, evidence, decided_by from note_answers where note_id = 'b' and item = 'fever'"
    assert clinic.sql(fever) == [("absent", None, "Ann")]
    assert clinic.sql("select stage from model_versions where is_champion") == [("starter",)]  # nothing to judge it on

    [(tuned,)] = clinic.sql("select model_version from model_versions where stage = 'gold'")
    clinic.cli("models", "pin", "visit", tuned)
    clinic.run()
    assert ("b", "fever", "present", "absent") in clinic.sql(
        "select note_id, item, old_answer, new_answer from answer_changes"
    )
    printed = clinic.in_new_process("extract", "visit", clinic.root / "notes").stdout
    record = next(record for record in map(json.loads, printed.splitlines()) if record["note_id"] == "b")
    assert (record["model_version"], record["answers"]) == (tuned, dict.fromkeys(["cough", "rash", "fever"], "absent"))


def test_an_unlabelled_note_is_queued_item_by_item_and_an_error_gets_a_measured_rule(clinic):
    gold = [
        {"note_id": "a", "answers": {"cough": "absent"}, "split": "train"},
        {"note_id": "v", "text": "Coughing all night.", "answers": {"cough": "present"}, "split": "validation"},
    ]
    clinic.write("gold/visit/labels.jsonl", "\n".join(map(json.dumps, gold)))
    clinic.write("tasks/visit.yaml", VISIT + "training: {first: {epochs: 1}}\n")
    sheet = clinic.cli("review", "visit").splitlines()[0]
    rows = read_rows(clinic.root / sheet, "queue.xlsx", ["note_id"], ["label"])
    rows = [row for row in rows if row.get("reason") == "unlabelled"]
    assert [row.get("label") for row in rows] == ["fever=present", "cough=absent", "rash=absent"]
    assert rows[0].get("quote") == "She has a fever today."
    report = clinic.cli("errors", "visit")
    assert "items.cough.exclude" in report and "F1 on 1 validation texts" in report
