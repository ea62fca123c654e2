"""Finds the user's own files that still hold forgotten text. None of them is changed."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import duckdb
import polars as pl

from chartsift.core.errors import UserError
from chartsift.core.files import input_files
from chartsift.core.hashing import text_hash
from chartsift.forget import IsForgotten
from chartsift.forget.erase import decision_sheets
from chartsift.ingest.columns import candidates, typed_value
from chartsift.ingest.files import file_type
from chartsift.ingest.tables import TABLE_TYPES, read_table
from chartsift.labels.label_names import label_names_of
from chartsift.labels.read import label_entries
from chartsift.project import Project
from chartsift.review.acknowledgements import FILE, acknowledgement_sheet
from chartsift.store.warehouse import open_warehouse, prefer_built_in

Alerts = list[tuple[str, str, str, str]]  # each alert's id, with a note behind it, its patient and its facility
FileCheck = tuple[Path, bool | None]  # None where it cannot be told
_OMOP_TERMS, _OMOP_IDS = "note_nlp.csv", "note_ids.csv"


def published_alerts(project: Project) -> Alerts:
    """Read whom each alert is about. Only the warehouse knows, so call this before it is deleted."""
    with suppress(UserError, duckdb.CatalogException), open_warehouse(project.warehouse) as db:
        prefer_built_in(db)
        query = """select alert_id, note_id, patient_id, facility from new_problems where alert_id is not null
            union select coalesce(episode_id, entity_id), note_id, patient_id, facility from urgent_events"""
        return db.execute(query).fetchall()
    return []


def remaining_files(
    project: Project, is_forgotten: IsForgotten, hashes: Collection[str | None], alerts: Alerts
) -> tuple[list[str], list[str]]:
    """Return the files outside notes/ that hold or name what was forgotten, and those that could not be checked."""
    verdicts: list[FileCheck] = [
        *((path, True) for path in _label_files(project, is_forgotten, hashes)),
        *_tables(project, is_forgotten),
        *_comments(project, is_forgotten, alerts),
        *((path, None) for path in input_files(project.reports)),  # our own pages are gone by now
    ]
    for sheet in decision_sheets(project):
        try:
            sheet.journaled()
        except UserError:
            verdicts.append((sheet.journal, None))
    named = [(path.relative_to(project.root).as_posix(), verdict) for path, verdict in verdicts]
    return [name for name, verdict in named if verdict], [name for name, verdict in named if verdict is None]


def _label_files(project: Project, is_forgotten: IsForgotten, hashes: Collection[str | None]) -> Iterator[Path]:
    """Yield the gold files that label a forgotten note or hold its text."""
    for name in project.task_names:
        for path in input_files(project.gold(name)):
            with suppress(UserError):  # that task's own rebuild reports it
                entries = label_entries(path, label_names_of(project.task(name)))
                if any(
                    is_forgotten(e.note_id, e.patient_id, e.facility) or text_hash(e.text or "") in hashes
                    for e in entries
                ):
                    beside = [path.with_suffix(".txt")] if path.suffix == ".ann" else []
                    yield from (file for file in [path, *beside] if file.exists())


def _tables(project: Project, is_forgotten: IsForgotten) -> Iterator[FileCheck]:
    """Check the user's other tables, such as a roster or an export, for the person or a note of theirs."""
    names = candidates(project.config.notes)
    about = [["note_id"], names["patient_id"], names["facility"]]
    ours = (project.notes, project.forgotten, project.root / "review")
    paths = [path for top in project.root.glob("[!.]*") if top not in ours for path in input_files(top)]
    for path in (path for path in paths if file_type(path) in TABLE_TYPES):
        with suppress(UserError):
            rows = read_table(path, [*about[0], *about[1]], other_columns=about[2]).rows
            columns = [next((typed_value(n) for n in own if n in rows.columns), pl.lit(None)) for own in about]
            if path.name in (_OMOP_TERMS, _OMOP_IDS):
                if ids := _omop_ids(path.with_name(_OMOP_IDS)):
                    columns[0] = columns[0].cast(pl.String).replace(ids)
                else:
                    yield path, None
            distinct = rows.select(column.alias(str(n)) for n, column in enumerate(columns)).unique()
            yield path, any(is_forgotten(*row) for row in distinct.iter_rows())


def _omop_ids(path: Path) -> dict[str, str]:
    """Read the table from an OMOP export's note ids to ours."""
    with suppress(UserError, OSError, pl.exceptions.ColumnNotFoundError):
        rows = read_table(path, ["note_id"]).rows.select(typed_value("note_id"), own=typed_value("note_source_value"))
        return dict(rows.drop_nulls().rows())
    return {}


def _comments(project: Project, is_forgotten: IsForgotten, alerts: Alerts) -> Iterator[FileCheck]:
    """Check the comments on alerts. One on an alert that is no longer published could be about anyone."""
    known, theirs = {alert for alert, *_ in alerts}, {alert[0] for alert in alerts if is_forgotten(*alert[1:])}
    sheet = acknowledgement_sheet(project.root)
    for path, read in ((project.root / FILE, sheet.rows), (sheet.journal, sheet.journaled)):
        try:
            commented = {row.get("alert_id") for row in read() if row.get("comment")}
        except UserError:
            commented = {None}
        if path.exists() and (commented & theirs or commented - known):
            yield path, bool(commented & theirs) or None
