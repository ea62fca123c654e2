"""Lists the people whom the reports are about, and names the timeline page of each."""

from datetime import date

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.quotes import FacilityPages, grouped
from chartsift.store.warehouse import records

MOST_TIMELINES = 5000  # static copies
# A hash, since an id may hold any character, and a path ends up in logs and the browser's history.
TIMELINE_PAGE = "'residents/' || left(md5(md5(facility) || patient_id), 20) || '.html'"

# Adds the column `who` to a query's rows: what a page shows of a person, and where their timeline is.
JOIN_WHO = "left join (select facility, patient_id, who from report_people) using (facility, patient_id)"
_PEOPLE = f"""create or replace temp table report_people as
    with written as (
        select facility, patient_id, max(written_at) as last_at, count(*) as notes,
            arg_max(unit, (written_at, note_id)) as last_unit
        from attributions
        where patient_id is not null and coalesce(left_out, '') not in ('broadcast', 'automated')
        group by all
    )
    select
        facility, patient_id, name, admitted, discharged, status, is_present, last_at, coalesce(notes, 0) as notes,
        row_number() over (order by is_present desc nulls last, last_at desc nulls last, facility, patient_id)
            as number,
        if(number <= $1, {TIMELINE_PAGE}, null) as page,
        {{
            'name': name, 'id': patient_id, 'unit': coalesce(unit, last_unit), 'room': room, 'page': page,
            'code_status': code_status, 'code_is_unclear': code_status is null and code_status_entity_id is not null
        }} as who
    from written full join residents using (facility, patient_id)"""
# What is known of each resident beside their status, which looks at the last few days alone.
KNOWN = """(
    select facility, patient_id, {
        'alert_at': max(at_time) filter (item = 'alert'), 'hospice_at': max(at_time) filter (item = 'hospice'),
        'died_on': max(at_time::date) filter (item = 'death'),
        'event': arg_max(item, (at_time, item)) filter (is_event), 'event_on': max(at_time::date) filter (is_event)
    } as known
    from (
        select facility, patient_id, 'alert' as item, raised_at as at_time, false as is_event from decline_alerts
        union all
        select facility, patient_id, item, occurred_on, item != 'death' from episodes where is_event
        union all
        select facility, patient_id, 'hospice', max(written_at), false from facts
        where concept = 'hospice' and is_wish and left_out is null
        group by facility, patient_id having arg_max(assertion = 'affirmed', (written_at, start_char))
    )
    group by all
)"""
_LISTED = f"""select facility, who, status, known, last_at, notes
    from report_people left join {KNOWN} using (facility, patient_id) where page is not null
    order by status = 'alert' desc nulls last, is_present desc, name, patient_id"""


def create_people_table(db: duckdb.DuckDBPyConnection, most_timelines: int) -> None:
    """Create the temporary table `report_people`, of everyone who is a resident or the subject of a note."""
    db.execute(_PEOPLE, [most_timelines])


def people_lists(db: duckdb.DuckDBPyConnection, about: DataSummary, _: date | None = None) -> FacilityPages:
    """Return each facility's values for the list of its people."""
    listed = grouped(records(db, _LISTED))
    totals = dict(db.execute("select facility, count(*) from report_people group by all").fetchall())
    return {name: {"people": listed[name], "total": totals.get(name, 0)} for name in about.facilities}
