import gzip
import json
import re
import shutil
from datetime import datetime

import fastexcel
import polars as pl
import pytest
from forgetting import HEADER, forget
from sites import CONFIG, NOTES, care_gold
from steps import MARKER, PlainRunner, build, cue_site, holders, taken

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.hashing import text_hash
from chartsift.forget.checkpoints import scrub_checkpoint, unscrubbed_files
from chartsift.forget.requests import forget_file
from chartsift.graph import staleness_of
from chartsift.ingest.archive import Archive
from chartsift.kinds import load_task
from chartsift.kinds.checklist.few_shot import load_shots, save_shots
from chartsift.kinds.checklist.prompts import ItemText, Shot
from chartsift.kinds.phrases.few_shot import WorkedExample, load_worked, save_worked
from chartsift.kinds.spans.calibration import load_sets
from chartsift.kinds.spans.exemplars import Exemplars
from chartsift.labels.decisions import adjudication_sheet
from chartsift.learn.checkpoints import Checkpoint, ModelCard
from chartsift.models.call_cache import CallCache
from chartsift.pipeline.stored import current_gold
from chartsift.pipeline.tables import GOLD, NEWEST_SILVER, SILVER_EXAMPLES, SILVER_TRAIL
from chartsift.project import Project
from chartsift.review.acknowledgements import acknowledge
from chartsift.review.sheets import write_blind
from chartsift.store.records import EXAMPLE, documents_frame
from chartsift.store.warehouse import open_warehouse
from chartsift.web import review_session as desk

pytestmark = pytest.mark.usefixtures("without_dagster")

THEIRS = f"1,007,Oak,2026-01-05T08:00Z,{MARKER} has an ulcer\n"
OTHERS = "2,008,Oak,2026-01-06T08:00Z,skin tear on arm\n1,007,Elm,2026-02-01T08:00Z,heel ulcer\n"


@pytest.fixture
def home(tmp_path):
    site = cue_site(tmp_path / "home")
    site.write("notes/a.csv", HEADER + THEIRS + OTHERS)
    return site


def reply(text):
    return lambda inputs: [[(index, text.encode()) for index in range(len(inputs))]]


def test_no_byte_of_a_persons_text_is_left_but_in_the_files_that_are_named(home):
    build(home)
    # An edit, an export with no ids or patients, one that is gone, and a row that cannot be read.
    home.write("notes/a.csv", HEADER + THEIRS.replace("an ulcer", "a deep ulcer") + OTHERS)
    bare = f"sent_at,message\n2026-01-05T08:00Z,{MARKER} has a deep ulcer\n"
    (home.root / "notes/bare.csv.gz").write_bytes(gzip.compress(bare.encode()))
    home.write(
        "notes/old.csv", HEADER + f"3,007,Oak,2025-12-01,{MARKER}\n4,008,Oak,2025-12-02,ulcer\n5,007,{MARKER},,,x\n"
    )
    labels = [{"note_id": "1", "spans": []}, {"text": f"{MARKER} has", "spans": []}, {"note_id": "2", "spans": []}]
    home.write("gold/wounds/a.jsonl", "".join(json.dumps(row | {"split": "test"}) + "\n" for row in labels))
    home.write("adjudications/wounds.csv", f"note_id,action,quote,label,who\n1,add,{MARKER},wound,Ann\n")
    home.write("roster.csv", f"resident_id,name,facility\n007,{MARKER},Oak\n")
    home.write("sql/copy.sql", "select text from notes")
    project = build(home)
    (home.root / "notes/old.csv").unlink()
    home.write("sql/copy.sql", "select broken from notes")  # so its last table would be carried over
    notes = [Example("1", MARKER, patient_id="007", facility="Oak"), Example("2", "skin tear on arm")]
    write_blind(home.root / "review/wounds", "audit", project.task("wounds"), notes)
    filled = pl.DataFrame({"note_id": ["1", "2"], "text": [MARKER, "=tear"], "label": [None, "wound"]})
    filled.write_excel(home.root / "review/wounds/filled.xlsx")
    project.store.put(SILVER_EXAMPLES.of("wounds", "v1"), documents_frame(notes, EXAMPLE))
    project.store.put(SILVER_TRAIL.of("wounds", "v1"), SILVER_TRAIL.frame())
    project.store.put(NEWEST_SILVER.of("wounds"), None, {"place": "wounds/silver/v1"})
    home.write(".chartsift/cache/anything/new.txt", MARKER)
    for page in ("shareable.html", "experiment-a.json", "experiment-a.html", "residents/.page"):
        home.write(f"reports/{page}", MARKER)
    home.write(f".{'0' * 32}.duckdb", MARKER)
    calls = CallCache(project.calls)
    for owner in ("1", "", "gone long ago"):
        calls.fetch("m", [owner.encode()], [owner], reply(MARKER * 1000))
    calls.fetch("m", [b"tags"], ["2"], reply("\0\1"))
    calls.fetch("m", [b"quoting an example"], ["2"], reply(MARKER))
    assert {name.split("/")[0] for name in holders(home.root)} >= {".chartsift", "warehouse.duckdb", "review"}

    report = forget(home, "007", "oak")
    yours = {"notes/a.csv", "notes/bare.csv.gz", "gold/wounds/a.jsonl", "adjudications/wounds.csv", "roster.csv"}
    assert holders(home.root) == set(report.files) == yours
    assert report.notes == 3
    build(home)
    assert holders(home.root) == yours
    assert home.sql("select note_id from notes order by 1") == [("2",), ("4",), ("Elm:1",)]
    assert [example.note_id for example in current_gold(project, "wounds").examples] == ["2"]
    assert calls.fetch("m", [b"tags"], ["2"], reply("again")) == [b"\0\1"]
    sheet = fastexcel.read_excel(home.root / "review/wounds/filled.xlsx").load_sheet(0).to_polars()
    assert sheet.rows() == [("2", "=tear", "wound")]
    assert project.store.get(SILVER_EXAMPLES.of("wounds", "v1")).rows == 1


