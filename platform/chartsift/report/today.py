"""Gathers a facility's opening page: what is urgent, which alerts are open, and what has changed since yesterday."""

from datetime import date

import duckdb

from chartsift.report.alerts import every_alert, with_evidence
from chartsift.report.data_summary import DataSummary
from chartsift.report.events import COUNTED_EVENTS, STATUS_CHANGES
from chartsift.report.handoff import HANDED_OVER
from chartsift.report.people import JOIN_WHO
from chartsift.report.quotes import FacilityPages, grouped, with_messages
from chartsift.store.warehouse import records

_MOST_ALERTS = 30
_SINCE_YESTERDAY = "join (select facility, last_day from facilities) using (facility) where last_day - {}::date <= 1"
_CHANGES = f"""select facility, who, bool_or(item in {COUNTED_EVENTS}) as has_event, bool_or(is_new) as any_new,
        {HANDED_OVER} as items, list_sort(list(entity_id)) as mark_ids
    from (select *, unnest(entity_ids) as entity_id from shift_handoff {_SINCE_YESTERDAY.format("last_at")})
    join (select entity_id, code_status, is_wish from facts) using (entity_id) {JOIN_WHO}
    where is_new or is_revoked or item in {COUNTED_EVENTS}
        or (drug_class is not null and drug_action in ('started', 'changed', 'stopped'))
        or entity_id in (select entity_id from {STATUS_CHANGES})
        or (item = 'hospice' and is_wish and (facility, patient_id) not in (
            select (facility, patient_id) from facts join facilities using (facility)
            where concept = 'hospice' and is_wish and patient_id is not null and last_day - written_at::date > 1
        ))
    group by facility, who, if(patient_id is null, note_ids, null)
    order by has_event desc, any_new desc, who is null, who.unit, who.room, who.id, mark_ids"""
_MOVES = f"""select facility, who, moved, day
    from (
        select facility, patient_id, unnest(['Admitted', 'Discharged']) as moved, unnest([admitted, discharged]) as day
        from residents
    )
    {JOIN_WHO} {_SINCE_YESTERDAY.format("day")} and day <= last_day order by day desc, who.id"""
_MESSAGES = f"""select facility, count(*) as received, max(written_at) as last_at, count(*) filter (unread) as unread,
        count(*) filter (patient_id is null) as nameless
    from report_marks {_SINCE_YESTERDAY.format("written_at")}
        and written_at::date <= last_day and task is null and left_out is null
    group by all"""


def today_pages(db: duckdb.DuckDBPyConnection, about: DataSummary, _: date | None = None) -> FacilityPages:
    """Return each facility's values for the template of its opening page, as of its last day with data."""
    recent = grouped(alert for alert in every_alert(db, about) if alert["is_recent"])
    still_open = {name: [alert for alert in recent[name] if alert["is_open"]] for name in about.facilities}
    shown = grouped(with_evidence(db, [alert for own in still_open.values() for alert in own[:_MOST_ALERTS]]))
    changes = grouped(with_messages(db, _CHANGES, most=4, keeps_events=True))
    moves, messages = grouped(records(db, _MOVES)), grouped(records(db, _MESSAGES))
    return {
        name: {
            "alerts": shown[name],
            "urgent_count": sum(bool(alert["event"]) for alert in own),
            "decline_count": sum(not alert["event"] for alert in own),
            "acknowledged": len(recent[name]) - len(own),
            "changes": changes[name],
            "moves": moves[name],
            "received": next(iter(messages[name]), None),
        }
        for name, own in still_open.items()
    }
