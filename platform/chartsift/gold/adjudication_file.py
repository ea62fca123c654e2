"""The file of decisions: read in the order they were made, and appended to by several people at once."""

import csv
import io
import stat
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from chartsift.errors import UserError
from chartsift.gold.decisions import COLUMNS, action_of
from chartsift.gold.rows import Row, read_rows
from chartsift.store.files import write_text


def read_adjudications(path: Path) -> list[Row]:
    """Earliest first. A row with no `when` is later than every row above it."""
    timed, latest = [], datetime.min.replace(tzinfo=UTC)
    for row in _rows(path):
        action_of(row)
        if not row.get("note_id"):
            raise UserError(f"{row.place}: nothing says which note this is. Give its `note_id`.")
        when = _when(row) or latest
        latest = max(latest, when)
        timed.append((when, row))
    return [row for _, row in sorted(timed, key=lambda pair: pair[0])]


def append_adjudications(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Each row maps column names to values. Columns that people added to the file stay."""
    with adjudication_lock(path):
        table = [*(row.cells for row in _rows(path)), *rows]
        out = io.StringIO()
        writer = csv.DictWriter(out, list(dict.fromkeys([*COLUMNS, *(column for row in table for column in row)])))
        writer.writeheader()
        writer.writerows({column: _inert(value) for column, value in row.items()} for row in table)
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        write_text(path, "\ufeff" + out.getvalue())  # the mark tells Excel that this is UTF-8
        if mode is not None:
            path.chmod(mode)  # reviewers with accounts of their own keep their access


def adjudication_lock(path: Path) -> FileLock:
    """Its holder may take it again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.absolute().with_name(f".{path.name}.lock"), is_singleton=True)


def _rows(path: Path) -> list[Row]:
    return read_rows(path, f"{path.parent.name}/{path.name}", ["note_id"], COLUMNS) if path.exists() else []


def _when(row: Row) -> datetime | None:
    if not (given := row.get("when")):
        return None
    try:
        when = datetime.fromisoformat(given)
    except ValueError:
        raise UserError(f"{row.place}: `when` is not an ISO date. Write it as 2026-03-14T09:30, or clear it.") from None
    return when if when.tzinfo else when.replace(tzinfo=UTC)


def _inert(value: object) -> str:
    """A space in front keeps a spreadsheet from running a quote as a formula. Reading drops it."""
    cell = "" if value is None else str(value)
    return " " + cell if cell.startswith(("=", "+", "-", "@")) else cell