def test_they_stay_out_of_later_exports_and_new_settings_still_reach_old_ones(home):
    forget(home, "007", "Oak")
    home.write("notes/a.csv", HEADER + THEIRS + f"8,007,OAK,2026-03-01,{MARKER}\n9,009,Oak,2026-03-01,ok\n")
    assert taken(home) == [("2",), ("9",), ("Elm:1",)]
    assert holders(home.root) == {"notes/a.csv"}
    home.write("chartsift.toml", '[notes]\ntime_zone = "America/Chicago"')
    assert [when.hour for (when,) in taken(home, "written_at")] == [2, 0, 2]
    assert holders(home.root) == {"notes/a.csv"}


def test_the_list_outlives_a_restore_and_taking_someone_off_it_lets_them_back(home, tmp_path):
    taken(home)
    shutil.copytree(home.root / ".chartsift", tmp_path / "backup")
    forget(home, "007", "Oak")
    shutil.rmtree(home.root / ".chartsift")
    shutil.copytree(tmp_path / "backup", home.root / ".chartsift")
    assert re.search(r"raw_notes: .*forgotten.csv.* changed", home.cli("status"))
    assert taken(home) == [("2",), ("Elm:1",)]
    assert holders(home.root) == {"notes/a.csv"}
    assert forget(home, "007", "Oak").files == ["notes/a.csv"]
    home.write("forgotten.csv", "patient_id\n")
    assert taken(home) == [("1",), ("2",), ("Elm:1",)]


def test_a_list_written_by_hand_takes_a_message_with_no_patient(home):
    home.write("notes/b.csv", HEADER + f"7,,Elm,2026-01-01,{MARKER}\n8,,Elm,2026-01-01,ok\n")
    home.write("forgotten.csv", "Patient ID;Facility;Note ID\r\n007;;\r\n;;7\r\n")
    assert taken(home) == [("2",), ("8",)]
    home.write("forgotten.csv", "who\n007\n")
    with pytest.raises(UserError, match="head its columns"):
        taken(home)


