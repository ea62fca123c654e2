"""Runs the handler of each request. A handler reaches the data only through its `Visit`, as far as its token allows."""

import logging
from collections.abc import Awaitable, Callable, Collection
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo

import duckdb
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from chartsift.core.errors import UserError, describe
from chartsift.graph import site_state
from chartsift.ingest.people import facility_key
from chartsift.project import Project
from chartsift.report.data_summary import SiteState
from chartsift.report.events import check_is_current
from chartsift.report.rendering import environment
from chartsift.store.facility_view import show_only
from chartsift.store.warehouse import open_warehouse, prefer_built_in
from chartsift.web.listed_corrections import listed_corrections
from chartsift.web.tokens import Access, Rights

B = TypeVar("B", bound=BaseModel)
log = logging.getLogger(__name__)
_SHOWN_NAME = "chartsift-shown-name"  # the header in which a page says whose name it shows
_templates = environment(Path(__file__).parent / "templates")


class Refusal(UserError):
    """Raised to turn a request down, in words that are about that request alone and so safe for any visitor."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def not_found() -> Refusal:
    """Return the one answer for what does not exist and for what is another facility's."""
    return Refusal("There is no such page, or your link is not for its facility.", 404)


class Publisher(Protocol):
    """Brings the tables and reports up to date with the site's corrections."""

    @property
    def is_busy(self) -> bool:
        """Say whether a correction has yet to reach the warehouse."""

    def request(self) -> None: ...


class Live(NamedTuple):
    """What the templates know of a page that is served."""

    base: str
    access: Access
    path: str
    today: date
    version: str
    is_updating: bool


class Visit:
    """One signed-in request, with the project that it is about."""

    def __init__(self, root: Path, base: str, publisher: Publisher, request: Request, body: bytes) -> None:
        self.project, self.base, self.publisher = Project(root), base, publisher
        self.request, self._body = request, body
        self.access: Access = request.user
        self.who, self.is_limited = self.access.who, bool(self.access.facilities)
        # Taken before any data is read, so that a page never claims to be newer than it is.
        self.is_updating, warehouse = publisher.is_busy, self.project.warehouse
        self.version = str(warehouse.stat().st_mtime_ns) if warehouse.exists() else ""

    def warehouse(self) -> duckdb.DuckDBPyConnection:
        """Open the warehouse, as if it held only the facilities that the visitor's token is for."""
        if not self.project.warehouse.exists():
            raise Refusal("There are no reports yet. They appear once the first notes have been read.", 200)
        db = open_warehouse(self.project.warehouse)
        prefer_built_in(db)
        check_is_current(db)
        if self.is_limited:
            wanted = set(map(facility_key, self.access.facilities))
            if not (own := [name for name in facilities_in(db) if facility_key(name) in wanted]):
                db.close()
                raise Refusal("No notes are under your link's facility. If it has a new name, ask for a new link.", 404)
            show_only(db, own, is_confidential=True)
        return db

    def narrow(self, db: duckdb.DuckDBPyConnection, facility: str) -> None:
        """Make an open warehouse show one facility alone, for a page that is about it."""
        show_only(db, [facility], is_confidential=self.is_limited)

    def visible_notes(self, ids: Collection[str]) -> set[str]:
        """Return those of some notes that the visitor may see, for data that comes from outside the warehouse."""
        if not self.is_limited:
            return set(ids)
        with self.warehouse() as db:
            found = db.execute("select note_id from notes where note_id in (select unnest(?::text[]))", [list(ids)])
            return {note_id for (note_id,) in found.fetchall()}

    def site(self, db: duckdb.DuckDBPyConnection) -> SiteState:
        """Return what the pages show beside the warehouse. A failure's own message may tell of any facility."""
        site = site_state(self.project)
        failures = dict.fromkeys(site.failures, "") if self.is_limited else site.failures
        listed = listed_corrections(db, self.project, self.is_updating)
        return site._replace(failures=failures, corrections=[row for row in listed if not row["fault"]])

    def sent(self, shape: type[B]) -> B:
        """Return the request's JSON body, checked against `shape`."""
        try:
            return shape.model_validate_json(self._body)
        except ValidationError:  # it would quote what was sent
            raise Refusal("The request was not understood. Reload the page.") from None

    def log(self, **ids: object) -> None:
        """Add ids to this request's line in the access log."""
        self.request.scope["logged"].update(ids)

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        zone = values["about"].site.time_zone if "about" in values else None
        today = datetime.now(ZoneInfo(zone) if zone else None).date()
        path = self.request.scope["path"].removeprefix(self.base)
        live = Live(self.base, self.access, path, today, self.version, self.is_updating)
        page = _templates.get_template(template).render(live=live, root=f"{self.base}/reports/", **values)
        return HTMLResponse(page, status)


def facilities_in(db: duckdb.DuckDBPyConnection) -> list[str]:
    return [name for (name,) in db.execute("select facility from facilities order by facility").fetchall()]


Handler = Callable[[Visit], Response]


def endpoint(
    root: Path, base: str, publisher: Publisher, handler: Handler, needs: Rights
) -> Callable[[Request], Awaitable[Response]]:
    """Wrap a handler to run off the event loop. A failure is reported in words that quote no note."""

    def handle(request: Request, body: bytes) -> Response:
        visit = Visit(root, base, publisher, request, body)
        try:
            _check(visit, needs)
            return handler(visit)
        except Refusal as error:
            message, status = str(error), error.status
        except Exception as error:
            message, status = describe(error), 400 if isinstance(error, UserError) else 500
            if status == 500 or visit.is_limited:
                log.error(message)
            if visit.is_limited:  # it may name a file, a note or a resident of another facility
                message = "One of the project's files needs mending. Please tell whoever runs chartsift."
        if request.method == "GET":
            return visit.page("problem.html", status, message=message)
        return JSONResponse({"error": message}, max(status, 400))

    async def respond(request: Request) -> Response:
        return await run_in_threadpool(handle, request, await request.body())

    return respond


def _check(visit: Visit, needs: Rights) -> None:
    """Refuse a request that the token does not allow, or that comes from a page which shows another's name."""
    if unquote(visit.request.headers.get(_SHOWN_NAME, "")) not in ("", visit.who):
        raise Refusal(
            f"Nothing was saved, since this browser is now signed in as {visit.who}. Open your own link.", 409
        )
    if not visit.access.allows(needs):
        raise Refusal("Your link does not allow this. Ask whoever runs chartsift for one that does.", 403)
