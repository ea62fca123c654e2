"""Routes requests to chartsift's own pages and to Dagster's UI, and says which rights each route needs."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from chartsift.project import Project
from chartsift.web import alerts_page, corrections_page, note_page, report_pages
from chartsift.web.access_log import AccessLog
from chartsift.web.guard import Guard
from chartsift.web.review_page import ReviewPage
from chartsift.web.search_page import SearchPage
from chartsift.web.tokens import Rights, Tokens
from chartsift.web.visit import Handler, Publisher, Visit, endpoint, not_found


def guarded_app(project: Project, base: str, owner: str, dagster: ASGIApp, publisher: Publisher) -> Guard:
    """Build the web app. `dagster` serves every path under `base` that is not chartsift's own."""
    app, log = Starlette(routes=routes(project, base, dagster, publisher)), AccessLog(project.state / "access.log")
    return Guard(app, base, Tokens(project), log, owner, project.config.ui)


def routes(project: Project, base: str, dagster: ASGIApp, publisher: Publisher) -> list[BaseRoute]:
    def route(path: str, handler: Handler, method: str = "GET", needs: Rights = Rights.READ) -> Route:
        return Route(base + path, endpoint(project.root, base, publisher, handler, needs), methods=[method])

    def change(path: str, handler: Handler) -> Route:
        return route(path, handler, "POST", Rights.CORRECT)

    review, search, refused = ReviewPage(), SearchPage(), route("/", _nothing, needs=Rights.FULL).app

    async def for_full_tokens(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["user"].allows(Rights.FULL):
            await dagster(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refused(scope, receive, send)

    return [
        route("/", report_pages.home),
        route("/status", _status),
        route("/reports", report_pages.to_index),
        route("/reports/index.html", report_pages.index),
        route("/reports/facilities/{name}", report_pages.of_a_facility),
        route("/reports/residents/{name}", report_pages.of_a_resident),
        route("/reports/notes/{key}.html", note_page.page),
        route("/reports/{path:path}", report_pages.other),
        route("/search", search.ask, "POST"),
        route("/search/{key}", search.page),
        route("/alerts", alerts_page.page),
        change("/alerts/add", alerts_page.add),
        change("/alerts/false", alerts_page.mark_false),
        change("/alerts/undo", alerts_page.undo),
        route("/corrections", corrections_page.page),
        change("/corrections/add", corrections_page.add),
        change("/corrections/undo", corrections_page.undo),
        route("/review", review.first_task, needs=Rights.CORRECT),
        route("/review/{task}", review.page, needs=Rights.CORRECT),
        change("/review/{task}/step", review.step),
        change("/review/{task}/progress", review.progress),
        change("/review/{task}/build", review.build),
        Mount(f"{base}/chartsift", StaticFiles(directory=Path(__file__).parent / "static")),
        Mount("", for_full_tokens),
    ]


def _status(visit: Visit) -> Response:
    """Tell an open page whether there are newer tables, and whether a correction is still on its way to them."""
    return JSONResponse({"version": visit.version, "updating": visit.is_updating})


def _nothing(_: Visit) -> Response:
    raise not_found()
