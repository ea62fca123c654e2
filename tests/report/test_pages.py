import shutil
from datetime import date

import pytest
from homes import message
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup
from report.printed import ROSTER, STORY, Reports, Seen, baseline, marks, metrics_sql, words
from sites import Site

from chartsift.core.example import Example, Span
from chartsift.core.findings import Finding, Outcome
from chartsift.ingest.read import read_notes
from chartsift.ingest.settings import NoteSettings
from chartsift.kinds import kind_of, load_task
from chartsift.metrics.mistakes import ERRORS_JSON, errors_of
from chartsift.pipeline.tables import ERRORS
from chartsift.project import Project
from chartsift.report import timelines
from chartsift.report.data_summary import SiteState
from chartsift.report.evaluation_page import write_evaluation_page
from chartsift.report.folder import generated_files
from chartsift.report.pages import write_reports
from chartsift.report.quotes import highlighted
from chartsift.report.rendering import facility_page
from chartsift.store.records import documents_frame
from chartsift.store.warehouse import open_warehouse
from chartsift.surveillance.settings import Surveillance


def test_a_briefing_ranks_alerts_and_each_count_is_its_rows(story):
    page = story.of("Elm", "briefing")
    assert [(tile["href"], tile.b.text) for tile in page.select("a.tile")] == [
        ("#urgent", "0"),
        ("#alerts", "2"),
        ("#falls", "1"),
        ("#drugs", "1"),
        ("#missing", "4"),
    ]
    ranked = story.home.sql("select name from decline_alerts join residents using (patient_id) order by rank")
    assert [(a.text,) for a in page.select("#alerts h3 a")] == ranked == [("Ada Quill",), ("Bert Noakes",)]
    assert marks(page.select_one("#alerts article")) == ["lorazepam", "confused", "fell"]
    assert marks(page.select_one("#falls")) == ["lorazepam", "fell", "her fall"]
    assert "4 days after lorazepam was started" in words(page.select_one("#falls"))
    assert "Somebody fell" in words(page.select_one("#nobodys"))
    assert "Could not be read." in words(page.select_one("#unread"))
    assert "Dov Pike Room 104 · R4 No data yet" in words(page.select_one("#unwatched"))


def test_each_count_of_a_trend_leads_to_as_many_rows(story):
    links = story.of("Elm", "briefing").select("#trends a")
    assert [link.text for link in links[12:14]] == ["0", "1"] and len(links) == 28
    for link in links:
        name, anchor = link["href"].removeprefix("../").split("#")
        assert len(story.page(name).select(f"#{anchor} :is(tr, .names li)")) == int(link.text)


def test_no_link_is_broken(story, hostile):
    assert story.broken_links() == hostile.broken_links() == []


def test_a_late_export_is_no_data_and_never_a_zero(story):
    page = story.of("Oak", "briefing")
    assert not page.select(".tile")
    for section in ("#alerts", "#falls", "#drugs"):
        assert "No data since 6 March 2026" in words(page.select_one(section))
    for other in (story.of("Oak", "handoff"), story.page(story.timeline("Ivy Thorne", "Oak"))):
        assert "No data since 6 March 2026" in words(other)
    row = story.page("index.html").find("a", string="Oak").find_parent("tr")
    assert words(row) == "Oak 6 March 2026 No data since 6 March 2026 Briefing · 24-hour report"
    assert "No data since 6 March 2026" in words(story.of("Oak", "today").select_one("#alerts"))
    assert not any("no alert" in path.read_text().lower() for path in story.folder.rglob("*.html"))


def test_every_page_describes_its_data_and_its_model(tmp_path):
    reports = Reports(tmp_path, STORY[:-4], sql=metrics_sql(labels="starter"))
    assert "synthetic, model-labelled" in words(reports.page("four_ms-evaluation.html"))
    for path in reports.folder.rglob("*.html"):
        text = words(reports.page(path))
        for fact in (
            "Data runs to 20 March 2026",
            "No data for 12 February 2026 to 26 February 2026; 28 February 2026 to 15 March 2026",
            "Partial months: February 2026, March 2026",
            "four_ms has not read 1 note",
            "Model v1",
            "A mention is not care delivered",
        ):
            assert fact in text, path.name


