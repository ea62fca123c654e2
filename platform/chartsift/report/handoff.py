"""Gathers a facility's 24-hour report: a hand-off sheet for each shift, the latest first, unit by unit."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from itertools import pairwise

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.events import URGENT
from chartsift.report.people import JOIN_WHO
from chartsift.report.quotes import FacilityPages, QueryRow, grouped, with_messages
from chartsift.store.warehouse import records

# $1 is the day, or null for each facility's own last day. Its shifts may begin the day before and end the day after.
_DAYS = "join (select facility, coalesce($1::date, last_day) as day from facilities) using (facility)"
# Each thing that a row of `shift_handoff` says, for a resident's chips: whether it was known, its M, name and action.
HANDED_OVER = """list(distinct (
        not is_new, domain, coalesce(code_status, item),
        if(is_revoked, if(is_wish, 'revoked', 'taken back'), drug_action), drug_class
    ))"""
_ITEMS = f"""select
        facility, shift_start, shift, who, coalesce(arg_max(unit, last_at), any_value(who.unit)) as unit,
        bool_or(in_alert) as in_alert, bool_or(entity_id in (select entity_id from urgent_events)) as is_urgent,
        bool_or(is_new) as any_new, bool_or(is_problem) as any_problem,
        {HANDED_OVER} as items, list_sort(list(entity_id)) as mark_ids
    from (
        select *, unnest(entity_ids) as entity_id, exists (
            from decline_alerts as alerts
            where alerts.facility = items.facility and alerts.patient_id = items.patient_id
                and raised_at <= last_at and last_at::date - last_problem_at::date <= $2
        ) as in_alert
        from (from shift_handoff {_DAYS} where day - shift_start::date between 0 and 1) as items
    )
    join (select entity_id, code_status, is_wish from facts) using (entity_id) {JOIN_WHO}
    group by facility, shift_start, shift, who, if(patient_id is null, note_ids, null)
    order by who is null, is_urgent desc, in_alert desc, any_new desc, any_problem desc, who.room, who.id,
        min(last_at), mark_ids"""
_URGENT = f"""from {URGENT} {_DAYS} {JOIN_WHO} where abs(day - written_at::date) <= 1
    order by written_at desc, who.id, event"""
_NEARBY = f"from report_marks {_DAYS} where task is null and left_out is null and abs(day - written_at::date) <= 1"
_TIMES = f"select distinct facility, written_at, time_is_utc {_NEARBY} and not unread"
_UNREAD = f"""select facility, written_at, time_is_utc, list(mark_id) as mark_ids {_NEARBY} and unread
    group by all order by written_at"""


def handoffs(db: duckdb.DuckDBPyConnection, about: DataSummary, day: date | None = None) -> FacilityPages:
    """Return each facility's values for the hand-off template, for the shifts of `day` or for its last 24 hours."""
    items = grouped(with_messages(db, _ITEMS, day, about.settings.window_days, most=6, keeps_events=True))
    unread = grouped(with_messages(db, _UNREAD, day, most=25))
    urgent = grouped(with_messages(db, _URGENT, day, most=2, earliest=True))
    times = grouped(records(db, _TIMES, day))
    pages = {}
    for name, facility in about.facilities.items():
        shown = day or facility["last_day"]
        periods = (
            _periods(shown, about.settings.shifts, [*times[name], *unread[name]], items[name], not day) if shown else []
        )
        sheets = [_sheet(*period, times[name], items[name], unread[name]) for period in reversed(periods)]
        events = [row for row in urgent[name] if any(s["start"] <= row["written_at"] < s["end"] for s in sheets)]
        pages[name] = {"day": shown, "earlier": day, "sheets": sheets, "urgent": events}
    return pages


def _periods(
    day: date, shifts: Mapping[str, time], notes: list[QueryRow], items: list[QueryRow], is_latest: bool
) -> list[tuple[datetime, datetime, str]]:
    """Return the start, end and name of each shift that overlaps `day` or, if it `is_latest`, of the last 24 hours."""
    midnight, one_day = datetime.combine(day, time()), timedelta(1)
    starts = sorted(
        (midnight + timedelta(days, hours=start.hour, minutes=start.minute), name)
        for days in (-1, 0, 1)
        for name, start in shifts.items()
    )
    periods = [(start, end, name) for (start, name), (end, _) in pairwise(starts) if start < midnight + one_day]
    if is_latest:  # the export was made before any later shift began
        last = max((row["written_at"] for row in notes if not row["time_is_utc"]), default=midnight)
        periods = [period for period in periods if period[0] <= max(last, midnight)][-len(shifts) :]
    else:
        periods = [period for period in periods if period[1] > midnight]
    # An export with dates alone has no shifts, and nor has one whose times are left in UTC.
    if notes and all(row["time_is_utc"] or row["written_at"].time() == time() for row in notes):
        periods = []
    # A UTC day may have begun only an hour ago, so the one before it is shown too, as last night's shift is.
    utc_days = {row["written_at"].date() for row in notes if row["time_is_utc"]} & {day, day - one_day}
    if not periods or day in utc_days or any((r["shift_start"], r["shift"]) == (midnight, "all day") for r in items):
        periods.insert(0, (midnight, midnight + one_day, "all day"))
    if day - one_day in utc_days:
        periods.insert(0, (midnight - one_day, midnight, "all day"))
    return periods


def _sheet(
    start: datetime, end: datetime, name: str, times: list[QueryRow], items: list[QueryRow], unread: list[QueryRow]
) -> QueryRow:
    """Take one shift's part of a facility's notes, items and unread notes."""

    def is_within(row: QueryRow) -> bool:
        return start <= row["written_at"] < end and (name == "all day" or not row["time_is_utc"])

    rows = [row for row in items if (row["shift_start"], row["shift"]) == (start, name)]
    return {
        "shift": name,
        "in_utc": name == "all day" and any(row["time_is_utc"] and is_within(row) for row in [*times, *unread]),
        "start": start,
        "end": end,
        "last_at": max((row["written_at"] for row in times if is_within(row)), default=None),
        "units": sorted(grouped(rows, "unit").items(), key=lambda unit: (unit[0] is None, unit[0] or "")),
        "unread_total": sum(row["total"] for row in unread if is_within(row)),
        "unread": [message for row in unread if is_within(row) for message in row["messages"]],
    }
