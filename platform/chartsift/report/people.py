"""Who the reports are about, and the page that each has."""

import duckdb

MOST_TIMELINES = 5000

_PEOPLE = f"""create or replace temp table report_people as
    with written as (
        select facility, patient_id, max(written_at) as last_at, count(distinct note_id) as notes,
            sum(hash(mark_id, task, label, start_char, end_char, item, answer, assertion, drug_action, left_out, unread,
                said)) as content
        from report_marks
        join (select note_id, hash(written_at, author, text) as said from notes) using (note_id)
        where patient_id is not null and coalesce(left_out, '') not in ('broadcast', 'automated')
        group by all
    )
    select
        facility, patient_id, name, room, admitted, discharged, status, is_present, last_at,
        coalesce(notes, 0) as notes, content,
        row_number() over (order by is_present desc nulls last, last_at desc nulls last, facility, patient_id)
            as number,
        -- A hash, since an id may hold any character, and a path ends up in logs and the browser's history.
        if(number <= {MOST_TIMELINES}, 'residents/' || left(md5(md5(facility) || patient_id), 20) || '.html', null)
            as page,
        {{'name': name, 'id': patient_id, 'room': room, 'page': page}} as who
    from written full join residents using (facility, patient_id)"""

WHO = "left join (select facility, patient_id, who from report_people) using (facility, patient_id)"


def gather_people(db: duckdb.DuckDBPyConnection) -> None:
    db.execute(_PEOPLE)
