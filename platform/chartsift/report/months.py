"""Gathers a page for each month of a briefing's trends: who was counted, and on which words."""

from collections.abc import Iterator
from typing import Any

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.events import COUNTED_EVENTS
from chartsift.report.people import JOIN_WHO
from chartsift.report.quotes import grouped, with_messages
from chartsift.store.warehouse import records

RECENT_MONTHS = """from four_ms_months qualify row_number() over (partition by facility order by month desc) <= 6
    order by facility, month"""
RECENT_RATES = f"""from event_months semi join ({RECENT_MONTHS}) using (facility, month)
    order by event != 'fall', event, month"""
_COUNTED = f"""create or replace temp table report_counted as
    select *, facility || '/' || month as page_id
    from resident_months {JOIN_WHO}
    where coalesce(month = $1, (facility, month) in (select (facility, month) from ({RECENT_MONTHS})))"""
# What `resident_months` counts: a roster's residents count only on the days of their stays.
_EVIDENCE = """with days as (
        select facility, patient_id, day, month, page_id, who
        from (select *, strftime(day, '%Y-%m') as month from resident_days where notes > 0)
        join report_counted using (facility, patient_id, month) join facilities using (facility)
        where on_roster or not has_roster
    )
    select page_id, who, domain as section, max(written_at) as at_time,
        [arg_max(entity_id, (written_at, entity_id))] as mark_ids
    from (select * exclude (month), written_at::date as day from facts where left_out is null)
    join days using (facility, patient_id, day) group by all
    order by who, at_time"""
_EVENTS = f"""select facility || '/' || strftime(occurred_on, '%Y-%m') as page_id, who, item as event, occurred_on,
        started_at as written_at, [witnessed, injury, head_strike] as details, place, [entity_id] as mark_ids
    from episodes join facilities using (facility) {JOIN_WHO}
    where item in {COUNTED_EVENTS} and page_id in (select page_id from report_counted)
        and (not has_roster or (facility, patient_id, occurred_on) in (
            select (facility, patient_id, day) from resident_days where on_roster
        ))
    order by occurred_on, started_at, who.id"""


def month_pages(db: duckdb.DuckDBPyConnection, about: DataSummary, only: str | None = None) -> Iterator[dict[str, Any]]:
    """Yield the values of each facility's page for each month that a briefing's trends show, or for `only` one."""
    db.execute(_COUNTED, [only])
    everyone = records(db, "select page_id, facility, month, who, missing from report_counted order by who")
    evidence = grouped(with_messages(db, _EVIDENCE, most=1), "page_id")
    events = grouped(with_messages(db, _EVENTS, most=1), "page_id")
    kinds = list(grouped(records(db, RECENT_RATES), "event"))
    for page_id, people in grouped(everyone, "page_id").items():
        facility, month = people[0]["facility"], people[0]["month"]
        sections = grouped(evidence[page_id], "section")
        values = {"facility": about.facilities[facility], "month": month, "people": people, "sections": sections}
        yield values | {"kinds": kinds, "events": grouped(events[page_id], "event")}
