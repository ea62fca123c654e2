"""`chartsift report`: writes reports from the published warehouse."""

from datetime import date, datetime
from typing import Annotated

import typer

from chartsift.cli.options import ProjectOption
from chartsift.cli.output import say, show
from chartsift.core.errors import UserError
from chartsift.graph import site_state
from chartsift.pipeline.tables import ERRORS
from chartsift.report.data_summary import DataSummary
from chartsift.report.evaluation_page import write_evaluation_page
from chartsift.report.pages import write_earlier, write_reports
from chartsift.report.shareable import write_shareable
from chartsift.report.steps import errors_in, published_warehouse

_DAY_HELP = "Write the briefings for the week that ends on this day, and its 24-hour reports."
_MONTH_HELP = "Write this month's quality workbooks, fall logs and psychotropic reviews."


def report(
    project: ProjectOption,
    day: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=_DAY_HELP)] = None,
    month: Annotated[datetime | None, typer.Option(formats=["%Y-%m"], metavar="YYYY-MM", help=_MONTH_HELP)] = None,
    shareable: Annotated[
        bool, typer.Option("--shareable", help="Write one page of counts, with no text, ids or small cells.")
    ] = False,
) -> None:
    """Write reports from the published warehouse, and print where they are. No model runs."""
    periods = {period: when.date() for period, when in (("day", day), ("month", month)) if when}
    if shareable and periods:
        raise UserError(f"A shareable report is by quarter. Leave out --{next(iter(periods))}.")
    site = site_state(project)
    with published_warehouse(project) as db:
        if shareable:
            path = project.reports / "shareable.html"
            write_shareable(db, path, site.settings, project.state / "shared_figures.json")
            show(str(path))
            say("Share this file only. The other pages in reports/ hold patients' text.")
        elif periods:
            for period, when in periods.items():
                _check_period(DataSummary(db, site), period, when)
                show("\n".join(map(str, write_earlier(db, project.reports, site, period, when))))
            say("These files last until the next publish. Print or copy those that you want to keep.")
        else:
            write_reports(db, project.reports, site)
            for task, version in db.execute("select task, model_version from tasks").fetchall():
                write_evaluation_page(
                    db, project.reports, site, task, errors_in(project.store.find(ERRORS.of(task, version)))
                )
            show(str(project.reports / "index.html"))


def _check_period(about: DataSummary, period: str, day: date) -> None:
    """Refuse a day, or a month that begins on it, for which there is nothing to report."""
    if not about.has_four_ms:
        raise UserError(f"These reports need the task `{about.settings.task}`. Turn it on, and run it.")
    if about.as_of is None:
        raise UserError(f"No note has a date, so there is no {period} to report on. See docs/notes.md on dates.")
    first = min(row["first_day"] for row in about.facilities.values() if row["first_day"])
    asked, earliest, latest = (each.isoformat()[: 10 if period == "day" else 7] for each in (day, first, about.as_of))
    if not earliest <= asked <= latest:
        raise UserError(f"There is no data for {asked}. Name a {period} from {earliest} to {latest}.")
