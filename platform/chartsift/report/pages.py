"""Lists the pages that each facility has, and writes the static copies of all pages from the warehouse alone."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, Literal, NamedTuple

import duckdb

from chartsift.report.briefing import briefings, latest_weeks
from chartsift.report.data_summary import DataSummary, SiteState
from chartsift.report.fall_log import fall_logs
from chartsift.report.folder import ReportFolder
from chartsift.report.handoff import handoffs
from chartsift.report.months import month_pages
from chartsift.report.people import MOST_TIMELINES, create_people_table, people_lists
from chartsift.report.psychotropics import psychotropic_reviews
from chartsift.report.quality import quality_evidence, quality_figures, reported_month
from chartsift.report.quality_workbook import quality_workbook
from chartsift.report.quotes import FacilityPages, create_marks_table
from chartsift.report.rendering import facility_page, task_page, workbook_name
from chartsift.report.task_pages import changes, findings
from chartsift.report.timelines import timelines
from chartsift.report.today import today_pages


class FacilityPage(NamedTuple):
    """A kind of page that each facility has. Its template has its name."""

    gather: Callable[[duckdb.DuckDBPyConnection, DataSummary, date | None], FacilityPages]
    period: Literal["day", "month"] | None = None  # what picks an earlier one


FACILITY_PAGES = {
    "today": FacilityPage(today_pages),
    "handoff": FacilityPage(handoffs, "day"),
    "briefing": FacilityPage(briefings, "day"),
    "falls": FacilityPage(fall_logs, "month"),
    "psychotropics": FacilityPage(psychotropic_reviews, "month"),
    "quality": FacilityPage(quality_figures, "month"),
    "residents": FacilityPage(people_lists),
}


def prepare(db: duckdb.DuckDBPyConnection, site: SiteState, most_timelines: int = MOST_TIMELINES) -> DataSummary:
    """Create the temporary tables that the pages query, and describe the data."""
    db.execute("set memory_limit = '2GB'")
    create_marks_table(db, site.settings.task)
    create_people_table(db, most_timelines)
    return DataSummary(db, site)


def index_page(db: duckdb.DuckDBPyConnection, about: DataSummary) -> dict[str, Any]:
    """Return the values of the page that leads to all others."""
    found, read = findings(db)
    people = dict(db.execute("select facility, count(*) from report_people group by all").fetchall())
    weeks = latest_weeks(db, about) if about.has_four_ms else {}
    return {"weeks": weeks, "people": people, "found": found, "read": read}


def write_reports(db: duckdb.DuckDBPyConnection, root: Path, site: SiteState) -> None:
    """Write every page but the accuracy pages into the folder `root`, and delete those whose subject is gone."""
    folder = ReportFolder(root, about := prepare(db, site))
    for values in timelines(db, about):
        folder.write(values["person"]["who"]["page"], "timeline.html", **values)
    pages = {
        name: FACILITY_PAGES[name].gather(db, about, None)
        for name in FACILITY_PAGES
        if about.has_four_ms or name == "residents"
    }
    if about.has_four_ms:
        for values in month_pages(db, about):
            folder.write(
                facility_page(values["facility"]["facility"], f"month-{values['month']}"), "month.html", **values
            )
        for facility, path in _write_workbooks(db, folder, reported_month(about)).items():
            pages["quality"][facility]["workbook"] = path.name
    for name, by_facility in pages.items():
        _write_each(folder, name, by_facility)
    index = index_page(db, about)
    for task in about.tasks:
        name = task["task"]
        folder.write(task_page(name, "changes"), "changes.html", task=task, kinds=changes(db, task))
        folder.write(
            task_page(name, "findings"),
            "findings.html",
            task=task,
            found=index["found"][name],
            read=index["read"][name],
        )
    folder.write("index.html", "index.html", **index)
    folder.remove_outdated(keep=[task_page(task["task"], "evaluation") for task in about.tasks])


def write_earlier(db: duckdb.DuckDBPyConnection, root: Path, site: SiteState, period: str, day: date) -> list[Path]:
    """Write each facility's pages for an earlier `period`: the `day`, or the month that begins on it."""
    folder = ReportFolder(root, about := prepare(db, site))
    ending = f"-{day}" if period == "day" else f"-{day:%Y-%m}"
    written = list(_write_workbooks(db, folder, day).values()) if period == "month" else []
    for name, page in FACILITY_PAGES.items():
        if page.period == period and name != "quality":
            written += _write_each(folder, name, page.gather(db, about, day), ending)
    return written


def _write_each(folder: ReportFolder, name: str, pages: FacilityPages, ending: str = "") -> list[Path]:
    return [
        folder.write(
            facility_page(facility, name + ending), f"{name}.html", facility=folder.about.facilities[facility], **values
        )
        for facility, values in pages.items()
    ]


def _write_workbooks(db: duckdb.DuckDBPyConnection, folder: ReportFolder, month: date | None) -> dict[str, Path]:
    if not month:
        return {}
    return {
        facility: folder.write_workbook(
            workbook_name(facility, month), quality_workbook(folder.about, facility, values)
        )
        for facility, values in quality_evidence(db, folder.about, month).items()
    }
