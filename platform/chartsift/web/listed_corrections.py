"""Lists the corrections that a page shows: those in the tables, and those that are on their way there."""

from contextlib import suppress

import duckdb

from chartsift.core.errors import UserError
from chartsift.project import Project
from chartsift.report.quotes import QueryRow
from chartsift.store.warehouse import records
from chartsift.surveillance.corrections import FILE, correction_id, correction_sheet

_NOTES = "select note_id, facility, patient_id from attributions where note_id in (select unnest(?::text[]))"


def listed_corrections(db: duckdb.DuckDBPyConnection, project: Project, is_updating: bool) -> list[QueryRow]:
    """Return rows like those of `fact_corrections`, as the site's file has them now, for the notes that `db` shows."""
    applied = records(db, "from fact_corrections order by row_number")
    if not (file := project.root / FILE).exists():
        return applied
    with suppress(UserError):  # every page says that the file cannot be read
        rows, by_id = correction_sheet(project.root).rows(), {row["correction_id"]: row for row in applied}
        ids = list(map(correction_id, rows))
        is_ahead = is_updating or file.stat().st_mtime > project.warehouse.stat().st_mtime
        new = [row.get("note_id") for row, key in zip(rows, ids, strict=True) if is_ahead and key not in by_id]
        notes = {note["note_id"]: note for note in records(db, _NOTES, new)} if new else {}
        listed = []
        for row, key in zip(rows, ids, strict=True):
            typed = {column: row.get(column) for column in ("correction", "about", "value", "comment")}
            typed |= {"decided_by": row.get("who"), "decided_at": row.get("when"), "fault": None}
            if found := by_id.get(key) or notes.get(row.get("note_id")):
                listed.append(typed | found | {"is_pending": key not in by_id})
        return listed
    return applied
