"""Gathers a facility's fall log: each fall that was charted or logged, and whether it is in both."""

from datetime import date

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.people import JOIN_WHO
from chartsift.report.periods import PERIODS, create_periods
from chartsift.report.quotes import FacilityPages, grouped, with_messages

_DAYS = 90
# `outcome` is that of `event_matches`, and is empty where the incident log does not cover a fall.
_FALLS = f"""with drugs as (
        select episode_id, list((ingredient, days_after) order by days_after, ingredient) as drugs
        from drug_events group by all
    ),
    falls as (
        select facility, patient_id, occurred_on, started_at as written_at, place, drugs, outcome, logged_on,
            [witnessed, injury, head_strike] as details, list_concat(entity_ids, detail_entity_ids) as mark_ids
        from episodes left join drugs using (episode_id)
        left join (select episode_id, outcome, logged_on from event_matches) using (episode_id)
        where item = 'fall'
        union all by name
        select facility, patient_id, logged_on as occurred_on, outcome, logged_on
        from event_matches where event = 'fall' and outcome = 'missed'
    )
    select falls.*, 'fall' as event, who, coalesce(days.unit, who.unit) as unit
    from falls {PERIODS} {JOIN_WHO}
    left join resident_days as days
        on days.facility = falls.facility and days.patient_id = falls.patient_id and day = occurred_on
    where occurred_on between starts and ends
    order by occurred_on desc, written_at desc, who.id"""
_LOGGED = "select distinct facility from known_events where event = 'fall'"


def fall_logs(db: duckdb.DuckDBPyConnection, about: DataSummary, month: date | None = None) -> FacilityPages:
    """Return each facility's values for the fall log's template, for a month or for its last 90 days."""
    periods, logged = create_periods(db, month, _DAYS), {name for (name,) in db.execute(_LOGGED).fetchall()}
    falls = grouped(with_messages(db, _FALLS, most=3, earliest=True))
    return {name: periods[name] | {"falls": falls[name], "has_log": name in logged} for name in about.facilities}
