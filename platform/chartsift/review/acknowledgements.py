"""Records who has seen which alert, in the project's acknowledgements.csv, and finds each one's alert again."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from chartsift.core.errors import UserError
from chartsift.core.grouping import group_by
from chartsift.core.hashing import digest
from chartsift.labels.shared_sheet import SharedSheet

FILE = "acknowledgements.csv"
# An alert has `alert_id`, `facility`, `patient_id`, `event` (none for a decline), `first_at` and `last_at`.
Alert = Mapping[str, Any]


class Acknowledgement(NamedTuple):
    """One person's statement that they have seen an alert."""

    alert_id: str
    who: str
    when: str  # ISO 8601 from the page; as typed in a row that a person wrote
    comment: str
    # A hash of the resident and the kind of alert, and when its last message was written. An alert's id moves with
    # its first day, and these do not.
    covers: str = ""

    @property
    def through(self) -> datetime:
        """Return the time of the last message that was seen. A row that does not say covers all before its `when`."""
        for written in (self.covers.partition("/")[2], self.when):
            with suppress(ValueError):
                return datetime.fromisoformat(written).replace(tzinfo=None)
        return datetime.max


def acknowledgement_sheet(root: Path) -> SharedSheet:
    return SharedSheet(root / FILE, FILE, Acknowledgement._fields)


def read_acknowledgements(root: Path) -> list[Acknowledgement]:
    """Return the file's rows, in order."""
    rows = acknowledgement_sheet(root).rows()
    if nameless := [row for row in rows if not row.get("alert_id")]:
        raise UserError(f"{nameless[0].location}: nothing says which alert this is. Give its `alert_id`.")
    return [Acknowledgement(*(row.get(column) or "" for column in Acknowledgement._fields)) for row in rows]


def acknowledge(root: Path, alert: Alert, through: datetime, who: str, comment: str = "") -> None:
    """Add a row saying that `who` has seen an alert, with its messages up to `through`."""
    covers = f"{_subject(alert)}/{min(through, alert['last_at']).isoformat()}"
    row = {"alert_id": alert["alert_id"], "comment": " ".join(comment.split()), "covers": covers}
    acknowledgement_sheet(root).add_step(who, [row])


def by_alert(
    acknowledgements: Sequence[Acknowledgement], alerts: Iterable[Alert], window_days: int
) -> dict[str, list[Acknowledgement]]:
    """Return the acknowledgements of each alert that has any, under the id that the alert has now."""
    by_id = group_by(acknowledgements, lambda one: one.alert_id)
    by_subject = group_by(acknowledgements, lambda one: one.covers.partition("/")[0])
    found: dict[str, list[Acknowledgement]] = {}
    for alert in alerts:
        # A late entry can take the place of a decline's last problem.
        until = alert["last_at"] + timedelta(0 if alert["event"] else window_days)
        alike = [one for one in by_subject[_subject(alert)] if alert["first_at"] <= one.through <= until]
        if own := {*by_id[alert["alert_id"]], *alike, *found.get(alert["alert_id"], [])}:
            found[alert["alert_id"]] = sorted(own, key=acknowledgements.index)
    return found


def _subject(alert: Alert) -> str:
    return "r" + digest(alert["facility"], alert["patient_id"], alert["event"])[:12]
