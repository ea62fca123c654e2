"""Serves the reports from the warehouse as it is now, under the paths that their static copies have."""

import re
from datetime import date

import duckdb
from starlette.responses import FileResponse, RedirectResponse, Response

from chartsift.pipeline.tables import ERRORS
from chartsift.report.data_summary import DataSummary
from chartsift.report.evaluation_page import evaluation_page
from chartsift.report.months import month_pages
from chartsift.report.pages import FACILITY_PAGES, index_page, prepare
from chartsift.report.people import TIMELINE_PAGE
from chartsift.report.quality import quality_evidence
from chartsift.report.quality_workbook import quality_workbook
from chartsift.report.quotes import QueryRow
from chartsift.report.rendering import facility_page
from chartsift.report.steps import errors_in
from chartsift.report.task_pages import changes, findings
from chartsift.report.timelines import timelines
from chartsift.store.warehouse import records
from chartsift.web.visit import Refusal, Visit, facilities_in, not_found

EVERYONE = 2**31  # a served page can link to any number of timelines
_FACILITY_PAGE = re.compile(r"(?P<kind>[a-z]+)(-(?P<period>\d{4}-\d\d(-\d\d)?))?\.(?P<format>html|xlsx)")
_TASK_PAGE = re.compile(r"(?P<task>\w+)-(?P<kind>findings|changes|evaluation)\.html")
_WHOSE_TIMELINE = f"""select facility
    from (select facility, patient_id from attributions union select facility, patient_id from residents)
    where {TIMELINE_PAGE} = ?"""
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# A stored page's own script may run, but can ask this server for nothing.
_STORED_POLICY = "default-src 'self' 'unsafe-inline' data:; connect-src 'none'; form-action 'none'; base-uri 'none'"


def home(visit: Visit) -> Response:
    """Lead to today at the visitor's facility or, if they have several, to the list of them."""
    with visit.warehouse() as db:
        names, task = facilities_in(db), visit.project.config.surveillance.task
        is_watched = records(db, "from tasks where task = ? and model_version is not null", task)
    page = facility_page(names[0], "today") if is_watched and len(names) == 1 else "index.html"
    return RedirectResponse(f"{visit.base}/reports/{page}")


def to_index(visit: Visit) -> Response:
    return RedirectResponse(f"{visit.base}/reports/index.html")


def index(visit: Visit) -> Response:
    with visit.warehouse() as db:
        about = prepare(db, visit.site(db), EVERYONE)
        return visit.page("index.html", about=about, **index_page(db, about))


def of_a_facility(visit: Visit) -> Response:
    """Show one of a facility's pages, or hand over its workbook. The name or the query may give an earlier period."""
    path, asked = f"facilities/{visit.request.path_params['name']}", visit.request.query_params
    with visit.warehouse() as db:
        stems = {name: facility_page(name, "").removesuffix(".html") for name in facilities_in(db)}
        name = next((name for name, stem in stems.items() if path.startswith(stem)), None)
        if name is None or not (found := _FACILITY_PAGE.fullmatch(path.removeprefix(stems[name]))):
            return stored_file(visit, path)
        visit.narrow(db, name)
        about, kind = prepare(db, visit.site(db), EVERYONE), found["kind"]
        page = FACILITY_PAGES.get(kind)
        day = _day(found["period"] or asked.get((page and page.period) or ""))
        day = day.replace(day=1) if day and page and page.period == "month" else day
        if kind != "residents" and not about.has_four_ms:
            raise not_found()
        if found["format"] == "xlsx" and kind == "quality" and day:
            workbook = quality_workbook(about, name, quality_evidence(db, about, day)[name])
            return Response(workbook, media_type=_WORKBOOK, headers={"Content-Disposition": "attachment"})
        if kind == "month" and day and (values := next(month_pages(db, about, f"{day:%Y-%m}"), None)):
            return visit.page("month.html", about=about, **values)
        if not page or found["format"] != "html":
            raise not_found()
        values = page.gather(db, about, day)[name]
        return visit.page(f"{kind}.html", about=about, facility=about.facilities[name], **values)


def of_a_resident(visit: Visit) -> Response:
    path = f"residents/{visit.request.path_params['name']}"
    with visit.warehouse() as db:
        if not (found := records(db, _WHOSE_TIMELINE, path)):
            raise not_found()
        visit.narrow(db, found[0]["facility"])
        about = prepare(db, visit.site(db), EVERYONE)
        for person in records(db, "select number, patient_id from report_people where page = ?", path):
            visit.log(patient_id=person["patient_id"])
            return visit.page("timeline.html", about=about, **next(timelines(db, about, person["number"])))
    raise not_found()


def other(visit: Visit) -> Response:
    """Show one of a task's pages, or else a file from reports/."""
    if not (path := visit.request.path_params["path"]):
        return to_index(visit)
    if (found := _TASK_PAGE.fullmatch(path)) and visit.project.warehouse.exists():
        with visit.warehouse() as db:
            about = prepare(db, visit.site(db), EVERYONE)
            for task in (task for task in about.tasks if task["task"] == found["task"]):
                return _task_page(visit, db, about, task, found["kind"])
    return stored_file(visit, path)


def stored_file(visit: Visit, path: str) -> Response:
    """Hand over a file from reports/. Nothing says whose it is, so that takes a token for every facility."""
    folder = visit.project.reports.resolve()
    file = (folder / path.replace("\0", "")).resolve()
    file = file / "index.html" if file.is_dir() else file
    if visit.is_limited or not file.resolve().is_relative_to(folder) or not file.is_file():
        raise not_found()
    return FileResponse(file, headers={"Content-Security-Policy": _STORED_POLICY})


def _task_page(visit: Visit, db: duckdb.DuckDBPyConnection, about: DataSummary, task: QueryRow, kind: str) -> Response:
    name = task["task"]
    if kind == "findings":
        found, read = findings(db)
        return visit.page("findings.html", about=about, task=task, found=found[name], read=read[name])
    if kind == "changes":
        return visit.page("changes.html", about=about, task=task, kinds=changes(db, task))
    # The mistakes quote test notes, which may be any facility's.
    errors = [] if visit.is_limited else errors_in(visit.project.store.find(ERRORS.of(name, task["model_version"])))
    return visit.page("evaluation.html", about=about, **evaluation_page(db, task, errors))


def _day(written: str | None) -> date | None:
    """Read a day, or a month as its first day."""
    try:
        day = date.fromisoformat(f"{written}-01"[:10]) if written else None
    except ValueError:
        day = date.min
    if day and not 1900 <= day.year <= 2200:
        raise Refusal("That is not a day or a month. Write one as 2026-03-14 or 2026-03.")
    return day
