"""Holds the queries about events that several pages share."""

import duckdb

from chartsift.core.errors import UserError

# Each urgent event, with its mentions in the note that first reports it and in the one that makes it urgent.
# People acknowledge it under its `alert_id`. A head strike with no fall has no episode.
URGENT = """(
    select urgent.facility, urgent.patient_id, event, occurred_on, urgent.written_at, is_recent,
        coalesce(episode_id, urgent.entity_id) as alert_id, list_sort(list(distinct mention_id)) as mark_ids
    from urgent_events as urgent
    left join (select episode_id, note_id as first_note_id, entity_ids from episodes) using (episode_id),
        unnest(list_append(entity_ids, urgent.entity_id)) as mentions(mention_id)
    join facts on facts.entity_id = mention_id
    where facts.note_id in (urgent.note_id, first_note_id)
    group by all
)"""
# Urgent events and decline alerts in one shape, with the first and the last time that each was written about.
ALERTS = """(
    select facility, patient_id, alert_id, null as event, first_problem_at as first_at, last_problem_at as last_at
    from decline_alerts
    union all
    select urgent.facility, urgent.patient_id, coalesce(episode_id, urgent.entity_id), event,
        least(started_at, written_at), greatest(last_at, written_at)
    from urgent_events as urgent left join episodes using (episode_id)
)"""
# The mentions that give a resident another code status than the one before.
STATUS_CHANGES = """(
    from facts where code_status is not null and assertion = 'affirmed' and left_out is null
    qualify code_status != lag(code_status)
        over (partition by facility, patient_id order by written_at, note_id, start_char)
)"""
# Whether a row of `episodes` is listed among the ordinary events. A fall is, even if it is urgent too.
IS_ORDINARY = "(item = 'fall' or episode_id not in (select episode_id from urgent_events where episode_id is not null))"
COUNTED_EVENTS = "(select distinct event from event_months)"  # the built-in kinds and the site's own


def check_is_current(db: duckdb.DuckDBPyConnection) -> None:
    """Refuse a warehouse that an earlier release published, which lacks tables that the pages need."""
    if not db.execute("from duckdb_tables() where table_name = 'fact_corrections'").fetchall():
        raise UserError("An earlier release of chartsift published this warehouse. Use `chartsift run` first.")
