import json
import os

import pytest
from sites import NOTES, WOUNDS, care_gold, relabelled
from steps import PlainRunner

from chartsift.kinds.spans.kind import SpansKind
from chartsift.pipeline.stored import stored_gold
from chartsift.pipeline.tables import POOL
from chartsift.project import Project
from chartsift.store.records import EXAMPLE, frame_documents

pytestmark = pytest.mark.usefixtures("without_dagster")

HEADER = "note_id,action,quote,label,new_label,who\n"


def test_touching_or_reordering_gold_calls_no_model(site):
    os.utime(site.root / "gold/care/labels.jsonl")
    assert "Everything is up to date" in site.cli("status")
    site.write_gold(care_gold()[::-1])
    result = site.run()
    assert (result["inferred"], result["trained"]) == (0, [])


def test_a_correction_retrains_that_task_and_a_revert_returns_from_the_cache(site):
    first, wounds, entities = site.version(), site.version("wounds"), site.sql("from entities")
    site.write_gold(relabelled(care_gold()))
    assert site.run()["trained"] == ["care"]
    assert site.version() != first and site.version("wounds") == wounds
    assert site.sql("select previous_version from tasks where task = 'care'") == [(first,)]
    site.write_gold(care_gold())
    result = site.run()
    assert (result["inferred"], result["trained"], site.version()) == (0, [], first)
    assert site.sql("from entities") == entities


def test_gold_saved_during_training_gives_exactly_one_more_rebuild(site, monkeypatch):
    train = SpansKind.train

    def save_meanwhile(*args):
        site.write_gold(relabelled(care_gold())[:-1])
        train(*args)

    site.write_gold(relabelled(care_gold()))
    monkeypatch.setattr(SpansKind, "train", save_meanwhile)
    assert [site.run()["trained"] for _ in range(3)] == [["care"], ["care"], []]


def test_a_test_label_changes_the_scores_and_never_the_model(site):
    rows, version = care_gold(), site.version()
    support = "select distinct support from metrics where split = 'test' and scheme = 'strict' and label = 'micro'"
    [(before,)] = site.sql(support)
    rows[0]["spans"].pop()
    site.write_gold(rows)
    assert site.run()["trained"] == []
    assert (site.version(), site.sql(support)) == (version, [(before - 1,)])


def test_invalid_gold_names_its_row_while_the_last_results_stay_and_other_tasks_go_on(site):
    rows, version = care_gold(), site.version()
    rows[2]["spans"][0]["label"] = "drugs"
    site.write_gold(rows)
    site.write_notes([("n6", "008", "2026-02-03 10:00", "ulcer, start Keflex 500 mg")], "more.csv")
    assert "gold/care/labels.jsonl, row 3" in site.error("run")
    assert "row 3" in site.invoke("status").stdout
    assert site.version() == version
    assert site.sql("select distinct task from entities where note_id = 'n6' order by 1") == [("care",), ("wounds",)]


def test_the_old_model_stays_published_and_reads_new_notes_until_history_is_redone(site):
    old = site.version("wounds")
    site.write("tasks/wounds.yaml", WOUNDS.replace("skin tear", "arm") + '  aid: {definition: "Aid", cues: [walker]}\n')
    site.write_notes([("n6", "008", "2026-04-03 10:00", "skin tear")], "more.csv")
    site.run("--from", "2026-04")
    published = "select note_id, text, model_version from entities where task = 'wounds' order by 1"
    assert site.sql(published) == [("n3", "skin tear", old), ("n6", "skin tear", old)]
    site.run()
    new = site.version("wounds")
    assert site.sql(published) == [("n2", "walker", new), ("n3", "arm", new)]
    changes = site.sql("select note_id, change, text from entity_changes where task = 'wounds' order by 1, 2")
    assert changes == [
        ("n2", "appeared", "walker"),
        ("n3", "appeared", "arm"),
        ("n3", "vanished", "skin tear"),
        ("n6", "vanished", "skin tear"),
    ]
    page = (site.root / "reports" / "wounds-changes.html").read_text()
    assert "<mark>arm</mark>" in page and "&lt;script&gt;" in page and "<script>" not in page
    site.cli("models", "pin", "wounds", old)
    site.run()
    assert site.version("wounds") == old
    site.cli("models", "pin", "wounds", "--clear")
    site.run()
    assert site.version("wounds") == new


def test_a_new_label_on_the_same_words_is_reported_as_relabelled(site):
    site.write("tasks/wounds.yaml", WOUNDS.replace("wound:", "injury:"))
    site.run()
    assert site.sql("select change, old_label, new_label from entity_changes") == [("relabelled", "wound", "injury")]


def test_a_decision_wins_in_the_warehouse_until_its_text_changes(site):
    site.write("chartsift.toml", (site.root / "chartsift.toml").read_text() + f'[pins]\ncare = "{site.version()}"\n')
    site.write("adjudications/care.csv", HEADER + "n4,replace,Lasix 20 mg daily,medication,mobility,Ann\n")
    site.run()
    own = "select label, text, source, decided_by from entities where note_id = 'n4' and text like '%Lasix%'"
    assert site.sql(own) == [("mobility", "Lasix 20 mg daily", "person", "Ann")]
    site.write_notes([(*NOTES[3][:3], "please start Lasix 20 mg daily")])
    site.run()
    assert site.sql(own) == [("medication", "Lasix 20 mg daily", "model", None)]
    assert [item.reason for item in stored_gold(Project(site.root), "care").disputes] == ["text_changed"]


