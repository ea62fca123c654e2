"""Gathers a facility's monthly quality figures: counts and rates by month and by unit, and the rows behind them."""

from datetime import date, timedelta
from pathlib import Path

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.events import COUNTED_EVENTS
from chartsift.report.fall_log import fall_logs
from chartsift.report.people import JOIN_WHO
from chartsift.report.periods import PERIODS
from chartsift.report.psychotropics import psychotropic_reviews
from chartsift.report.quotes import FacilityPages, grouped, with_messages
from chartsift.report.rendering import workbook_name
from chartsift.store.warehouse import records

_MONTHS_SHOWN = 12
_MONTHS = (
    "select facility, month, status, days_with_data, residents, resident_days from four_ms_months order by month desc"
)
# What is counted, on the day that it happened. Where there is a roster, only the days of a stay on it count.
_COUNTED = f"""create or replace temp table report_measured as
    with things as (
        select facility, patient_id, item as measure, occurred_on as day from episodes where item in {COUNTED_EVENTS}
        union all
        select facility, patient_id, 'decline_alert', raised_at::date from decline_alerts
        union all
        select facility, patient_id, 'psychotropic_' || if(action = 'started', 'start', 'prn_dose'), occurred_on
        from psychotropic_actions where action in ('started', 'prn dose')
    )
    select facility, measure, strftime(day, '%Y-%m') as month, coalesce(days.unit, who.unit) as unit
    from things join facilities using (facility) {JOIN_WHO}
    left join resident_days as days using (facility, patient_id, day)
    where on_roster or not has_roster"""
_BY_MONTH = "select facility, measure, month, count(*) as n from report_measured group by all"
_BY_UNIT = "select facility, measure, unit, count(*) as n from report_measured where month = $1 group by all"
_UNIT_DAYS = f"""select facility, coalesce(days.unit, who.unit) as unit, count(*) filter (observed) as resident_days
    from resident_days as days {JOIN_WHO} where on_roster and strftime(day, '%Y-%m') = $1 group by all order by all"""
_EVENTS = f"""select facility, who, item as event, occurred_on, entity_ids as mark_ids
    from episodes {PERIODS} {JOIN_WHO}
    where item in {COUNTED_EVENTS} and item != 'fall' and occurred_on between starts and ends
    order by occurred_on, who.id, item"""
_ALERTS = f"""select facility, who, alert_id, alert_raised_at as raised_at, list(entity_id) as mark_ids,
        list_sort(list(distinct item)) as problems
    from new_problems {PERIODS} {JOIN_WHO} where alert_raised_at::date between starts and ends
    group by facility, who, alert_id, raised_at order by raised_at, who.id"""
_FOUR_MS = f"""select facility, who, missing from resident_months {JOIN_WHO} where month = $1
    order by who.unit, who.name, who.id"""


def reported_month(about: DataSummary) -> date | None:
    """Return the first day of the last month that the data runs to the end of, or else of its only month."""
    if not about.as_of:
        return None
    finished = (about.as_of + timedelta(1)).replace(day=1) - timedelta(1)
    first: date = min((row["first_day"] for row in about.facilities.values() if row["first_day"]), default=finished)
    return max(finished, first).replace(day=1)


def quality_figures(db: duckdb.DuckDBPyConnection, about: DataSummary, month: date | None = None) -> FacilityPages:
    """Return each facility's counts for a month and the eleven before it, and for that month's units."""
    month = month or reported_month(about)
    name = month and f"{month:%Y-%m}"
    db.execute(_COUNTED)
    months, counts = grouped(records(db, _MONTHS)), grouped(records(db, _BY_MONTH))
    by_unit, unit_days = (grouped(records(db, query, name)) for query in (_BY_UNIT, _UNIT_DAYS))
    events = [event for (event,) in db.execute(f"from {COUNTED_EVENTS} order by event != 'fall', event").fetchall()]
    return {
        facility: {
            "month": month,
            "workbook": month and Path(workbook_name(facility, month)).name,
            "months": [row for row in months[facility] if name and row["month"] <= name][:_MONTHS_SHOWN][::-1],
            "measures": [*events, "decline_alert", "psychotropic_start", "psychotropic_prn_dose"],
            "counts": {(row["measure"], row["month"]): row["n"] for row in counts[facility]},
            "units": dict.fromkeys(sorted({row["unit"] for row in by_unit[facility]}, key=str))
            | {row["unit"]: row["resident_days"] for row in unit_days[facility]},
            "unit_counts": {(row["measure"], row["unit"]): row["n"] for row in by_unit[facility]},
        }
        for facility in about.facilities
    }


def quality_evidence(db: duckdb.DuckDBPyConnection, about: DataSummary, month: date) -> FacilityPages:
    """Return each facility's figures for a month, with the falls, events, drugs and alerts behind them."""
    pages = [gather(db, about, month) for gather in (quality_figures, fall_logs, psychotropic_reviews)]
    lists = {
        "events": grouped(with_messages(db, _EVENTS, most=2, earliest=True)),
        "alerts": grouped(with_messages(db, _ALERTS, most=6, earliest=True, keeps_events=True)),
        "four_ms": grouped(records(db, _FOUR_MS, f"{month:%Y-%m}")),
    }
    return {
        name: pages[0][name] | pages[1][name] | pages[2][name] | {key: rows[name] for key, rows in lists.items()}
        for name in about.facilities
    }
