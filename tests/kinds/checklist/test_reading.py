from datetime import date

import pytest
from kinds.checklist.checklist_parts import GRADES, Scripted, builtin, make_answerer, make_task
from pydantic import ValidationError

from chartsift.core.example import Example
from chartsift.core.findings import Unit
from chartsift.kinds.checklist.note_filter import why_skipped
from chartsift.kinds.checklist.roll_up import note_answers, note_findings, roll_up
from chartsift.kinds.checklist.tuning import with_shots


def read(answerer, text):
    return answerer.read_examples([Example("new", text)])[0]


def answers(task, text, *models):
    return note_answers(task, read(make_answerer(task, *models), text).findings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Coughing all night.", "present"),
        ("Denies fever, chills,\nor cough.", "absent"),
        ("No fever but a bad cough.", "present"),
        ("No fever, and she has a cough.", "present"),
        ("She has not complained of cough.", "absent"),
        ("Cough: none", "absent"),
        ("No improvement in her cough.", "present"),
        ("The cough has resolved.", "absent"),
        ("The cough has not resolved.", "present"),
        ("Had a cough two years ago.", "absent"),
        ("He has a three-day history of cough.", "present"),
        ("Call if a cough develops.", "absent"),
        ("Her mother has a cough.", "absent"),
        ("His wife has noticed a cough.", "present"),
        ("FAMILY HISTORY:\nChronic cough.", "absent"),
        ("no rash\n \ncough today", "present"),
        ("Came in with a cough. The cough has cleared.", "absent"),
        ("Came in with a cough. All symptoms have resolved.", "absent"),
        ("The cough had cleared. It is back, a wet cough.", "present"),
        ("Hiccoughs.", "absent"),
    ],
)
def test_only_the_patients_current_findings_are_present(text, expected):
    assert answers(make_task(), text)["cough"] == expected


@pytest.mark.parametrize(
    ("task", "text", "item", "expected"),
    [
        ("mobility", "not walking today", "walking", "impaired"),
        ("mobility", "non-weight-bearing on left", "walking", "impaired"),
        ("mobility", "Denies difficulty walking.", "walking", "unimpaired"),
        ("mobility", "Walks without a cane.", "walking", "unimpaired"),
        ("mobility", "Advised to walk daily.", "walking", "not_mentioned"),
        ("mobility", "He fell asleep.", "body_position", "not_mentioned"),
        ("mobility", "Walks without pain.", "walking", "unimpaired"),
        ("mobility", "No chest pain when walking.", "walking", "not_mentioned"),
        ("mobility", "He transfers independently but needs help to ambulate.", "body_position", "unimpaired"),
        ("mobility", "Walks a mile but is limited by her knees.", "walking", "impaired"),
        ("mobility", "Gait is within normal limits.", "walking", "unimpaired"),
        ("mobility", "The hematocrit, which was 31, later fell to 25.", "body_position", "not_mentioned"),
        ("mobility", "Seen for ground-level fall.", "body_position", "impaired"),
        ("mobility", "Coord/Station/Gait: not tested.", "body_position", "not_mentioned"),
        ("symptoms_treatment", "She presents with a history of nausea.", "nausea", "present"),
        ("symptoms_treatment", "Allergies: codeine, with nausea.", "nausea", "absent"),
        ("symptoms_treatment", "She has no appetite.", "appetite_loss", "present"),
        ("symptoms_prediagnosis", "Stools are greasy.", "steatorrhea", "present"),
        ("radiology", "New hepatic metastases.", "status", "progression"),
        ("radiology", "New hepatic metastases.", "cancer_liver", "present"),
        ("radiology", "No hepatic metastases.", "status", "no_evidence_of_disease"),
        ("radiology", "The liver is normal.", "cancer_liver", "absent"),
    ],
)
def test_built_in_tasks(task, text, item, expected):
    assert answers(builtin(task), text)[item] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("There is a mass in the liver.", {"indeterminate_liver"}),
        ("There is a mass in the liver. This is a hemangioma.", set()),
        ("There is a mass in the liver. This is a metastasis.", {"cancer_liver"}),
        ("No ascites. This mass in the liver may represent a metastasis.", {"indeterminate_liver"}),
        ("FINDINGS: A mass in the liver.\n\nIMPRESSION: Hepatic metastasis.", {"cancer_liver"}),
        ("Mediastinal adenopathy.", {"indeterminate_lymph_nodes"}),
        ("HISTORY: Lung cancer.\n\nFINDINGS: Mediastinal adenopathy.", {"cancer_lungs", "cancer_lymph_nodes"}),
        ("The pancreatic tumor abuts the stomach and displaces the left kidney.", {"cancer_pancreas"}),
        ("A lung mass, without rib destruction, highly suggestive of carcinoma.", {"cancer_lungs"}),
        ("The spleen is normal, but there are liver metastases.", {"cancer_liver"}),
    ],
)
def test_an_organs_finding_is_read_with_the_rest_of_its_report(text, expected):
    assert {item for item, said in answers(builtin("radiology"), text).items() if said == "present"} == expected


def test_one_reports_cancer_does_not_explain_anothers_finding():
    task, reports = builtin("radiology"), [Example("same id", "Lung cancer."), Example("same id", "Hilar adenopathy.")]
    assert note_answers(task, make_answerer(task).read_examples(reports)[1].findings)["cancer_lymph_nodes"] == "absent"


