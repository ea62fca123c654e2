"""Saves and takes back people's corrections of facts, and serves the page that lists them."""

from functools import partial
from typing import Any

import duckdb
import polars as pl
from pydantic import BaseModel
from starlette.responses import JSONResponse, Response

from chartsift.core.grouping import group_by
from chartsift.ingest.people import KnownPeople
from chartsift.labels.rows import SheetRow
from chartsift.pipeline.sources import VOCABULARY
from chartsift.pipeline.stored import find_notes
from chartsift.pipeline.tables import SITE_READER
from chartsift.report.data_summary import DataSummary
from chartsift.report.people import JOIN_WHO, create_people_table
from chartsift.review.decision_rows import Cells
from chartsift.store.warehouse import records
from chartsift.surveillance.corrections import CorrectionReader, correction_sheet
from chartsift.web.correction_rows import CorrectionForm, form_rows
from chartsift.web.listed_corrections import listed_corrections
from chartsift.web.note_page import note_of
from chartsift.web.report_pages import EVERYONE
from chartsift.web.visit import Refusal, Visit, facilities_in

_MOST_LISTED = 200
_PEOPLE = """select patient_id, facility from residents where facility = $1
    union select patient_id, facility from attributions where facility = $1"""
_NOTES = f"""select note_id, written_at, who, facility from attributions {JOIN_WHO}
    where note_id in (select unnest(?::text[]))"""


class _UndoForm(BaseModel):
    """What the button beside a correction sends."""

    who: str
    when: str


def page(visit: Visit) -> Response:
    """List the newest corrections, with what the reader has learned from them."""
    project = visit.project
    correction_sheet(project.root).restore_lost_rows()
    with visit.warehouse() as db:
        about = DataSummary(db, visit.site(db))
        create_people_table(db, EVERYONE)
        rows = listed_corrections(db, project, visit.is_updating)
        steps = group_by(
            [row for row in rows if not row["fault"]], lambda row: (row["decided_by"], row["decided_at"] or id(row))
        )
        newest = [own[0] | {"step": step} for step, own in reversed(steps.items())][:_MOST_LISTED]
        notes = {note["note_id"]: note for note in records(db, _NOTES, [row["note_id"] for row in newest])}
        reader = not visit.is_limited and project.store.find(SITE_READER.of(about.settings.task))  # it pools facilities
        faults = [row["fault"] for row in rows if row["fault"]]
        listed: dict[str, Any] = {"newest": newest, "total": len(steps), "notes": notes, "faults": faults}
        return visit.page("corrections.html", about=about, learned=reader and reader.facts, **listed)


def add(visit: Visit) -> Response:
    """Save the correction that a form on a note's page describes."""
    sent = visit.sent(CorrectionForm)
    with visit.warehouse() as db:
        rows = form_rows(db, note_of(db, sent.note)["note_id"], sent, facilities_in(db) if visit.is_limited else [])
        return save(visit, db, rows, sent.comment)


def save(visit: Visit, db: duckdb.DuckDBPyConnection, rows: list[Cells], comment: str) -> Response:
    """Check rows as the pipeline will read them, sign them as one step, and ask for the tables to follow."""
    project = visit.project
    if not rows:
        raise Refusal("There is nothing left to correct here. Reload the page.")
    [note] = records(db, "select facility from attributions where note_id = ?", rows[0]["note_id"])
    people = KnownPeople(
        pl.DataFrame(records(db, _PEOPLE, note["facility"]), dict.fromkeys(["patient_id", "facility"], pl.String))
    )
    reader = CorrectionReader(partial(find_notes, project), people, VOCABULARY.read(project, ""), project.config.notes)
    typed = [SheetRow("", number, row) for number, row in enumerate(rows)]
    for correction in reader.read(typed):
        if correction.fault:
            cause = correction.fault.removeprefix(f"{typed[correction.row_number].location}: ")
            raise Refusal(f"Nothing was saved: {cause.replace('`', '')}")
    correction_sheet(project.root).add_step(visit.who, [row | {"comment": " ".join(comment.split())} for row in rows])
    visit.log(correction=rows[0]["correction"], decided=sorted({row["note_id"] for row in rows}))
    visit.publisher.request()
    return JSONResponse({"said": "Your correction is saved."})


def undo(visit: Visit) -> Response:
    """Take back one correction. Only a full token may take back another person's."""
    sent, sheet = visit.sent(_UndoForm), correction_sheet(visit.project.root)
    notes = {
        row.get("note_id") or "" for row in sheet.rows() if (row.get("who"), row.get("when")) == (sent.who, sent.when)
    }
    if not visit.access.may_undo(sent.who) or visit.visible_notes(notes) != notes:
        raise Refusal("Only the person who made a correction, or someone with a full token, can undo it.", 403)
    sheet.take_back(sent.who, sent.when)
    visit.log(correction="undo", decided=sorted(notes))
    visit.publisher.request()
    return JSONResponse({"said": "The correction is taken back."})
