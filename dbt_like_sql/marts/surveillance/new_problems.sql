-- One row for each problem that is new or worse for a resident who has a baseline. `alert_id` names the alert that it
-- is part of.
with mentions as (
    select facts.*, coalesce(ingredient, concept) as item, days_read, has_baseline, is_false_alert
    from facts
    join (select entity_id, percent, is_false_alert from stg_mentions) using (entity_id)
    cross join raw_settings
    join stg_noted_days as days
        on days.facility = facts.facility and days.patient_id = facts.patient_id and day = written_at::date
    -- What is only copied forward is still part of the baseline.
    where coalesce(left_out, 'copied') = 'copied' and domain != 'event'
        and (is_problem or entity_id in (select opener_id from stg_drug_starts where is_high_risk))
    window nearby as (
        partition by facts.facility, facts.patient_id, item order by written_at
        range between to_days(window_days) preceding and to_days(window_days) following
    )
    -- A doubtful mention needs another note to bear it out. Episodes have their own test.
    qualify percent >= 90 or min(note_id) over nearby != max(note_id) over nearby
        or entity_id in (select entity_id from episodes where is_event or domain = 'medication')
),

judged as (
    select
        *,
        -- With few notes, the baseline reaches back over the last three days that have any.
        coalesce(
            written_at - lag(written_at) over same_problem > to_days(baseline_days)
                and days_read - lag(days_read) over same_problem not between 0 and 3,
            true
        ) as is_first,
        course = 'worse' and coalesce(
            written_at - max(written_at) filter (course = 'worse') over earlier > to_days(baseline_days), true
        ) as worsens
    from mentions, raw_settings
    window
        same_problem as (partition by facility, patient_id, item order by written_at, note_id, start_char),
        earlier as (same_problem rows between unbounded preceding and 1 preceding)
),

onsets as (
    select
        entity_id, note_id, patient_id, facility, written_at, domain, item, text, start_char, end_char, window_days,
        is_false_alert,
        if(is_first or event or ingredient is not null, 'new', 'worse') as change
    from judged
    left join (select concept, event from raw_concepts) using (concept)
    where has_baseline and left_out is null and course is distinct from 'usual'
        and case
            when event or ingredient is not null
                then entity_id in (select entity_id from episodes where before_admission is not true)
            when course = 'better' then false
            else is_first or worsens
        end
),

-- An onset is concurrent if another M had one within the window up to it.
concurrent as (
    select distinct facility, patient_id, written_at, window_days
    from onsets
    where not is_false_alert
    window recent as (
        partition by facility, patient_id order by written_at
        range between to_days(window_days) preceding and current row
    )
    qualify count(distinct domain) over recent >= (select alert_domains from raw_settings)
),

runs as (
    select *, sum(opens) over (partition by facility, patient_id order by written_at) as nth
    from (
        select
            *,
            coalesce(
                written_at - lag(written_at) over (partition by facility, patient_id order by written_at)
                    > to_days(window_days),
                true
            )::int as opens
        from concurrent
    )
),

alerts as (
    select facility, patient_id, min(written_at) as raised_at, max(written_at) as until
    from runs
    group by facility, patient_id, nth
)

select
    entity_id, note_id, onsets.patient_id, onsets.facility, written_at, domain, item, change,
    start_char, end_char, text,
    if(written_at >= raised_at - to_days(window_days) and not is_false_alert, raised_at, null) as alert_raised_at,
    'a' || left(md5(onsets.facility || '/' || onsets.patient_id || '/' || alert_raised_at::date), 15) as alert_id
from onsets
asof left join alerts
    on alerts.facility = onsets.facility and alerts.patient_id = onsets.patient_id and written_at <= until
order by onsets.facility, onsets.patient_id, written_at, note_id, start_char
