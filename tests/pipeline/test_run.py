import json
import subprocess
import sys

import duckdb
import pytest
from safetensors import safe_open
from sites import CONFIG, NOTES, Site

from chartsift.kinds.spans.kind import SpansKind

MARKER = "Zebulon9371"


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_first_run_fills_the_warehouse(built_site):
    assert built_site.first_run["notes"] == 5
    assert built_site.first_run["trained"] == ["care"]
    assert built_site.sql("select note_id, text from notes order by 1") == [(row[0], row[3]) for row in NOTES]
    assert built_site.sql("select distinct month from notes order by 1") == [
        ("2026-01",),
        ("2026-02",),
        ("2026-03",),
        ("undated",),
    ]
    assert built_site.sql("select status, count(*) from coverage group by 1") == [("ok", 10)]
    entities = built_site.sql(
        "select n.text, start_char, end_char, e.text from entities e join notes n using (note_id)"
    )
    assert all(note[start:end] == text for note, start, end, text in entities)
    assert {"skin tear", "Lasix 20 mg daily"} <= {text for *_, text in entities}


def test_a_second_run_does_nothing_and_loads_no_model(site):
    code = "import sys; from chartsift.cli import app; app(sys.argv[1:], standalone_mode=False); assert 'torch' not in sys.modules"  # noqa: E501
    for command in (["run", "--json"], ["status"], ["sql", "from notes"]):
        done = subprocess.run([sys.executable, "-c", code, *command, "--project", site.root], capture_output=True)
        assert done.returncode == 0, done.stderr
    assert site.run() == {"notes": 5, "rejected": 0, "failed": 0, "inferred": 0, "trained": []}
    assert "Everything is up to date" in site.cli("status")


def test_a_new_note_is_inferred_alone_and_trains_nothing(site):
    site.write_notes([*NOTES, ("n6", "008", "2026-02-03 10:00", "Hold Coumadin tonight")])
    assert "notes/ has changed" in site.cli("status")
    assert site.run() == {"notes": 6, "rejected": 0, "failed": 0, "inferred": 1, "trained": []}
    assert site.sql("select status from coverage where note_id = 'n6'") == [("ok",), ("ok",)]


@pytest.mark.usefixtures("without_dagster")
def test_a_rolling_export_keeps_earlier_months_even_without_the_cache(site):
    site.write_notes([NOTES[3], ("n7", "009", "2026-04-01 10:00", "ulcer on heel")])
    assert site.run()["notes"] == 6
    before = site.sql("from entities")
    (site.root / ".chartsift" / "cache").rename(site.root.parent / "old cache")
    assert site.run()["trained"] == []
    assert site.sql("from entities") == before


def test_a_range_leaves_other_months_marked_as_unread(site):
    site.write_notes([("a", "1", "2026-05-01", "ulcer"), ("b", "1", "2026-06-01", "an ulcer")], "more.csv")
    site.run("--from", "2026-06")
    assert site.sql("select note_id from entities where task = 'wounds' order by 1") == [("b",), ("n3",)]
    assert "2026-05" in site.cli("status")


@pytest.mark.usefixtures("without_dagster")
def test_bad_rows_and_files_are_rejected_and_the_rest_go_on(site):
    site.write("notes/more.jsonl", '{"id": "j1", "text": "ulcer"}\n{"id": "j2", "text": "cut of\n')
    site.write("notes/scan.pdf", "%PDF")
    assert site.run()["notes"] == 6
    assert site.sql("select source_file, row_number from rejected") == [("more.jsonl", 2), ("scan.pdf", None)]


@pytest.mark.usefixtures("without_dagster")
def test_an_open_warehouse_does_not_block_a_run(site):
    hold = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); db.sql('create table mine as from notes'); print(flush=True); input(); print(db.sql('select count(*) from notes').fetchall())"  # noqa: E501
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", hold, site.root / "warehouse.duckdb"], **pipes) as analyst:
        analyst.stdout.readline()
        site.write_notes([("n6", "008", "2026-02-03 10:00", "ulcer")], "more.csv")
        site.run()
        assert site.sql("select count(*) from notes") == [(6,)]
        assert analyst.communicate("\n")[0].strip() == "[(5,)]"
    assert site.sql("select count(*) from notes") == [(6,)]