def test_another_tasks_pages_quote_its_scores_on_labels(tmp_path):
    sql = metrics_sql(labels="starter").replace("four_ms", "wounds")
    footer = words(Reports(tmp_path, baseline("R1", task="wounds"), sql=sql).page("index.html").footer)
    assert "It found 70% of what the labels mark, and 90% of what it found was right (F1 0.79, 95%" in footer
    assert "synthetic, model-labelled" in footer


def test_hand_off_sheets(story):
    day, night, evening = story.of("Elm", "handoff").select("section")
    assert words(evening.h2) == "Evening shift, 19 Mar 15:00 to 23:00"
    assert words(night.h2) == "Night shift, 19 Mar 23:00 to 07:00" and marks(night) == ["fell"]
    assert "Signs of decline" in words(night) and "Fall New" in words(night)
    assert [words(row.th).split(" Room")[0] for row in day.select("tr") if row.td] == [
        "Ada Quill",
        "Resident not named",
    ]
    assert "Could not be read." in words(day)


def test_a_timeline(story):
    page = story.page(story.timeline("Cora Venn"))
    assert marks(page.select_one("#messages")) == ["No falls", "wants to go home"]
    assert "Fall: denied" in words(page) and "Could not be read. Not read by the model" in words(page)
    assert "Quill" not in words(page)


def test_pages_of_what_is_gone_are_deleted_and_a_sites_own_files_stay(story, tmp_path):
    kept = shutil.copytree(story.folder, tmp_path / "kept")
    sites_own = [kept / name for name in ("mine.html", "residents/mine.html", "survey-findings.html")]
    for path in [*sites_own, kept / "experiment-changes.html"]:
        path.write_text("<p>")
    # An earlier release began each page with a comment.
    (kept / "old-evaluation.html").write_text("<!--0f3a 77c1-->\n" + (kept / "index.html").read_text())
    assert {path for path in kept.rglob("*.html") if path not in generated_files(kept)} == set(sites_own)
    later, roster = [one for one in STORY if one["patient_id"] != "R2"], ROSTER.replace("R2,Bert Noakes,102,Elm\n", "")
    reports = Reports(
        tmp_path / "a", later, roster, kept, seen=[Seen("Dana", "2026-03-21T09:00Z", "Called the doctor")]
    )
    assert all(path.exists() for path in [*sites_own, kept / "experiment-changes.html"])
    assert not (kept / "old-evaluation.html").exists() and not (kept / story.timeline("Bert Noakes")).exists()
    assert not any("Noakes" in path.read_text() for path in kept.rglob("*.html"))
    assert "Acknowledged by Dana 21 Mar 2026, 09:00 Called the doctor" in words(reports.of("Elm", "briefing"))


def test_the_accuracy_page_and_the_other_pages_are_written_apart(story, tmp_path):
    def pages(folder):
        return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.html")}

    with open_warehouse(story.home.path) as db:
        assert write_evaluation_page(db, tmp_path, SiteState(Surveillance()), "no_model_yet", []) is None
        page = write_evaluation_page(db, tmp_path, SiteState(Surveillance()), "four_ms", [])
        assert list(tmp_path.iterdir()) == [page] == [tmp_path / "four_ms-evaluation.html"]
        write_reports(db, tmp_path, SiteState(Surveillance()))
    assert pages(tmp_path) == pages(story.folder)


def test_a_time_left_in_utc_says_so_and_is_on_no_shifts_sheet(tmp_path):
    reports = Reports(tmp_path, [message("n", "04-01 02:30", "A", "She [fell](fall).", time_is_utc=True)])
    [sheet] = reports.of("Elm", "handoff").select("section")
    assert words(sheet.h2) == "Time unknown, 1 April 2026 (UTC)" and "02:30 UTC" in words(sheet)


def test_no_message_in_utc_is_dropped_from_the_hand_off(tmp_path):
    messages = [
        message("eve", "03-31 23:30", "A", "She [fell](fall).", time_is_utc=True),
        message("lost", "04-01 02:30", "A", "Could not be read.", status="failed", time_is_utc=True),
        message("local", "04-01 09:00", "B", "He is [confused](confusion)."),
    ]
    sheets = Reports(tmp_path, messages).of("Elm", "handoff").select("section")
    assert {words(sheet.h2): [words(quote) for quote in sheet.select("q")] for sheet in sheets} == {
        "Day shift, 1 Apr 07:00 to 15:00": ["He is confused."],
        "Night shift, 31 Mar 23:00 to 07:00": [],
        "Evening shift, 31 Mar 15:00 to 23:00": [],
        "Time unknown, 1 April 2026 (UTC)": ["Could not be read."],
        "Time unknown, 31 March 2026 (UTC)": ["She fell."],
    }
    assert "See those under “Time unknown”" in words(sheets[1])