def test_messages_that_are_theirs_by_name_room_or_thread_go_and_stay_out(tmp_path):
    site, header = cue_site(tmp_path), "id,resident_id,thread,sent_at,message\n"
    site.write("roster.csv", "resident_id,name,room\n7,Ada Quimby,101\n8,Bo Lind,102\n")  # as Excel saves 007
    reply = f"2,,a,2026-01-05 09:00,ok {MARKER}\n"
    rows = f"1,007,a,2026-01-05 08:00,ulcer\n{reply}3,,b,2026-01-06,Mrs. Quimby {MARKER}\n"
    rows += f"4,,c,2026-01-07,Room 101 {MARKER}\n5,008,d,2026-01-07,ulcer\n6,,d,2026-01-07,ok\n"
    site.write("notes/a.csv", header + rows + "7,,e,2026-01-08,Rooms are ready: room 101 and room 102\n")
    project = build(site)
    assert site.sql("select count(*) from attributions where patient_id = '007'") == [(4,)]
    report = forget(site)
    assert (report.notes, report.files, report.mentions) == (4, ["notes/a.csv", "roster.csv"], ["7"])
    # The start of the thread has rolled out of the export, and our own record is lost.
    site.write("notes/a.csv", header + reply + f"8,,f,2026-02-01,Ada Quimby {MARKER}\n")
    (project.state / "forgotten.json").unlink()
    build(site)
    assert site.sql("select note_id from notes order by 1") == [("5",), ("6",), ("7",)]
    assert holders(site.root) == {"notes/a.csv"}
    assert holders(site.root, "Quimby") == {"notes/a.csv", "roster.csv"}


def test_a_roster_that_comes_later_removes_what_it_shows_to_be_theirs(home):
    home.write("notes/b.csv", HEADER + "9,,Oak,2026-01-09,Mrs. Quimby slept\n")
    forget(home, "007", "Oak")
    home.write("roster.csv", "resident_id,name,facility\n007,Ada Quimby,Oak\n")
    assert "raw_notes" in [step.name for step in staleness_of(Project(home.root)).stale()]
    assert taken(home) == [("2",), ("Elm:1",)]
    assert holders(home.root, "Quimby") == {"notes/b.csv", "roster.csv"}


def test_an_interrupted_forget_is_finished_by_the_next_run(home, monkeypatch):
    taken(home)
    with monkeypatch.context() as patch, pytest.raises(UserError, match="ZeroDivisionError"):
        patch.setattr(Archive, "remove_rows", lambda *_: 1 / 0)
        forget(home, "007", "Oak")
    assert taken(home) == [("2",), ("Elm:1",)]
    assert holders(home.root) == {"notes/a.csv"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--patient", "70"], "No note, label or roster row"),
        (["--note", "3"], "No note has the id"),
        (["--patient", "007"], "in use at Elm, Oak. Give --facility"),
        (["--patient", "007", "--facility", "Ash"], "known at Elm, Oak"),
        (["--file", "b.csv"], "No file named b.csv"),
        (["--file", "notes/a.csv"], "Move it out first"),
    ],
)
def test_a_doubtful_request_removes_nothing(home, arguments, message):
    taken(home)
    assert message in home.error("forget", *arguments)
    assert len(taken(home)) == 3 and not (home.root / "forgotten.csv").exists()


def test_a_file_goes_with_all_its_versions_and_shared_notes_stay(home):
    home.write("notes/b.csv", HEADER + OTHERS)
    taken(home)
    home.write("notes/a.csv", HEADER + f"5,009,Oak,2026-01-01,{MARKER}\n")
    taken(home)
    (home.root / "notes/a.csv").unlink()
    assert len(taken(home)) == 4
    assert json.loads(home.cli("forget", "--file", "a.csv", "--json"))["notes"] == 2
    assert not holders(home.root)
    assert taken(home, "note_id", "text") == [("2", "skin tear on arm"), ("Elm:1", "heel ulcer")]


def test_a_sites_own_files_in_reports_stay_and_are_listed(home):
    own = ["reports/board-minutes.docx", "reports/experiment-plan.docx", "reports/survey/2025.pdf"]
    for name in [*own, "reports/index.html"]:
        home.write(name, "text")
    assert forget(home, "007", "Oak").unchecked == own
    home.write("forgotten.csv", "patient_id\n007\n999\n")
    taken(home)
    assert holders(home.root / "reports", "text") == {name.removeprefix("reports/") for name in own}


