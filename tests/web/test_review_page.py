from concurrent.futures import ThreadPoolExecutor

import pytest
from web.served import CARE, Reviewer, Server, make_site, put_findings, put_queue, write_gold

from chartsift.pipeline.stored import current_gold
from chartsift.project import Project
from chartsift.review.leases import Leases

NOTES = {
    "n1": "Room 🙂 fell\r\nok\r\nuses rolling walker, Lasix given",
    "'; drop table notes; --": "=HYPERLINK(1) <script>alert(1)</script> Haldol",
    "n3": "No cough. Has a rash today.",
}
ODD = list(NOTES)[1]
VISIT = "kind: checklist\nitems:\n" + "".join(f"  {n}: {{definition: {n}}}\n" for n in ("cough", "rash", "fever"))


@pytest.fixture
def site(tmp_path):
    return make_site(tmp_path, NOTES, care=CARE, visit=VISIT)


def gold(site, task="care"):
    examples = current_gold(Project(site.root), task).examples
    return {e.note_id: dict(e.answers) or [(e.text[a:b], label) for a, b, label in e.spans] for e in examples}


def doubted(site, label="mobility", suggestion="medication"):
    spans = [{"quote": "Lasix", "label": label}] if label else []
    write_gold(site, "care", [{"note_id": "n1", "spans": spans}])
    put_queue(site, "care", [("likely_error", "n1", "Lasix", label, suggestion)])
    return Reviewer(Server(site), "bo", "care")


@pytest.mark.parametrize(
    ("label", "suggestion", "choice", "after"),
    [
        ("mobility", "medication", ["keep"], "mobility"),
        ("mobility", "medication", ["take"], "medication"),
        ("mobility", None, ["take"], None),
        ("mobility", None, ["label", "medication"], "medication"),
        ("mobility", "medication", ["label"], None),
        (None, "medication", ["keep"], None),
        (None, "medication", ["take"], "medication"),
        (None, "medication", ["label", "mobility"], "mobility"),
    ],
)
def test_a_choice_settles_its_question_and_undo_brings_it_back(site, label, suggestion, choice, after):
    bo = doubted(site, label, suggestion)
    before = gold(site)
    bo.choose(*choice)
    assert (bo.asked, gold(site)) == (None, {"n1": [("Lasix", after)] if after else []})
    bo.undo()
    assert (bo.asked, gold(site), bo.state["last"]) == (("n1", "Lasix", label), before, [])


def test_an_unlabelled_note_is_asked_span_by_span_then_as_a_whole(site):
    put_queue(site, "care", [("unlabelled", "n1")])
    put_findings(site, "care", [("n1", "walker", "mobility"), ("n1", "Lasix", "medication")])
    bo = Reviewer(Server(site), "bo", "care")
    assert (bo.question["text"], bo.asked) == (NOTES["n1"], ("n1", "walker", "mobility"))
    bo.choose("add", "mobility", "olling walk")  # wider edges, drawn carelessly
    assert bo.asked == ("n1", "Lasix", "medication")
    bo.choose("add", "medication", "ok")
    bo.choose("drop", "medication", "ok")
    bo.choose("keep")
    bo.choose("add", "mobility", "fell")
    assert bo.asked == ("n1", None, None)
    bo.choose("keep")
    [example] = current_gold(Project(site.root), "care").examples
    assert (bo.asked, example.known, example.spans[0]) == (None, None, (7, 11, "mobility"))
    assert gold(site)["n1"] == [("fell", "mobility"), ("rolling walker", "mobility"), ("Lasix", "medication")]


@pytest.mark.parametrize("kind", ["spans", "phrases\nanchor: mobility"])
def test_spans_of_other_labels_may_nest_and_are_asked_about_each(site, kind):
    site.write("tasks/care.yaml", CARE.replace("spans", kind))
    put_queue(site, "care", [("unlabelled", "n1")])
    put_findings(site, "care", [("n1", "walker, Lasix given", "mobility"), ("n1", "Lasix", "medication")])
    bo = Reviewer(Server(site), "bo", "care")
    bo.choose("keep")
    assert bo.asked == ("n1", "Lasix", "medication")
    bo.choose("keep")
    bo.choose("add", "mobility", "fell")
    bo.choose("add", "medication", "fell")
    assert [words for words, _ in gold(site)["n1"]] == ["fell", "fell", "walker, Lasix given", "Lasix"]
    bo.undo()
    assert gold(site)["n1"][:2] == [("fell", "mobility"), ("walker, Lasix given", "mobility")]


def test_a_checklist_asks_about_its_evidence_then_the_rest_at_once(site):
    put_queue(site, "visit", [("unlabelled", "n3")])
    found = [("n3", "No cough.", "cough", "present"), ("n3", "", "rash", "absent"), ("n3", "", "fever", "absent")]
    put_findings(site, "visit", found)
    bo = Reviewer(Server(site), "bo", "visit")
    assert bo.asked == ("n3", "No cough.", "cough=present")
    bo.choose("label", "cough=absent")
    assert bo.question["rest"] == {"rash": "absent", "fever": "absent"}
    bo.choose("keep", answers={"rash": "present"})
    assert (bo.asked, gold(site, "visit")) == (None, {"n3": {"cough": "absent", "fever": "absent", "rash": "present"}})
    bo.undo()
    assert gold(site, "visit") == {"n3": {"cough": "absent"}}


