"""What a home must produce anyway: the 24-hour report, the fall log, the psychotropic review and the workbook."""

import zipfile
from datetime import date

import polars as pl
import pypdfium2
import pytest
from homes import message
from report.printed import Reports, baseline, marks, whats, words

from chartsift.report.data_summary import SiteState
from chartsift.report.pages import write_earlier
from chartsift.report.rendering import facility_page, workbook_name
from chartsift.store.warehouse import open_warehouse
from chartsift.surveillance.settings import Surveillance

FORMULA = '=HYPERLINK("x")'
ROSTER = """resident_id,name,room,unit,facility,admitted
R1,Ada Quill,101,East,Elm,2026-01-01
R2,"=HYPERLINK(""x"")",102,West,Elm,2026-01-01
R3,Cora Venn,103,West,Elm,2026-01-01
R4,Dov Pike,104,West,Elm,2026-01-01
"""
LONG = "He [fell](fall) in the hall. " + "Staff stayed with him all the while. " * 22 + "Leg shortened and rotated."
STORY = [
    *(one for who in ("R1", "R2", "R3") for one in baseline(who)),
    *(message(f"m{day}", f"03-{day:02} 06:00", "R4", f"Ate {day} spoons.") for day in range(1, 32)),
    message("order", "03-02 09:00", "R1", "Started [lorazepam](drug started) 0.5 mg PRN."),
    *(message(f"prn{day}", f"03-{day} 21:00", "R1", f"PRN [Ativan](drug given) given, {day}.") for day in (10, 25)),
    message("up", "03-12 09:00", "R3", "[Sertraline](drug changed) increased to 100 mg."),
    message("old", "03-03 09:00", "R2", "Started [oxycodone](drug started)."),
    message("still", "03-29 09:00", "R2", "Still takes [oxycodone](drug)."),
    message("new", "03-28 09:00", "R2", "Started [zolpidem](drug started) at night."),
    message("long", "03-29 10:00", "R2", LONG),
    message("care", "03-05 09:00", "R3", "Admitted to [hospice](hospice)."),
    message("fall", "03-31 07:10", "R1", "She [fell](fall) in the bathroom, with a [cut over her eye](head_strike)."),
    *(message(f"c{n}", f"03-31 {8 + n:02}:00", "R1", f"Check {n}: still [confused](confusion).") for n in range(7)),
    message("eve", "03-31 20:00", "R4", "Quiet evening."),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    root = tmp_path_factory.mktemp("required")
    (root / "known_events.csv").write_text("resident,event,date\nR3,fall,2026-03-04\nR1,fall,2026-03-31\n")
    return Reports(root, STORY, ROSTER)


def test_the_24_hour_report_leads_with_what_is_urgent_and_never_cuts_the_gravest(home):
    page = home.of("Elm", "handoff")
    assert page.select_one("main h2").text == "Urgent events"
    [day] = [sheet for sheet in page.select(".sheet") if sheet.h2.text.startswith("Day")]
    assert words(day.thead).startswith("East") and marks(day)[:2] == ["fell", "cut over her eye"]
    assert "of 8 messages" in words(day)


def test_each_shift_prints_on_its_own_sheets_and_each_is_headed(browser, tmp_path):
    crowd = [message(f"n{n}", "03-31 09:00", f"P{n}", f"[Fell](fall) by bed {n}.", unit="East") for n in range(70)]
    busy = Reports(tmp_path, [*crowd, message("eve", "03-31 20:00", "P1", "Quiet evening.")])
    page = browser.new_page(offline=True)
    page.goto((busy.folder / facility_page("Elm", "handoff")).as_uri())
    sheets = [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]
    shifts = [[name for name in ("Evening", "Day", "Night") if f"{name} shift, " in sheet] for sheet in sheets]
    assert len(sheets) > 4 and shifts == [["Evening"], *[["Day"]] * (len(sheets) - 2), ["Night"]]


def test_any_shift_of_an_earlier_day_can_be_opened(home, tmp_path):
    with open_warehouse(home.home.path) as db:
        write_earlier(db, tmp_path, SiteState(Surveillance()), "day", date(2026, 3, 25))
    page = home.page(tmp_path / facility_page("Elm", "handoff-2026-03-25"))
    assert "Evening shift, 25 Mar 15:00 to 23:00" in [heading.text for heading in page.select(".sheet h2")]


def test_the_fall_log_has_place_injury_drugs_and_the_incident_log(home):
    ada, second, cora = whats(home.of("Elm", "falls"))
    assert ada == (
        "31 Mar 2026 Bathroom Injury Head strike Not found: witnessed 29 days after lorazepam was started "
        "In the incident log"
    )
    assert second.startswith("29 Mar 2026 Hall") and second.endswith(
        "1 day after zolpidem was started 26 days after oxycodone was started Not in the incident log"
    )
    assert cora == "4 Mar 2026 Only in the incident log"


def test_the_psychotropic_review(home):
    page = home.of("Elm", "psychotropics")
    assert "what the notes say, and not the medication record" in words(page)
    [late] = whats(page.select_one("#prn"))
    assert late.startswith("Lorazepam") and late.endswith("Ordered 2 March 2026, 29 days before 1 dose after day 14")
    assert [words(tile) for tile in page.select(".tile")] == [
        "1 PRN order past 14 days",
        "2 starts",
        "1 dose change",
        "2 PRN doses",
    ]


def test_the_workbook_has_rates_charts_and_evidence_and_no_formula(home):
    path = home.folder / workbook_name("Elm", date(2026, 3, 1))
    sheets = pl.read_excel(path, sheet_id=0, read_options={"header_row": 3}, raise_if_empty=False)
    assert sheets["Summary"].row(0)[:3] == ("Fall", 2, pytest.approx(1000 * 2 / (4 * 31)))
    assert sheets["By unit"].select("Unit", "Resident-days", "Fall").rows() == [("East", 31, 1), ("West", 93, 1)]
    falls = sheets["Falls"]
    assert falls["Resident"].to_list() == ["Cora Venn", FORMULA, "Ada Quill"]
    assert falls["Incident log"].to_list() == ["Logged, not charted", "Charted, not logged", "Logged"]
    assert "(note fall): She fell in the bathroom" in falls["What the notes say"][2]
    with zipfile.ZipFile(path) as parts:
        assert sum(name.startswith("xl/charts/chart") for name in parts.namelist()) == 2
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist() if "worksheets" in name)


def test_each_drug_has_its_own_status_a_long_note_opens_and_hospice_is_said(home):
    assert [words(drug) for drug in home.of("Elm", "briefing").select("#drugs tr:first-child .drug")] == [
        "Zolpidem sedative Started 28 Mar",
        "Oxycodone opioid Started 3 March 2026 Mentioned 29 Mar",
    ]
    assert home.page(home.timeline(FORMULA)).select_one("#messages .whole q").text.endswith("shortened and rotated.")
    [cora] = [words(row) for row in home.of("Elm", "residents").select("tr") if "Cora" in row.text]
    assert "Hospice or comfort care" in cora and "No new decline" not in cora