@pytest.mark.parametrize(("patient", "listed"), [("007", "007,Oak,"), ("", ",,1")])
def test_a_later_message_with_a_forgotten_notes_id_stays(home, patient, listed):
    home.write("notes/a.csv", HEADER + THEIRS.replace("007", patient))
    home.write("forgotten.csv", f"patient_id,facility,note_id\n{listed}\n")
    assert taken(home) == []
    home.write("notes/b.csv", HEADER + "1,,Oak,2026-06-05,Mrs Other fell in the hall\n")
    # The same note again: edited, and at another time.
    home.write("notes/c.csv", HEADER + f"1,,Oak,2026-01-05T08:00Z,{MARKER}\n1,,Oak,2026-01-04,{MARKER} has an ulcer\n")
    assert taken(home, "note_id", "text") == [("1", "Mrs Other fell in the hall")]
    assert holders(home.root) == {"notes/a.csv", "notes/c.csv"}


def test_decisions_on_a_forgotten_note_leave_the_journal_and_those_on_a_later_one_with_its_id_count(home):
    project, later = Project(home.root), "new heel ulcer"
    sheet = adjudication_sheet(project.adjudications("wounds"))

    def decide(quote, text="", note_id="1"):
        cells = {"note_id": note_id, "action": "add", "quote": quote, "label": "wound"}
        sheet.add_step("Ann", [cells | {"text_hash": text and text_hash(text)}])

    decide("tear", note_id="2")
    decide(MARKER, f"{MARKER} has an ulcer")
    decide("ulcer")
    assert set(forget(home, "007", "Oak").files) == holders(home.root) == {"notes/a.csv", "adjudications/wounds.csv"}
    assert [row["quote"] for row in sheet.journaled()] == ["tear"] and len(sheet.rows()) == 3
    assert [decision.note_id for decision in current_gold(project, "wounds").decisions] == ["2"]

    home.write("notes/b.csv", HEADER + f"1,009,Oak,2026-03-05,{later}\n")
    home.write("gold/wounds/a.jsonl", json.dumps({"note_id": "1", "text": later, "spans": [], "annotator": "Bo"}))
    taken(home)
    decide("new", later)
    decide("heel")
    forget(home, "007", "Elm")
    gold = current_gold(project, "wounds")
    assert [later[d.start : d.end] for d in gold.decisions if d.note_id == "1"] == ["new", "heel"]
    assert not gold.unapplied and not gold.disputes and "Bo" in {example.annotator for example in gold.examples}
    assert [row["quote"] for row in sheet.journaled()] == ["tear", "new", "heel"]


def test_an_open_review_page_stops_showing_their_gold(home):
    for who, spans in (("ann", []), ("bob", [{"start": 0, "end": 11, "label": "wound"}])):
        label = {"note_id": "g1", "patient_id": "055", "text": f"{MARKER} ulcer", "spans": spans, "annotator": who}
        home.write(f"gold/wounds/{who}.jsonl", json.dumps(label))
    PlainRunner(home).up_to(GOLD.of("wounds"))
    project = Project(home.root)
    assert desk.questions(project, "wounds")
    forget(home, "055")
    assert not desk.questions(project, "wounds")


def test_forgetting_a_file_names_the_gold_and_exports_that_hold_its_text(home):
    taken(home)
    (home.root / "notes/a.csv").unlink()
    home.write("gold/wounds/a.jsonl", json.dumps({"text": f"{MARKER} has an ulcer", "spans": []}))
    home.write("gold/wounds/b.jsonl", json.dumps({"text": "another's words", "spans": []}))
    home.write("exports/notes.csv", f"note_id,text\n1,{MARKER} has an ulcer\n")
    assert forget_file(Project(home.root), "a.csv", False).files == [
        "exports/notes.csv",
        "gold/wounds/a.jsonl",
    ]


