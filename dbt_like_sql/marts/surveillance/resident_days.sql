-- One row for each resident and day, over their stays on the roster and any other day with a note.
-- test: accepted_values status: 'no data', 'too little baseline', 'alert', 'new problem', 'nothing new'
with calendar as (
    -- Three months past any note, so that one mistyped year does not add decades of days.
    select distinct (month + to_days(offsets.n::int))::date as day
    from (select distinct date_trunc('month', written_at) as month from attributions), range(123) as offsets(n)
    where month is not null and exists (from tasks, raw_settings where task = care_task)
),

facility_days as (
    select facilities.facility, day, gaps.last_day is null or day > gaps.last_day as sending
    from facilities
    join calendar on day between facilities.first_day and as_of
    asof left join data_gaps as gaps on gaps.facility = facilities.facility and day >= gaps.first_day
),

rostered as (
    -- On the day of a move, the stay that began last.
    select facility, patient_id, day, sending, arg_max(unit, (coalesce(admitted, date '0001-01-01'), unit)) as unit
    from raw_roster
    join facility_days using (facility)
    where day between coalesce(admitted, '-infinity') and coalesce(discharged, 'infinity')
    group by all
),

mentions as (
    select
        facility, patient_id, written_at::date as day,
        count(*) filter (domain = 'what_matters') as what_matters,
        count(*) filter (domain = 'medication') as medication,
        count(*) filter (domain = 'mentation') as mentation,
        count(*) filter (domain = 'mobility') as mobility,
        count(*) filter (is_problem) as problem_mentions
    from facts
    where left_out is null
    group by all
),

fallen as (
    select facility, patient_id, occurred_on as day, count(*) as falls
    from episodes
    where item = 'fall'
    group by all
),

changed as (
    select
        facility, patient_id, written_at::date as day,
        count(*) filter (alert_raised_at <= written_at) > 0 as alerting
    from new_problems
    group by all
),

noted as (
    from stg_noted_days
    left join mentions using (facility, patient_id, day)
    full join fallen using (facility, patient_id, day)
    left join changed using (facility, patient_id, day)
)

select
    patient_id, facility, day,
    case
        when coalesce(notes_read, 0) = 0 then 'no data'
        when not has_baseline then 'too little baseline'
        when alerting then 'alert'
        when alerting is not null then 'new problem'
        else 'nothing new'
    end as status,
    sending is not null as on_roster,
    coalesce(notes_read > 0, sending, false) as observed,
    coalesce(noted.notes, 0)::int as notes, coalesce(noted.notes_read, 0)::int as notes_read,
    coalesce(what_matters, 0)::int as what_matters, coalesce(medication, 0)::int as medication,
    coalesce(mentation, 0)::int as mentation, coalesce(mobility, 0)::int as mobility,
    coalesce(problem_mentions, 0)::int as problem_mentions, coalesce(falls, 0)::int as falls, unit
from rostered
full join noted using (facility, patient_id, day)
