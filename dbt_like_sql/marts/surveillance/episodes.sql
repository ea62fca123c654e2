-- One row for each event, start of a high-risk drug or spell of a problem, however many messages discuss it.
-- test: unique episode_id
with

-- A spell of a problem lasts until a silence of the concept's `episode_hours`.
silences as (
    select
        *, (written_at - lag(written_at) over same_problem <= to_hours(episode_hours)) is not true as opens
    from facts
    join (select concept, episode_hours from raw_concepts where not event) using (concept)
    where is_problem and left_out is null
    window same_problem as (partition by facility, patient_id, concept order by written_at, note_id, start_char)
),

spells as (
    select entity_id, arg_max(entity_id, written_at) filter (opens) over same_problem as opener_id
    from silences
    window same_problem as (partition by facility, patient_id, concept order by written_at, note_id, start_char)
),

-- The falls that the first three days after admission give as history are one row, with no day.
history as (
    select entity_id, first(entity_id) over stay as opener_id, true as before_admission
    from facts
    join (select facility, patient_id, min(admitted) as admitted from stg_admissions group by all)
        using (facility, patient_id)
    where concept = 'fall' and assertion = 'past' and left_out is null and written_at::date - admitted between 0 and 2
        and (facility, patient_id) not in (
            select (facility, patient_id) from stg_events where item = 'fall' and before_admission
        )
    window stay as (partition by facility, patient_id order by written_at, note_id, start_char)
),

members as (
    select unnest(entity_ids) as entity_id, opener_id, occurred_on, before_admission
    from stg_events
    where item = 'fall' or not before_admission
    union all by name from history
    union all by name select entity_id, opener_id, occurred_on from stg_drug_starts where is_high_risk
    union all by name from spells
),

grouped as (
    select
        opener_id, occurred_on, before_admission, max(written_at) as last_at, count(distinct note_id) as notes,
        list_sort(list(entity_id)) as entity_ids, arg_min(place, (written_at, note_id, start_char)) as place
    from members
    join facts using (entity_id)
    join (select entity_id, place from stg_mentions) using (entity_id)
    group by all
),

details as (
    select
        opener_id,
        arg_min(is_affirmed, (written_at, is_affirmed)) filter (concept = 'witnessed') as witnessed,
        bool_or(is_affirmed) filter (is_injury) as injury,
        bool_or(is_affirmed) filter (concept = 'head_strike') as head_strike,
        list_sort(list(entity_id)) as detail_entity_ids
    from stg_fall_details
    group by all
),

named as (
    select *, if(before_admission, 'fall_before_admission', concept) as item
    from grouped
    join facts on entity_id = opener_id
    left join details using (opener_id)
)

select
    'p' || left(md5(list_concat(
        [facility, patient_id, item, note_id], if(row_number() over same_note > 1, [entity_id], [])
    )::text), 15) as episode_id,
    patient_id, facility, domain, item, written_at as started_at, last_at, notes, note_id, entity_id, entity_ids,
    coalesce(occurred_on, if(before_admission, null, written_at::date)) as occurred_on,
    item in (select concept from raw_concepts where event) as is_event,
    witnessed, injury, head_strike, if(concept = 'fall', before_admission, null) as before_admission, detail_entity_ids,
    if(item = 'fall', place, null) as place
from named
window same_note as (partition by facility, patient_id, item, note_id order by start_char)
order by facility, patient_id, started_at, item, episode_id
