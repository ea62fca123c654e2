"""The file of decisions: read in the order they were made, and appended to by several people at once."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from chartsift.errors import UserError
from chartsift.gold.decisions import COLUMNS, action_of
from chartsift.gold.rows import Row
from chartsift.gold.shared_sheet import SharedSheet


def adjudication_sheet(path: Path) -> SharedSheet:
    return SharedSheet(path, f"{path.parent.name}/{path.name}", COLUMNS)


def read_adjudications(path: Path) -> list[Row]:
    """Earliest first. A row with no `when` is later than every row above it."""
    timed, latest = [], datetime.min.replace(tzinfo=UTC)
    for row in adjudication_sheet(path).rows():
        action_of(row)
        if not row.get("note_id"):
            raise UserError(f"{row.place}: nothing says which note this is. Give its `note_id`.")
        when = _when(row) or latest
        latest = max(latest, when)
        timed.append((when, row))
    return [row for _, row in sorted(timed, key=lambda pair: pair[0])]


def append_adjudications(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Each row maps column names to values."""
    adjudication_sheet(path).append(rows)


def _when(row: Row) -> datetime | None:
    if not (given := row.get("when")):
        return None
    try:
        when = datetime.fromisoformat(given)
    except ValueError:
        raise UserError(f"{row.place}: `when` is not an ISO date. Write it as 2026-03-14T09:30, or clear it.") from None
    return when if when.tzinfo else when.replace(tzinfo=UTC)
