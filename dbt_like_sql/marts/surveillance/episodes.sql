-- One occurrence of a problem, however many messages discuss it.
-- test: unique episode_id
with mentions as (
    select
        *,
        -- "Her fall" or "fell yesterday" goes back to a known episode, if there is one.
        looks_back_days > 0 and written_at - lag(written_at) over story <= to_days(looks_back_days) as recalls
    from (select *, coalesce(ingredient, concept) as item from facts where is_problem and left_out is null)
    window story as (partition by facility, patient_id, item order by written_at, note_id, start_char)
),

openers as (
    select entity_id, true as opens
    from mentions
    left join (select concept, episode_hours, event from raw_concepts) using (concept)
    where recalls is not true
    window story as (partition by facility, patient_id, item order by written_at, note_id, start_char)
    qualify coalesce(written_at - lag(written_at) over story > to_hours(coalesce(episode_hours, 30 * 24)), true)
        -- "Fell again" is another fall, unless it repeats the report before it.
        or (
            event and course = 'again'
            and written_at - lag(written_at) over story
                > to_hours(if(lag(course) over story = 'again', 6, 1))
        )
),

numbered as (
    select
        *, count(opens) over (partition by facility, patient_id, item order by written_at, note_id, start_char) as nth
    from mentions left join openers using (entity_id)
)

select
    'p' || left(md5([facility, patient_id, item, min(note_id) filter (opens)]::text), 15) as episode_id,
    patient_id, facility, min(domain) as domain, item, min(written_at) as started_at, max(written_at) as last_at,
    count(distinct note_id) as notes, min(note_id) filter (opens) as note_id,
    min(entity_id) filter (opens) as entity_id,
    list_sort(list(entity_id)) as entity_ids
from numbered
group by facility, patient_id, item, nth