def test_failed_notes_are_marked_and_retried(site, monkeypatch):
    from chartsift.kinds.spans.reviser import FAILED

    site.write_notes([("n6", "008", "2026-07-03 10:00", "ulcer")], "more.csv")
    with monkeypatch.context() as patch:
        patch.setattr(SpansKind, "revise", lambda self, checkpoint, units, *_: [FAILED] * len(units))
        assert site.run()["failed"] == 2
        assert site.invoke("run", "--strict").exit_code == 3
    assert site.sql("select distinct status from coverage where note_id = 'n6'") == [("failed",)]
    assert site.invoke("status").exit_code == 1
    assert site.run()["failed"] == 0
    assert site.sql("select text from entities where note_id = 'n6' and task = 'wounds'") == [("ulcer",)]


def test_note_text_stays_out_of_dagster_and_out_of_errors(site, monkeypatch):
    def crash(self, checkpoint, units, runtime):
        raise ValueError(units[0].text)

    site.write_notes([("n6", "008", "2026-07-03 10:00", f"{MARKER} fell"), ("n7", "008", MARKER, "x")], "more.csv")
    site.write(
        "gold/wounds/bad.jsonl", json.dumps({"text": MARKER, "spans": [{"start": 0, "end": 99, "label": MARKER}]})
    )
    site.write("sql/cast.sql", "select text::int from notes where note_id = 'n6'")
    monkeypatch.setattr(SpansKind, "propose", crash)
    message = site.error("run")
    assert "Unexpected ValueError" in message and "bad.jsonl" in message and "sql/cast.sql" in message
    assert MARKER not in message + site.invoke("status").stdout
    assert MARKER.encode() not in stored_bytes(site.root / ".chartsift" / "cache" / "dagster")


def test_a_sites_sql_joins_the_warehouse_and_keeps_its_table_when_broken(site):
    site.write(
        "sql/per_month.sql",
        "-- Notes a month.\n-- test: unique month\nselect month, count(*) n from notes group by 1;\n",
    )
    site.run()
    assert site.sql("select n from per_month where month = '2026-01'") == [(2,)]
    site.write("sql/per_month.sql", "select moth from notes")
    assert "sql/per_month.sql" in site.error("run")
    assert site.sql("select count(*) from per_month") == [(4,)]


def test_text_stays_text_in_a_spreadsheet_and_the_warehouse_is_read_only(built_site):
    assert "'=HYPERLINK(1)" in built_site.cli("sql", "select text from notes", "--format", "csv")
    assert "read-only" in built_site.error("sql", "drop table notes")


def test_lineage_leads_from_an_entity_and_a_metric_to_their_sources(built_site):
    (entity,), *_ = built_site.sql("select entity_id from entities where task = 'care' and note_id = 'n4'")
    found = json.loads(built_site.cli("lineage", entity, "--json"))
    assert (found["notes"][0]["source_file"], found["notes"][0]["row_number"]) == ("export.csv", 5)
    assert found["checkpoints"][0]["models"]["base"]["name"] == "sentence-transformers/all-MiniLM-L6-v2"
    assert "gold/care/labels.jsonl" in found["labels"][0]["files"]
    (metric,), *_ = built_site.sql("select metric_id from metrics where stage = 'gold'")
    assert "used_for: scoring" in built_site.cli("lineage", metric)


def test_an_exported_checkpoint_loads_in_transformers(built_site, tmp_path):
    from transformers import pipeline

    built_site.cli("models", "export", "care", tmp_path / "out")
    tagger = pipeline("token-classification", str(tmp_path / "out"), aggregation_strategy="first")
    assert "medication" in {span["entity_group"] for span in tagger("start Lasix 20 mg daily")}
    assert "Derived from patient text" in (tmp_path / "out" / "README.md").read_text()
    with safe_open(tmp_path / "out" / "model.safetensors", "pt") as weights:
        assert "Derived from patient text" in weights.metadata()["chartsift_origin"]


