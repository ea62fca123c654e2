"""The sample project and the starter, with the real default models."""

import calendar
import json
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

import dagster as dg
import fastexcel
import polars as pl
import pytest
from sites import Site

import chartsift
from chartsift.project import Project
from chartsift.scaffold import add_demo_corrections, make_demo
from chartsift.sensors.wiring import definitions_for
from chartsift.tasks.load import starter_examples


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The demo at its first briefing."""
    site = Site(make_demo(tmp_path_factory.mktemp("first")))
    site.run()
    return site


@pytest.fixture(scope="module")
def offline(first, tmp_path_factory):
    """The demo as it ends on a machine that has no pretrained model and no network."""

    def no_network(*_, **__):
        raise ConnectionError

    site = Site(shutil.copytree(first.root, tmp_path_factory.mktemp("offline") / "demo"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
        patch.setattr("huggingface_hub.snapshot_download", no_network)
        site.printed = site.cli("demo")
    return site


@pytest.fixture(scope="module")
def demo(offline):
    """The same folder after a second `demo`, with a network."""
    offline.cli("demo")
    return offline


@pytest.fixture(scope="module")
def extractor():
    return chartsift.load("four_ms")


def spans(extractor, text):
    [record] = extractor.extract([text])
    assert record["status"] == "ok"
    assert all(text[span["start"] : span["end"]] == span["text"] for span in record["spans"])
    return [(span["start"], span["text"], span["label"]) for span in record["spans"]]


def test_the_sample_ends_yesterday_and_no_note_names_a_day(tmp_path):
    root = make_demo(tmp_path)
    files = [root / "notes" / "progress_notes.csv", root / "notes" / "messages.csv"]
    notes = [row for file in files for row in pl.read_csv(file).rows()]
    days = {date.fromisoformat(row[1][:10]) for row in notes}
    assert days == {date.today() - timedelta(back) for back in range(1, 64)}
    assert pl.read_csv(root / "known_events.csv")["date"].max() == str(max(days))
    assert pl.read_csv(root / "roster.csv")["admitted"].max() == str(max(days) - timedelta(3))
    named = "|".join([*calendar.day_name, *calendar.month_name[1:], r"\d\d?/\d\d?", r"\d{4}-\d\d"])
    assert not [row[0] for row in notes if re.search(rf"\b({named})\b", row[-1])]


def test_the_corrections_are_added_once_and_give_way_to_the_users(tmp_path):
    site, project = Site(tmp_path), Project(make_demo(tmp_path))
    [note_id] = pl.read_csv(tmp_path / "corrections" / "adjudications.csv")["note_id"]
    site.write("adjudications/four_ms.csv", f"note_id,action,who\n{note_id},keep,Ann\n")
    assert add_demo_corrections(project)
    assert pl.read_csv(project.adjudications("four_ms"))["who"].to_list() == ["Ann"]
    [gold] = project.gold("four_ms").iterdir()
    gold.unlink()
    site.write("notes/messages.csv", "mine")
    assert not add_demo_corrections(Project(make_demo(tmp_path)))
    assert not gold.exists() and (tmp_path / "notes" / "messages.csv").read_text() == "mine"


@pytest.mark.parametrize("stage", ["first", "demo"])
def test_the_latest_briefing_tells_the_story(stage, request):
    site = request.getfixturevalue(stage)
    [page] = site.root.glob("reports/facilities/*-briefing.html")
    sections = dict(re.findall(r'<section id="([\w-]+)">(.*?)</section>', page.read_text(encoding="utf-8"), re.DOTALL))
    for section, words in {
        "urgent": ["Margaret Alder", "head is bleeding", "ambulance"],
        "alerts": ["Margaret Alder", "Lorazepam", "Confusion", "Unsteady"],
        "falls": ["Margaret Alder", "Otis Greer"],
        "code-status": ["Walter Dunphy", "DNR"],
        "drugs": ["Margaret Alder", "Started"],
        "unlogged": ["Otis Greer"],
    }.items():
        text = re.sub("<.*?>", "", sections[section])
        assert all(word in text for word in words), section
    week = "(select last_day - 6 from facilities)"
    assert site.sql(f"select patient_id from decline_alerts where raised_at >= {week}") == [("R007",)]
    falls = site.sql("select distinct patient_id from episodes where item = 'fall' order by 1")
    assert falls == [("R003",), ("R006",), ("R007",), ("R011",)]
    assert site.sql("select patient_id from unlogged_falls") == [("R003",)]
    assert ("R007", "lorazepam", "fall", 6) in site.sql(
        "select patient_id, ingredient, event, days_after from drug_events"
    )


def test_with_no_network_the_briefing_comes_first_and_the_correction_follows(first, offline):
    assert first.sql("select stage from model_versions") == [("starter",)]
    [page] = offline.root.resolve().glob("reports/facilities/*-briefing.html")
    order = ["trained: none", page.as_uri(), "corrects a label", "trained: four_ms", "with a network", "What changed"]
    assert re.search(".*".join(map(re.escape, order)), offline.printed, re.DOTALL)
    assert "The warehouse shows the gold model" in offline.printed


def test_the_demo_goes_through_every_asset(demo):
    project = Project(demo.root)
    instance = dg.DagsterInstance.from_config(str(project.cache / "dagster"))
    assert set(instance.get_asset_keys()) == {spec.key for spec in definitions_for(project).resolve_all_asset_specs()}
    assert demo.sql("select distinct stage from model_versions order by 1") == [("gold",), ("silver",), ("starter",)]
    assert demo.sql("select count(*) > 0 from silver_labels where outcome = 'kept'") == [(True,)]
    again = demo.cli("demo")
    assert "inferred: 0, trained: none" in again and "corrects a label" not in again and "Making" not in again


def test_the_correction_teaches_the_homes_word_for_its_lift(first, demo):
    found = "select count(*) from entities where label = 'mobility' and text like '%Bertha%' and source = 'model'"
    assert demo.sql(found) > first.sql(found)
    assert demo.sql("select label, text from entities where source = 'person'") == [("mobility", "Bertha")]


def test_the_manuals_ten_questions(demo):
    page = (Path(__file__).parents[1] / "docs" / "questions.md").read_text(encoding="utf-8")
    expected = [
        {"Larkfield House", 0},
        {"Margaret Alder", "confusion"},
        {"too little baseline", "Arthur Voss"},
        {"Margaret Alder", "107A", "fall"},
        {"Vera Lindqvist", "morphine", "opioid"},
        {"R007", "lorazepam", "fall", 6},
        {"Lucille Marchetti"},
        {"Larkfield House", "whole", "residents on the roster"},
        {"transfer_help", 2},
        {"Larkfield House", 350, 0},
    ]
    for query, cells in zip(re.findall(r"```sql\n(.*?)```", page, re.DOTALL), expected, strict=True):
        assert any(all(cell in row for cell in cells) for row in demo.sql(query)), query


def test_the_queue_comes_back_as_adjudications(demo):
    sheet = demo.cli("review", "four_ms").splitlines()[0]
    queue = fastexcel.read_excel(sheet).load_sheet(0, dtypes="string").to_polars()
    row = queue.filter(reason="unlabelled").drop_nulls("label").head(1).to_dicts()[0] | {"action": "remove"}
    queue.clear().vstack(type(queue)([row], queue.schema)).write_csv(demo.root / "filled.csv")
    assert "Added 1 decision" in demo.cli("review", "four_ms", "--apply", demo.root / "filled.csv", "--who", "Ann")
    assert row["note_id"] in (demo.root / "adjudications" / "four_ms.csv").read_text()


def test_scores_on_starter_data_say_so(extractor, tmp_path):
    site = Site(tmp_path)
    site.cli("init")
    site.write("notes/one.txt", "She fell.")
    site.run()
    assert "synthetic, model-labelled" in (tmp_path / "reports" / "four_ms-evaluation.html").read_text()
    report = json.loads(site.cli("evaluate", "four_ms", "--json"))
    f1 = next(s for s in report["scores"] if (s["system"], s["label"], s["metric"]) == ("revised", "micro", "f1"))
    assert report["labels"] == "starter" and 0.8 < f1["low"] < f1["value"] < f1["high"]
    assert json.loads(site.cli("extract", "four_ms", tmp_path / "notes"))["spans"][0]["text"] == "fell"


@pytest.mark.parametrize(("before", "start"), [("Room 🙂 ", 7), ("ok\r\nok\r\n", 8), ("İpek ", 5)])
def test_offsets_count_code_points(extractor, before, start):
    assert spans(extractor, before + "fell, resident has no injury")[-1] == (start, "fell", "mobility")


@pytest.mark.parametrize("text", ["Thanks!", "", " \n", "\ud83d", "[SEP]"])
def test_nothing_comes_from_nowhere(extractor, text):
    assert spans(extractor, text) == []


@pytest.mark.parametrize("filler", ["stable. ", "stable ", "vitals stable and "])
def test_long_text_is_never_cut_off(extractor, filler):
    assert spans(extractor, filler * 600 + "Started Seroquel.")[-1][1:] == ("Seroquel", "medication")


@pytest.mark.parametrize("words", range(30, 54, 3))
def test_a_span_across_a_window_edge_is_one_span(extractor, words):
    filler = ("vitals are stable and lunch was eaten " * 30).split()
    text = " ".join([*filler[:words], "he uses a rolling walker and takes lorazepam 0.25mg and", *filler])
    found = [text for _, text, _ in spans(extractor, text)]
    assert len(found) == 2 and found[0].endswith("rolling walker") and found[1] == "lorazepam 0.25mg"


def test_a_result_does_not_depend_on_its_batch_mates(extractor):
    texts = [example.text for example in starter_examples("four_ms") if example.split == "test"]
    together = [span for record in extractor.extract(texts)[::5] for span in record["spans"]]
    alone = [span for text in texts[::5] for span in extractor.extract([text])[0]["spans"]]
    assert [span | {"score": None} for span in alone] == [span | {"score": None} for span in together]
    assert [span["score"] for span in alone] == pytest.approx([span["score"] for span in together], abs=0.02)
