"""Serves the alerts page, where people read urgent events and decline alerts, and acknowledge them."""

import duckdb
from pydantic import BaseModel, Field, NaiveDatetime
from starlette.responses import JSONResponse, Response

from chartsift.report.alerts import every_alert, with_evidence
from chartsift.report.events import ALERTS
from chartsift.report.pages import prepare
from chartsift.report.quotes import QueryRow
from chartsift.review.acknowledgements import acknowledge, acknowledgement_sheet
from chartsift.store.warehouse import records
from chartsift.web.correction_rows import false_alert_rows
from chartsift.web.corrections_page import save
from chartsift.web.report_pages import EVERYONE
from chartsift.web.visit import Refusal, Visit, facilities_in, not_found

_PAGE_SIZE = 20


class _AlertForm(BaseModel):
    """What the form on an alert's card sends."""

    alert_id: str
    event: str = ""  # a fall and its head strike share their id
    through: NaiveDatetime  # when the last message that the card showed was written
    comment: str = Field("", max_length=2000)


class _AcknowledgementForm(BaseModel):
    """What the button beside an acknowledgement sends."""

    when: str


def page(visit: Visit) -> Response:
    """Show one page of the alerts that are open, or of those that have been acknowledged."""
    asked = visit.request.query_params
    chosen, seen = asked.get("facility", ""), "seen" in asked
    number = max(int(given), 1) if (given := asked.get("page", "")[:6]).isdecimal() else 1
    with visit.warehouse() as db:
        names = facilities_in(db)
        if chosen and chosen not in names:
            raise not_found()
        if chosen:
            visit.narrow(db, chosen)
        about = prepare(db, visit.site(db), EVERYONE)
        listed = [alert for alert in every_alert(db, about) if alert["is_open"] != seen]
        alerts = with_evidence(db, listed[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE])
        visit.log(alert_ids=[alert["alert_id"] for alert in alerts])
        acknowledgement_sheet(visit.project.root).restore_lost_rows()
        paging = {"number": number, "size": _PAGE_SIZE, "total": len(listed)}
        return visit.page("alerts.html", about=about, alerts=alerts, names=names, chosen=chosen, seen=seen, **paging)


def add(visit: Visit) -> Response:
    """Record that the visitor has seen an alert."""
    sent = visit.sent(_AlertForm)
    with visit.warehouse() as db:
        alert = _alert(db, sent)
    acknowledge(visit.project.root, alert, sent.through, visit.who, sent.comment)
    visit.log(alert_ids=[sent.alert_id])
    return JSONResponse({"said": "The alert is acknowledged."})


def mark_false(visit: Visit) -> Response:
    """Record that an alert should not have been raised."""
    sent = visit.sent(_AlertForm)
    with visit.warehouse() as db:
        return save(visit, db, false_alert_rows(db, _alert(db, sent), sent.through), sent.comment)


def undo(visit: Visit) -> Response:
    """Take back one of the visitor's acknowledgements."""
    acknowledgement_sheet(visit.project.root).take_back(visit.who, visit.sent(_AcknowledgementForm).when)
    return JSONResponse({"said": "Your acknowledgement is taken back."})


def _alert(db: duckdb.DuckDBPyConnection, sent: _AlertForm) -> QueryRow:
    if found := records(db, f"from {ALERTS} where alert_id = ? and coalesce(event, '') = ?", sent.alert_id, sent.event):
        return found[0]
    raise Refusal("That alert has changed, or is no longer raised. Reload the page.")
