"""Gathers a facility's weekly briefing, with what needs attention first."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.events import COUNTED_EVENTS, IS_ORDINARY, STATUS_CHANGES, URGENT
from chartsift.report.months import RECENT_MONTHS, RECENT_RATES
from chartsift.report.people import JOIN_WHO
from chartsift.report.quotes import FacilityPages, QueryRow, grouped, with_messages
from chartsift.store.warehouse import records

_EARLIER_DAYS, _EARLIER_SHOWN = 90, 5  # for alerts that are no longer recent

# In each query $1 is the week's last day, or null for each facility's own last day.
_WEEKS = "join (select facility, coalesce($1::date, last_day) as ends from facilities) using (facility)"
_THIS_WEEK = "ends - written_at::date between 0 and 6"

# Ranked as in `decline_alerts`, but from only what had been written by the week's end.
_ALERTS = f"""select
        facility, alert_id, who, alert_raised_at as raised_at, max(written_at) as last_at,
        list_sort(list(distinct domain)) as domains, list_sort(list(distinct (domain, item))) as problems,
        ends - raised_at::date < 7 as is_new, ends - last_at::date <= $2 or is_new as is_recent,
        list(entity_id) as mark_ids
    from new_problems {_WEEKS} {JOIN_WHO}
    where alert_raised_at::date <= ends and written_at::date <= ends
    group by facility, alert_id, who, alert_raised_at, ends
    having ends - last_at::date <= greatest($2, {_EARLIER_DAYS})
    -- One more than is shown, so that the page can say that there are more.
    qualify is_recent
        or row_number() over (partition by facility, is_recent order by raised_at desc, who.id) <= {_EARLIER_SHOWN + 1}
    order by is_recent desc, if(is_recent, (len(domains), len(problems)), null) desc, raised_at desc, who.id"""

# An event is shown in the week that it happened and, if that is over, in the week of its first report too.
_EVENTS = f"""with drugs as (
        select episode_id, list((ingredient, days_after) order by days_after, ingredient) as drugs,
            list(drug_entity_id) as drug_ids
        from drug_events group by all
    ),
    shown as (
        from episodes {_WEEKS}
        where item in {COUNTED_EVENTS} and started_at::date <= ends
            and (ends - occurred_on < if(item = 'fall', 14, 7) or ends - started_at::date < 7)
            and {IS_ORDINARY}
    ),
    told as (
        select episode_id, list(entity_id) as told_ids
        from (select episode_id, ends, unnest(list_concat(entity_ids, detail_entity_ids)) as entity_id from shown)
        join facts using (entity_id)
        where written_at::date <= ends group by all
    )
    select facility, who, item as event, occurred_on, started_at as written_at, ends - occurred_on < 7 as this_week,
        -- A fall's details may come from any of its notes, so an earlier week has them only if it has every note.
        if($1::date is null or last_at::date <= ends, [witnessed, injury, head_strike], []) as details,
        place, drugs, list_concat(told_ids, drug_ids) as mark_ids
    from shown join told using (episode_id) left join drugs using (episode_id) {JOIN_WHO}
    order by occurred_on desc, started_at desc, who.id, item"""
# Sections that quote an event's earliest messages, since its first report says most.
_EVENT_SECTIONS = {
    "urgent": f"select * from {URGENT} {_WEEKS} {JOIN_WHO} where {_THIS_WEEK} order by written_at desc, who.id, event",
    "falls": f"from ({_EVENTS}) where event = 'fall'",
    "events": f"from ({_EVENTS}) where event != 'fall'",
}
_SECTIONS = {
    "drugs": f"""with mentioned as (
            select facility, patient_id, ingredient, drug_class, ends, list(entity_id) as entity_ids,
                arg_max((drug_action, written_at::date), (drug_action is not null, written_at, start_char)) as latest,
                count(distinct note_id) filter (drug_action = 'given') as doses
            from facts {_WEEKS}
            where {_THIS_WEEK} and drug_class is not null and left_out is null
                and (assertion = 'affirmed' or (assertion = 'possible' and drug_action = 'requested'))
            group by all
        ),
        dated as (
            select mentioned.*, occurred_on as started_on, ends - started_at::date < 7 as is_new
            from mentioned
            asof left join (select facility, patient_id, item, occurred_on, started_at from episodes) as starts
                on starts.facility = mentioned.facility and starts.patient_id = mentioned.patient_id
                and item = ingredient and started_at < ends + interval 1 day
        )
        select facility, who, bool_or(is_new) is true as started, flatten(list(entity_ids)) as mark_ids,
            list_sort(list((is_new is not true, ingredient, drug_class, started_on, latest, doses))) as drugs
        from dated {JOIN_WHO} group by facility, who order by started desc, who""",
    "problems": f"""select facility, who, list_sort(list(distinct (domain, item))) as problems,
            list(entity_id) as mark_ids
        from new_problems {_WEEKS} {JOIN_WHO}
        where {_THIS_WEEK} and (alert_raised_at::date <= ends) is not true and domain != 'medication'
            and item not in {COUNTED_EVENTS}
        group by all order by len(problems) desc, who""",
}
# Sections that list notes, not residents: those about nobody known, and those that the model did not read.
_NOTE_LISTS = {
    "nobodys": f"""select facility, list(entity_id) as mark_ids from facts {_WEEKS}
        where {_THIS_WEEK} and left_out = 'unattributed'
            and (is_problem or (assertion = 'affirmed' and concept in {COUNTED_EVENTS}))
        group by all""",
    "unread": f"""select facility, list(mark_id) as mark_ids from report_marks {_WEEKS}
        where {_THIS_WEEK} and unread and left_out is null group by all""",
}
# Residents whose status is unclear, and those whose status this week's notes changed.
_CODE_STATUSES = f"""with changed as (
        select facility, patient_id, code_status
        from {STATUS_CHANGES} join facilities using (facility) where last_day - written_at::date < 7
    )
    select facility, who, code_status_at, [code_status_entity_id, code_status_conflict_entity_id] as mark_ids
    from residents {JOIN_WHO}
    where is_present and (who.code_is_unclear or (facility, patient_id, code_status) in (from changed))
    order by who.code_is_unclear desc, code_status_at desc, who.id"""
_UNLOGGED = f"""select facility, who, 'fall' as event, occurred_on, written_at, [entity_id] as mark_ids
    from unlogged_falls {JOIN_WHO} order by occurred_on desc, who.id"""
_DAYS = f"""select facility, list(distinct written_at::date) as days from report_marks {_WEEKS}
    where {_THIS_WEEK} and task is null and not unread and left_out is null group by all"""
_WORKLIST = f"""select facility, who, missing, wishes_recorded_at, notes_unread from four_ms_worklist {JOIN_WHO}
    order by len(missing) desc, who.unit, who.room, who.id"""
_UNWATCHED = f"""select facility, who, status, last_note_day as last_read from residents {JOIN_WHO}
    where is_present and status in ('no data', 'too little baseline') order by status, last_read nulls first, who.id"""


def briefings(db: duckdb.DuckDBPyConnection, about: DataSummary, day: date | None = None) -> FacilityPages:
    """Return each facility's values for the briefing template, for the week that ends on `day` or on its last day.

    An earlier week has no worklist, trends or code status, since the tables hold those only as they stand now.
    """
    sections = {
        name: grouped(with_messages(db, query, day, most=4, keeps_events=True)) for name, query in _SECTIONS.items()
    }
    sections |= {name: grouped(with_messages(db, query, day, most=25)) for name, query in _NOTE_LISTS.items()}
    sections["alerts"] = grouped(with_messages(db, _ALERTS, day, about.settings.window_days, most=20))
    for name, query in _EVENT_SECTIONS.items():
        sections[name] = grouped(with_messages(db, query, day, most=4, earliest=True))
    for name, query in (("code_statuses", _CODE_STATUSES), ("unlogged", _UNLOGGED)):
        sections[name] = grouped([] if day else with_messages(db, query, most=2))
    standing = {"worklist": _WORKLIST, "unwatched": _UNWATCHED, "months": RECENT_MONTHS, "rates": RECENT_RATES}
    sections |= {name: grouped([] if day else records(db, query)) for name, query in standing.items()}
    return _by_facility(db, about, day, sections)


def latest_weeks(db: duckdb.DuckDBPyConnection, about: DataSummary) -> FacilityPages:
    """Return the rows of each facility's briefing that the index counts, without their messages."""
    queries = {"urgent": _EVENT_SECTIONS["urgent"], "falls": _EVENT_SECTIONS["falls"], "drugs": _SECTIONS["drugs"]}
    sections = {
        name: grouped(records(db, f"select * exclude (mark_ids, who) from ({query})", None))
        for name, query in queries.items()
    }
    sections["alerts"] = grouped(
        records(db, f"select facility, is_recent from ({_ALERTS})", None, about.settings.window_days)
    )
    return _by_facility(db, about, None, sections)


def _by_facility(
    db: duckdb.DuckDBPyConnection, about: DataSummary, day: date | None, sections: Mapping[str, Mapping[str, object]]
) -> FacilityPages:
    days = {row["facility"]: row["days"] for row in records(db, _DAYS, day)}
    return {
        name: {section: rows[name] for section, rows in sections.items()} | _week(facility, day, days.get(name, []))
        for name, facility in about.facilities.items()
    }


def _week(facility: QueryRow, day: date | None, days_read: Sequence[date]) -> dict[str, Any]:
    """Describe a facility's week: its days, and which of them have no data."""
    ends = day or facility["last_day"]
    week = [ends - timedelta(back) for back in range(6, -1, -1)] if ends else []
    late = facility["is_late"] and (not day or not facility["last_day"] or day > facility["last_day"])
    return {
        "earlier": day,
        "week": week,
        "days_unknown": [each for each in week if each not in days_read],
        "any_read": bool(days_read),
        "late": late,
        "silent": late or not days_read,  # so that a count of zero would say more than is known
        "earlier_days": _EARLIER_DAYS,
        "earlier_shown": _EARLIER_SHOWN,
    }