@pytest.mark.parametrize("slip", ["2062-03-20 09:00", "1900-01-01 00:00"])
def test_one_row_with_an_impossible_date_moves_no_briefing(tmp_path, slip):
    export = tmp_path / "export.csv"
    export.write_text(
        "note_id,resident_id,written_at,text\n"
        f"1,R1,2026-03-19 08:00,Ate well.\n2,R1,2026-03-20 08:00,She [fell](fall).\n3,R1,{slip},Slept.\n"
    )
    notes = read_notes(export, export.name, NoteSettings()).notes.select("note_id", "written_at", "patient_id", "text")
    reports = Reports(tmp_path, [message(id_, at and str(at), who, text) for id_, at, who, text in notes.rows()])
    briefing = words(reports.of("Elm", "briefing"))
    assert "14 Mar to 20 Mar 2026" in briefing and "1 fall this week" in briefing
    assert "Notes run from 19 March 2026 to 20 March 2026" in briefing and "1 note with no usable date" in briefing
    assert "No date Slept." in words(reports.page(reports.timeline("R1")))


@pytest.mark.parametrize("task", ["four_ms", "care"])
def test_a_residents_latest_unit_is_shown_with_their_name(tmp_path, task):
    days = {"03-19 08:00": "East wing", "03-20 08:00": "West wing", "03-20 09:00": None}
    reports = Reports(tmp_path, [message(at, at, "R1", "[Fell](fall).", unit=u, task=task) for at, u in days.items()])
    care_pages = [reports.of("Elm", page) for page in ("briefing", "handoff") if task == "four_ms"]
    for page in [reports.of("Elm", "residents"), reports.page(reports.timeline("R1")), *care_pages]:
        assert "R1 West wing" in words(page) and "East wing" not in words(page)


def test_a_long_timeline_says_that_it_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(timelines, "_MESSAGES", 2)
    dates_alone = [message(f"n{day}", f"03-0{day} 00:00", "a/../B", "[Fell](fall).") for day in (1, 2, 3)]
    reports = Reports(tmp_path, [*dates_alone, message("twin", "03-03 00:00", "a/../b", "Fine.")])
    assert "The newest 2 of 3" in words(reports.page(reports.timeline("a/../B")))
    assert len({path.name.lower() for path in (reports.folder / "residents").iterdir()}) == 2
    assert [words(h2) for h2 in reports.of("Elm", "handoff").select("section h2")] == ["All day, 3 March 2026"]


@pytest.mark.parametrize(
    ("messages", "page", "said"),
    [
        ([], "index.html", "There are no notes yet"),
        (
            [message("1", None, "R1", "[Fell](fall).")],
            facility_page("Elm", "briefing"),
            "needs messages with dates",
        ),
        (
            [message("1", None, None, "Coughs.", task="visit", answers={"cough": "present"})],
            "visit-findings.html",
            "Cough, present: 1 note No date Coughs.",
        ),
        (
            [message("1", "03-01 08:00", "P1", "[Chest pain](chief_complaint).", task="opqrst")],
            "index.html",
            "Elm: 1 patient",
        ),
    ],
)
def test_projects_with_less(tmp_path, messages, page, said):
    reports = Reports(tmp_path, messages)
    assert said in words(reports.page(page)) and reports.broken_links() == []


def test_mistakes_lead_from_the_confusion_matrix(tmp_path):
    example = Example("g1", "confused, fell, on Lasix", (Span(0, 8, "mentation"), Span(10, 14, "mobility")))
    found = Outcome([Finding(0, 8, "mobility", 1), Finding(19, 24, "medication", 1)])
    task = load_task("four_ms")
    errors = errors_of(task, kind_of(task).pair_labels([example], [found]), "test", "g")
    stale = errors._replace(split="audit", gold_version="later")
    reports = Reports(tmp_path, baseline("R1"), sql=metrics_sql(), errors=[errors, stale])
    page = reports.page("four_ms-evaluation.html")
    assert "0.79 (0.61–0.93)" in words(page)
    headings = [page.find(id=link["href"][1:]) for link in page.select(".grid a")]
    assert {words(heading): marks(heading.find_next("ol")) for heading in headings} == {
        "Found Medication where the labels have nothing 1 time": ["Lasix"],
        "Said Mobility where the labels say Mentation 1 time": ["confused"],
        "Missed Mobility 1 time": ["fell"],
    }


