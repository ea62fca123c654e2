"""Gathers a page for each resident or patient, with their notes in order of time."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import duckdb

from chartsift.core.grouping import group_by
from chartsift.report.data_summary import DataSummary
from chartsift.report.events import IS_ORDINARY, URGENT
from chartsift.report.people import KNOWN
from chartsift.report.quotes import QueryRow, grouped, with_messages

_MESSAGES, _MONTHS, _BATCH = 200, 12, 125

# What stands above a timeline: the person's events, alerts, high-risk drugs, code status and latest wishes.
_SUMMARY = """create or replace temp table report_summaries as
    select facility, patient_id, 'alerts' as section, alert_id, alert_raised_at as at_time,
        list_sort(list(distinct (domain, item))) as problems, list_sort(list(entity_id)) as mark_ids
    from new_problems where alert_id is not null group by all
    union all by name
    select facility, patient_id, 'drugs' as section, last_at as at_time, ingredient, drug_class, status,
        doses_given, prn_doses_given, entity_ids as mark_ids
    from high_risk_drugs
    union all by name
    select facility, patient_id, 'code status' as section, code_status_at as at_time,
        [code_status_entity_id, code_status_conflict_entity_id] as mark_ids
    from residents where code_status_entity_id is not null
    union all by name
    select facility, patient_id,
        case concept when 'code_status' then 'orders' when 'hospice' then 'hospice' else 'wishes' end as section,
        max(written_at) as at_time,
        [arg_max(entity_id, (written_at, note_id, assertion = 'affirmed', start_char))] as mark_ids
    from facts
    where is_wish and left_out is null and entity_id in (select mark_id from report_marks)
    group by all"""
_EVENT_SUMMARY = f"""create or replace temp table report_events as
    select *, 'urgent' as section from {URGENT}
    union all by name
    select facility, patient_id, item as event, occurred_on, started_at as written_at, 'events' as section,
        [witnessed, injury, head_strike] as details, place, list_concat(entity_ids, detail_entity_ids) as mark_ids
    from episodes
    where (is_event or before_admission) and {IS_ORDINARY}"""
_PEOPLE_IN_BATCH = "(from report_people where number between $1 and $2)"
_SUMMARIES = f"""select number, summaries.* from report_summaries as summaries
    join {_PEOPLE_IN_BATCH} using (facility, patient_id) order by at_time desc, ingredient"""
_EVENTS = f"""select number, events.* from report_events as events
    join {_PEOPLE_IN_BATCH} using (facility, patient_id) order by occurred_on desc nulls last, written_at desc, event"""
_TIMELINES = f"""select number, facility, who, admitted, discharged, status, known, list(mark_id) as mark_ids
    from {_PEOPLE_IN_BATCH}
    left join report_known using (facility, patient_id)
    left join (from report_marks where coalesce(left_out, '') not in ('broadcast', 'automated'))
        using (facility, patient_id)
    group by all"""


def timelines(db: duckdb.DuckDBPyConnection, about: DataSummary, only: int | None = None) -> Iterator[dict[str, Any]]:
    """Yield the values of each timeline, or of `only` the person with that number. Batches keep memory bounded."""
    for table in (_SUMMARY, _EVENT_SUMMARY, f"create or replace temp table report_known as from {KNOWN}"):
        db.execute(table)
    [(people,)] = db.execute("select count(page) from report_people").fetchall()
    batches = [(first, min(first + _BATCH - 1, people)) for first in range(1, people + 1, _BATCH)]
    for batch in [(only, only)] if only else batches:
        events = with_messages(db, _EVENTS, *batch, most=3, earliest=True)
        summaries = grouped([*events, *with_messages(db, _SUMMARIES, *batch, most=20)], "number")
        for person in with_messages(db, _TIMELINES, *batch, most=_MESSAGES):
            summary = grouped(summaries[person["number"]], "section")
            yield {"facility": about.facilities[person["facility"]], "person": person, "summary": summary} | _by_month(
                person
            )


def _by_month(person: QueryRow) -> dict[str, Any]:
    """Group a person's messages by month, and count how many of each month's have each label."""
    months = group_by(person["messages"], lambda m: m["at"].isoformat()[:7] if m["at"] else "undated")
    # A month that is only partly shown would be undercounted.
    whole = [*months][: -1 if person["total"] > len(person["messages"]) else None]
    columns = whole[:_MONTHS][::-1]
    counts = Counter(
        (label, month) for month in columns for message in months[month] for label in {t[0] for t in message["tags"]}
    )
    grid = {label: [counts[label, month] for month in columns] for label, _ in sorted(counts)}
    return {"months": months, "columns": columns, "grid": grid}