def test_evaluation_never_reads_overrides(site):
    rows = care_gold()
    site.write_notes([(rows[0]["note_id"], "", "2026-01-01", rows[0]["text"])], "more.csv")
    before = json.loads(site.cli("evaluate", "care", "--json"))
    span = rows[0]["spans"][0]
    quote = rows[0]["text"][span["start"] : span["end"]]
    site.write("adjudications/care.csv", HEADER + f'g0,keep,"{quote}",{span["label"]},,Ann\n')
    site.run()
    assert site.sql("select text from entities where source = 'person'") == [(quote,)]
    assert json.loads(site.cli("evaluate", "care", "--json")) == before
    assert before["labels"] == "site" and before["notes"] == 30


def test_the_pool_leaves_out_what_any_task_holds_out(site):
    test_text = care_gold()[0]["text"]
    notes = [(f"p{n}", f"R{n}", "2026-01-01", f"message number {n} about lunch") for n in range(12)]
    site.write_notes([*notes, ("c1", "R0", "2026-01-01", f"FW: {test_text.upper()} thanks")], "more.csv")
    gold = [
        {"note_id": "w", "patient_id": f"R{n}", "text": f"w{n}", "spans": [], "split": "train"} for n in range(1, 12)
    ]
    gold[0]["split"] = "test"
    gold.append({"note_id": "w0", "patient_id": "R0", "text": "w0", "spans": [], "split": "train"})
    site.write("gold/wounds/labels.jsonl", "\n".join(json.dumps(row | {"note_id": row["text"]}) for row in gold))
    site.write("tasks/wounds.yaml", WOUNDS + "reviser: {mode: off}\ntraining: {first: {epochs: 1, min_steps: 0}}\n")
    site.run()
    PlainRunner(site).up_to(POOL.of("care"))
    ids = {
        passage.note_id for passage in frame_documents(Project(site.root).store.get(POOL.of("care")).read(), EXAMPLE)
    }
    assert {name for name in ids if name[0] in "pc"} == {f"p{n}" for n in range(12)} - {"p1"}


def test_an_audit_is_blind_and_is_scored_apart(site):
    import fastexcel

    sheet = site.cli("review", "care", "--audit", "3").splitlines()[0]
    rows = fastexcel.read_excel(sheet).load_sheet(0).to_polars()
    assert rows["note_id"].n_unique() == 3 and rows["label"].null_count() == rows.height
    labels = "".join(f"{note_id},none,,audit\n" for note_id in rows["note_id"].unique())
    site.write("gold/care/audit.csv", "note_id,label,quote,split\n" + labels)
    audit = json.loads(site.cli("evaluate", "care", "--json"))["audit"]
    wrong = next(score for score in audit["scores"] if score["metric"] == "wrong")
    listed = ", ".join(f"'{note_id}'" for note_id in rows["note_id"].unique())
    [(tagged,)] = site.sql(
        f"select count(distinct note_id) from entities where task = 'care' and note_id in ({listed})"
    )
    assert wrong["value"] == tagged / 3 and wrong["high"] - wrong["low"] > 0.4


def test_undoing_a_failed_rebuild_leaves_no_trace(site):
    config = (site.root / "chartsift.toml").read_text()
    site.write_gold(care_gold()[1:])
    site.write("chartsift.toml", config + '[pins]\ncare = "v0"\n')
    site.write("tasks/wounds.yaml", WOUNDS + "bogus: 1")
    site.error("run")
    site.write_gold(care_gold())
    site.write("chartsift.toml", config)
    site.write("tasks/wounds.yaml", WOUNDS)
    assert json.loads(site.cli("evaluate", "care", "--json"))["notes"] == 30
    site.run()
    assert "Everything is up to date" in site.cli("status")


def test_results_survive_a_lost_cache_and_an_invalid_task_file_together(site):
    before = site.sql("from entities")
    (site.root / ".chartsift" / "cache").rename(site.root.parent / "old cache")
    site.write("tasks/wounds.yaml", "kind: [")
    assert "tasks/wounds.yaml" in site.error("run")
    assert site.sql("from entities") == before


def test_a_second_annotator_who_agrees_is_published_and_trains_nothing(site):
    site.write("gold/care/second.jsonl", (site.root / "gold/care/labels.jsonl").read_text())
    assert site.run()["trained"] == []
    assert site.sql("select label, kappa from agreement order by 1") == [("medication", 1), ("mobility", 1)]


def test_a_passage_of_a_note_takes_its_patient(site):
    site.write("gold/wounds/a.jsonl", json.dumps({"note_id": "n3", "text": "left arm", "spans": [], "split": "test"}))
    site.run()
    assert [example.patient_id for example in stored_gold(Project(site.root), "wounds").examples] == ["008"]