def test_an_omop_export_and_comments_on_their_alerts_are_named(home):
    home.write("notes/a.csv", HEADER + f"M{THEIRS}1,008,Oak,2026-01-06,skin tear\n")
    project = build(home)
    home.cli("export", "--format", "omop")
    with open_warehouse(project.warehouse, read_only=False) as db:
        db.execute(
            "insert into new_problems (alert_id, note_id, patient_id, facility) "
            "values ('a1', 'M1', '007', 'Oak'), ('a2', '1', '008', 'Oak')"
        )
    alert = {"alert_id": "a1", "facility": "Oak", "patient_id": "007", "event": None, "last_at": datetime.max}
    acknowledge(home.root, alert, datetime.max, "Ann", f"called {MARKER}'s daughter")
    comments = [".acknowledgements.csv.journal", "acknowledgements.csv"]
    report = forget(home)
    assert report.files == [*comments, "exports/note_ids.csv", "exports/note_nlp.csv", "notes/a.csv"]
    assert holders(home.root) <= set(report.files)
    assert forget(home).unchecked == comments  # with no warehouse to say whose the alert was


def test_the_other_notes_do_not_go_through_the_model_again(site):
    assert "Removed 2 notes" in site.cli("forget", "--patient", "007")
    calls = Project(site.root).runtime.calls
    assert calls.reached.isdisjoint(row[0] for row in NOTES)
    assert site.sql("select note_id from notes order by 1") == [("n3",), ("n4",), ("n5",)]
    assert holders(site.root, "resident fell, give") == {"notes/export.csv"}


def test_weights_that_saw_them_are_deleted_and_trained_again_unless_they_are_pinned(site):
    project, version, gold = Project(site.root), site.version(), care_gold()
    checkpoint = project.registry.get(version)
    phrases = json.loads((checkpoint.folder / "exemplars.json").read_text())[0]
    phrase = max((p for p in phrases if p.isascii() and sum(p in row["text"] for row in gold) == 1), key=len)
    texts = [next(row["text"] for row in gold if phrase in row["text"]), gold[1]["text"]]
    assert any(name.endswith("trials.json") for name in holders(site.root, texts[1]))
    site.write_notes([(f"x{n}", "010", "2026-01-01", f"Update: {text}") for n, text in enumerate(texts)], "more.csv")
    site.write("chartsift.toml", f'{CONFIG}[pins]\ncare = "{version}"\n')
    report = forget(site, "010")
    assert (report.checkpoints, report.pinned) == ([], [version])
    assert holders(site.root, phrase) == holders(site.root, texts[1]) == set(report.files)
    assert len(current_gold(project, "care").examples) == len(gold) - 2
    exemplars = Exemplars.load(checkpoint.folder)
    assert 0 < len(phrases) - len(exemplars.phrases) < 30
    [trial] = load_sets(checkpoint.folder, exemplars)
    assert len(trial.passages) == len(trial.candidates) > 20

    site.write("chartsift.toml", CONFIG)
    report = json.loads(site.cli("forget", "--patient", "10", "--json", "--checkpoints"))
    assert (report["checkpoints"], report["pinned"]) == ([version], [])
    retrained = project.registry.get(site.version())
    assert retrained.card.stage == "gold" and list(checkpoint.weights.parent.glob("[!.]*")) == [retrained.weights]
    assert not checkpoint.weights.exists() and not checkpoint.folder.exists()
    assert {row["note_id"] for row in gold if row["text"] in texts}.isdisjoint(note for note, *_ in retrained.seen())
    assert site.sql("select count(*) from coverage where task = 'care' and status = 'ok'") == [(len(NOTES),)]


def test_worked_examples_of_the_other_kinds_are_cleared(tmp_path):
    other, theirs = Example("2", "Cough  @ night"), Example("1", f"{MARKER} coughs", split="train")
    save_shots([Shot(ItemText("cough", e.text, owner=e.note_id), "present") for e in (other, theirs)], tmp_path)
    save_worked({"onset": [WorkedExample(text, None, [], "") for text in ("Cough ＠ night", theirs.text)]}, tmp_path)
    for name, unknown in (("mobility", "worked.json"), ("opqrst", "shots.json")):
        checkpoint = Checkpoint(ModelCard.model_construct(task=load_task(name)), tmp_path, None)
        scrub_checkpoint(checkpoint, [other], [theirs])
        assert unscrubbed_files(checkpoint) == [tmp_path / unknown]
    assert not holders(tmp_path)
    assert len(load_shots(tmp_path)) == len(load_worked(tmp_path)["onset"]) == 1