@pytest.mark.parametrize(
    ("name", "example", "said"),
    [
        ("opqrst", Example("g", "pain since noon", (Span(5, 15, "onset"),)), "Missed Onset 1 time g pain since noon"),
        (
            "symptoms_prediagnosis",
            Example("g", "Queasy.", answers={"nausea": "present"}),
            "Said Absent where the labels say Present 1 time g Queasy. Nausea",
        ),
    ],
)
def test_mistakes_of_the_other_kinds(story, tmp_path, name, example, said):
    task, site = load_task(name), Site(tmp_path)
    site.write("chartsift.toml", "")
    errors = errors_of(task, kind_of(task).pair_labels([example], [Outcome([])]), "test", "g")
    Project(tmp_path).store.put(ERRORS.of(name, "v1"), documents_frame([errors], ERRORS_JSON))
    with open_warehouse(shutil.copy(story.home.path, tmp_path / "warehouse.duckdb"), read_only=False) as db:
        db.execute(metrics_sql())
        db.execute("update tasks set task = ?, kind = ?", [name, task.kind])
    site.cli("report")
    assert said in words(story.page(tmp_path / "reports" / f"{name}-evaluation.html"))


def test_a_real_run_scores_and_publishes_its_mistakes(built_site, story):
    page = story.page(built_site.root / "reports" / "care-evaluation.html")
    labelled = sum(int(cell.text) for row in page.select(".grid > tr")[1:] for cell in row.select("td"))
    support = "select distinct support from metrics join tasks using (model_version) where split = 'test'"
    assert [(labelled,)] == built_site.sql(f"{support} and scheme = 'ent_type' and label = 'micro'")
    assert "Its mistakes" in words(page) and "this project's own labels" in words(page)


@given(st.text("a <&🙂\n", max_size=30), st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)), max_size=4))
def test_highlights_keep_the_text_whatever_their_overlap(text, extents):
    spans = sorted((start, start + length, "x") for start, length in extents if start + length <= len(text))
    html = str(highlighted(text, spans))
    assert html.replace("<mark>", "").replace("</mark>", "") == Markup.escape(text)
    marked = "".join(Markup(piece.split("</mark>")[0]).unescape() for piece in html.split("<mark>")[1:])
    assert marked == "".join(c for i, c in enumerate(text) if any(start <= i < end for start, end, _ in spans))


def test_a_long_note_is_cut_around_its_highlight():
    html = highlighted("stable. " * 600 + "Seroquel" + " ok" * 600, [(4800, 4808, "medication")])
    assert 'stable. <mark class="medication">Seroquel</mark> ok' in html
    assert html[0] == html[-1] == "…" and len(html) < 400


def test_the_command_and_an_earlier_day(story, tmp_path):
    site = Site(tmp_path)
    site.write("chartsift.toml", "")
    assert "has not been published" in site.error("report")
    shutil.copy(story.home.path, tmp_path / "warehouse.duckdb")
    assert site.cli("report") == f"{tmp_path / 'reports' / 'index.html'}\n"
    assert "from 2026-02-10 to 2026-03-20" in site.error("report", "--day", "2026-03-21")
    assert "Leave out --day" in site.error("report", "--shareable", "--day", "2026-03-01")

    def earlier(day, page):
        assert len(site.cli("report", "--day", day).splitlines()) == 4
        return story.page(tmp_path / "reports" / facility_page("Elm", f"{page}-{day}"))

    # Nothing that was written later shows: neither the fall, nor Bert's alert.
    assert marks(earlier(date(2026, 3, 18), "briefing").select_one("#alerts")) == ["lorazepam", "confused"]
    assert marks(earlier(date(2026, 3, 16), "handoff")) == ["lorazepam"]
    in_a_gap = earlier(date(2026, 3, 10), "briefing")
    assert "No data for this week" in words(in_a_gap) and not in_a_gap.select(".tile")
    site.cli("report")
    assert not list(tmp_path.glob("reports/facilities/*-2026-03-1*"))