def test_a_checklists_disagreement_needs_no_queue_and_takes_evidence(site):
    answers = [("al", "absent"), ("cy", "present")]
    write_gold(site, "visit", [{"note_id": "n3", "answers": {"rash": a}, "annotator": who} for who, a in answers])
    bo = Reviewer(Server(site), "bo", "visit")
    bo.choose("accept", "rash=present")
    assert current_gold(Project(site.root), "visit").examples[0].accepted == {"rash": "present"}
    bo.undo()
    bo.choose("take", words="a rash")
    [example] = current_gold(Project(site.root), "visit").examples
    assert (example.answers, example.spans) == ({"rash": "present"}, ((14, 20, "rash"),))


def test_reviewers_get_different_notes_and_lose_nothing(site):
    put_queue(site, "care", [("unlabelled", note_id) for note_id in NOTES])
    server = Server(site)
    reviewers = [Reviewer(server, who, "care") for who in ("al", "=bo", "cy", "di")]
    assert [r.asked and r.asked[0] for r in reviewers] == [*NOTES, None]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda r, words: r.choose("add", "mobility", words), reviewers, ["fell", "=HYPERLINK", "rash"]))
    assert gold(site) == {"n1": [("fell", "mobility")], ODD: [("=HYPERLINK", "mobility")], "n3": [("rash", "mobility")]}
    assert ",=" not in (site.root / "adjudications" / "care.csv").read_text(encoding="utf-8")
    reviewers[1].undo()
    assert set(gold(site)) == {"n1", "n3"}


def test_a_second_answer_to_one_question_is_refused_and_told(site):
    bo = doubted(site)
    al = Reviewer(Server(site), "al", "care")  # as after a restart, which forgets who has what
    al.choose("take")
    assert "not saved" in bo.choose("keep")["notice"]
    assert gold(site) == {"n1": [("Lasix", "medication")]}


def test_an_answer_whose_reply_was_lost_is_saved_once(site):
    bo = doubted(site)
    sent = {"question": bo.question["key"], "action": "take"}
    assert [bo.step(choice=sent)["notice"] for _ in range(2)] == [None, "That answer had been saved already."]
    assert len((site.root / "adjudications" / "care.csv").read_text(encoding="utf-8").splitlines()) == 2


def test_one_persons_undo_leaves_anothers_complete_note_whole(site):
    put_queue(site, "care", [("unlabelled", "n1")])
    found = [("fell", "mobility"), ("walker", "mobility"), ("Lasix", "medication")]
    put_findings(site, "care", [("n1", *one) for one in found])
    al = Reviewer(server := Server(site), "al", "care")
    for _ in found:
        al.choose("keep")
    al.step(skipped=["n1"])
    Reviewer(server, "bo", "care").choose("keep")
    al.undo()
    assert gold(site) == {"n1": found}


def test_a_repeated_undo_takes_back_one_step(site):
    bo = doubted(site)
    bo.choose("add", "mobility", "fell")
    when = bo.choose("take")["last"][0]["when"]
    bo.step(undo=when)
    bo.step(undo=when)
    assert gold(site) == {"n1": [("fell", "mobility"), ("Lasix", "mobility")]}


def test_questions_that_the_files_have_overtaken_are_not_asked(site):
    bo = doubted(site)
    write_gold(site, "care", [{"note_id": "n1", "spans": [{"quote": "Lasix", "label": "medication"}]}])
    assert bo.step()["question"] is None


@pytest.mark.parametrize(
    "choice",
    [
        {"action": "label", "label": "'; drop table"},
        {"action": "add", "label": "mobility", "words": [900, 905]},
        {"action": "add", "label": "mobility", "words": [4, 5]},
        {"action": "add", "words": [0, 4]},
        {"action": "drop", "label": "mobility", "words": [0, 4]},
        {"action": "accept"},
        {"action": "Lasix"},
    ],
)
def test_a_bad_choice_writes_nothing(site, choice):
    bo = doubted(site)
    assert "Lasix" not in bo.step(choice={"question": bo.question["key"], **choice})["error"]
    assert not (site.root / "adjudications" / "care.csv").exists()


def test_a_faulty_file_is_named(site):
    site.write("adjudications/care.csv", "note_id,action\nn1,kep\n")
    assert "adjudications/care.csv, row 2" in Reviewer(Server(site), "bo", "care").state["error"]


def test_a_closed_page_gives_up_its_note():
    now = [0]
    leases = Leases(lambda: now[0])
    assert [leases.assign(who, ["a", "b"]) for who in "xyz"] == ["a", "b", None]
    now[0] = 120
    leases.renew("y")
    now[0] = 240
    assert [leases.assign(who, ["b", "a"]) for who in "zxy"] == ["a", None, "b"]
