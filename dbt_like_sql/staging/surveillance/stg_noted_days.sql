-- One row for each resident and day with a note, saying whether enough earlier notes exist for a baseline.
with written as (
    select facility, patient_id, note_id, written_at from attributions where patient_id is not null and left_out is null
    union
    select facility, patient_id, note_id, written_at from facts where left_out is null and basis in ('name', 'room')
),

-- The notes that open with a form, with standing text, or with a problem that is named and not denied
checklists as (
    select note_id
    from stg_mentions
    asof join stg_sentences as sentences using (note_id, start_char)
    left join (select concept, problem or event as is_trouble from raw_concepts) using (concept)
    where sentences.start_char = 0
        and (layout != 'narrative' or assertion = 'possible' or (is_trouble and assertion != 'negated'))
),

-- A note that is all boilerplate says how the resident usually is only if it opens with a plain remark.
telling as (
    select note_id from stg_sentences
    where not is_boilerplate or (start_char = 0 and not is_form and note_id not in (from checklists))
    union
    select note_id from facts where left_out is null and (is_problem or basis in ('name', 'room'))
),

days as (
    select
        facility, patient_id, written_at::date as day,
        count(*) as notes, count(*) filter (status = 'ok') as notes_read,
        bool_or(status = 'ok' and note_id in (from telling)) as tells
    from written
    join coverage using (note_id)
    where task = (select care_task from raw_settings) and written_at is not null
    group by all
),

stays as (
    select
        days.*,
        max(coalesce(since, date '0001-01-01'))
            filter (day between coalesce(admitted, '-infinity') and coalesce(discharged, 'infinity')) as stay
    from days
    left join raw_roster as roster using (facility, patient_id)
    group by all
),

counted as (
    select
        *, count(*) filter (tells) over earlier as days_read,
        min(day) filter (tells) over earlier as baseline_from
    from stays
    window earlier as (
        partition by facility, patient_id, stay order by day rows between unbounded preceding and 1 preceding
    )
)

select
    facility, patient_id, day, notes, notes_read, days_read, baseline_from,
    coalesce(days_read >= 2 and day - baseline_from >= min_baseline_days, false) as has_baseline
from counted, raw_settings