@pytest.mark.usefixtures("without_dagster")
def test_a_task_with_no_labels_or_cues_is_skipped_not_empty(tmp_path):
    site = Site(tmp_path)
    site.write("chartsift.toml", "")
    site.write("tasks/wounds.yaml", 'kind: spans\nlabels: {wound: {definition: "A wound"}}')
    site.write_notes(NOTES)
    site.run()
    assert site.sql("select distinct status, reason from coverage") == [
        ("skipped", "the task has no labels and no cues yet")
    ]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        (
            "chartsift.toml",
            "[learning]\npool_sise = 3",
            "at `learning.pool_sise`: not a setting. Did you mean `pool_size`?",
        ),
        ("chartsift.toml", "profile = gpu", "line 1"),
        ("chartsift.toml", 'tasks = ["fourms"]', "No task is named `fourms`"),
        ("chartsift.toml", '[pins]\ncare = "v0"', "at `pins.care`"),
        ("tasks/my task.yaml", "kind: spans", "tasks/my task.yaml: rename it"),
        (".chartsift/state/format.json", '{"format": 99}', "format 99"),
    ],
)
@pytest.mark.usefixtures("without_dagster")
def test_bad_settings_name_the_place(site, file, text, message):
    site.write(file, text + "\n" + CONFIG * (file == "chartsift.toml" and "learning" not in text))
    assert message in site.error("run")


def test_the_installed_command_prints_errors_without_a_traceback(tmp_path):
    done = Site(tmp_path).in_new_process("status")
    assert done.returncode == 1 and "chartsift init" in done.stderr and "Traceback" not in done.stderr


def test_the_warehouse_holds_tables_only(built_site):
    with duckdb.connect(built_site.root / "warehouse.duckdb", read_only=True) as db:
        assert db.sql("select distinct table_type from information_schema.tables").fetchall() == [("BASE TABLE",)]


@pytest.mark.usefixtures("without_dagster")
def test_a_half_written_export_gives_way_to_the_whole(site):
    site.write("notes/log.csv", "message\nulcer on heel\nskin tear ruled o")
    site.run()
    site.write("notes/log.csv", "message\nulcer on heel\nskin tear ruled out\n")
    site.run()
    assert site.sql("select text from notes where source_file = 'log.csv' order by 1") == [
        ("skin tear ruled out",),
        ("ulcer on heel",),
    ]


@pytest.mark.usefixtures("without_dagster")
def test_a_new_time_zone_reaches_exports_that_are_gone(site):
    for ids in ("56", "67"):
        site.write_notes([(f"z{n}", "1", "2026-01-01T10:00:00Z", "ulcer") for n in ids], "z.csv")
        site.run()
    site.write("chartsift.toml", (site.root / "chartsift.toml").read_text() + '[notes]\ntime_zone = "America/Chicago"')
    assert site.run()["rejected"] == 0
    assert site.sql("select hour(written_at), count(*) from notes where source_file = 'z.csv' group by 1") == [(4, 3)]


@pytest.mark.usefixtures("without_dagster")
def test_a_model_follows_the_file_that_it_reads_and_a_failed_test_fails_every_run(site):
    site.write("sql/roster.sql", "-- test: unique id\nfrom 'roster.csv'")
    site.write("roster.csv", "id,room\n1,a\n")
    site.run()
    site.write("roster.csv", "id,room\n1,a\n1,b\n")
    assert site.error("run") == site.error("run") == "The table test roster.unique_id fails."
    assert site.sql("select count(*) from roster") == [(2,)]


@pytest.mark.usefixtures("without_dagster")
def test_labels_that_nothing_reads_are_named(site):
    site.write("gold/wound/a.jsonl", "")
    site.write("adjudications/wounds.csv", "note_id,action,quote,label,who\nn99,remove,ulcer,wound,Ann\n")
    site.run()
    assert "gold/wound/a.jsonl" in site.cli("status") and "Not applied: adjudications/wounds.csv" in site.cli("status")