def test_evidence_is_the_affirmed_sentence_in_the_notes_offsets():
    task, text = make_task(), "HPI: Room 🙂.\r\nNo cough Monday.\r\n\r\nPLAN: Has a cough today."
    found = note_findings(task, read(make_answerer(task), text).findings)
    assert text[found["cough"].start : found["cough"].end] == "PLAN: Has a cough today."
    assert found["rash"].start == found["rash"].end


def test_a_run_on_sentence_is_read_to_its_end_in_short_prompts():
    model = Scripted()
    assert answers(make_task(), "stable " * 2000 + "with a cough", model)["cough"] == "present"
    assert max(len(question.prompt) for question in model.asked) < 700


def test_a_task_without_cues_finds_sentences_by_meaning():
    task = make_task(items={"insomnia": {"definition": "Trouble with sleep"}})
    assert answers(task, "Eats well. Sleep is poor.", Scripted(lambda _: [0.1, 0.9])) == {"insomnia": "present"}


def test_other_sections_are_skipped_and_a_failed_call_is_no_answer():
    units = [Unit("cough", "1", "exam"), Unit("cough", "1", "body"), Unit("Well.", "1", "hpi")]
    outcomes = make_answerer(make_task(sections=["hpi"]), Scripted(lambda _: None)).read(units)
    assert [outcome.status for outcome in outcomes] == ["skipped", "failed", "ok"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((reply, ["absent", "present"]) for reply in ("Rash.", "The following apply:\n- **Rash**")),
        *((reply, ["present", "present"]) for reply in ("Cough, and rash", "1. Cough\n2. Rash")),
        *(
            (reply, ["absent", "absent"])
            for reply in ("none", "no", "None of the given symptoms apply to the patient.")
        ),
        *((reply, []) for reply in ("ra", "", None, "No rash", "None of these but rash", "These do not apply: rash")),
    ],
)
def test_mapped_replies(reply, expected):
    task = make_task(strategy={"read": "section", "form": "mapped"})
    outcome = read(make_answerer(task, Scripted(reply=reply)), "Red skin.")
    assert [finding.answer for finding in outcome.findings] == expected
    assert outcome.status == ("ok" if expected else "failed")


@pytest.mark.parametrize(("mentioned", "expected"), [(0.9, "severe"), (0.1, "not_mentioned")])
def test_the_first_of_two_models_decides_the_mention(mentioned, expected):
    task = make_task(options=GRADES, strategy={"read": "section", "steps": "two_models"})
    status, mention = Scripted(lambda _: [0.2, 0.8]), Scripted(lambda _: [1 - mentioned, mentioned])
    assert answers(task, "Bad night.", status, mention)["cough"] == expected


def test_rules_and_chained_steps_reach_the_prompt():
    model = Scripted()
    answers(make_task(options=GRADES, exclude=["throat clearing"], strategy={"steps": "chained"}), "Cough.", model)
    assert "Do not count: throat clearing" in model.asked[0].prompt
    assert "First decide" in model.asked[0].prompt


@pytest.mark.parametrize(("how", "shown"), [("nearest", "Dry cough at night."), ("errors", "Cough drops taken.")])
def test_shots_are_picked_by_the_strategy_and_never_from_the_same_note(how, shown):
    labelled = [
        Example("1", "Dry cough at night.", answers={"cough": "present"}),
        Example("2", "Cough drops taken.", answers={"cough": "absent"}),
        Example("new", "Dry cough at noon too.", answers={"cough": "present"}),
    ]
    model = Scripted()
    read(
        with_shots(make_answerer(make_task(strategy={"examples": how, "shots": 1}), model), labelled),
        "Dry cough at noon.",
    )
    assert [example.text for example in labelled if example.text in model.asked[-1].prompt] == [shown]


@pytest.mark.parametrize(("rule", "expected"), [("highest", "c"), ("latest", "a"), ("majority", "b")])
def test_roll_up(rule, expected):
    parts = [{"cough": answer} for answer in ["b", "c", "b", "a", "none", "none", "none"]]
    assert roll_up(make_task(options=["none", "a", "b", "c"]), parts, rule) == {"cough": expected}


def test_note_types_and_window():
    task, index = make_task(note_types=["Progress"], window={"first_day": -10, "last_day": -5}), date(2024, 3, 20)
    assert [d for d in range(1, 31) if not why_skipped(task, "progress", date(2024, 3, d), index)] == [*range(10, 16)]
    assert "type" in why_skipped(task, None, date(2024, 3, 12), index)
    assert "no date" in why_skipped(task, "progress", None, index)
    assert why_skipped(task, "progress", None, None) is None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sections": ["hip"]}, "Use one of"),
        ({"options": ["a", "a"]}, "once"),
        ({"signs": {"present": ["("]}}, "Mend the expression"),
        ({"false_signs": {"severe": ["x"]}}, "Use one of"),
        ({"items": {"a": {"definition": "A", "weak_signs_need": ["b*"]}}}, "matches no item"),
        ({"strategy": {"form": "mapped"}}, "read: section"),
        ({"window": {"first_day": 1, "last_day": 0}}, "is after"),
    ],
)
def test_faults_in_a_task_file_are_named(changes, message):
    with pytest.raises(ValidationError, match=message):
        make_task(**changes)
