-- One row for each mention of a high-risk drug's start, with the mention that opened its episode.
with mentions as (
    select
        *, drug_action = 'stopped' or course = 'ended' as stops,
        drug_action in ('started', 'given', 'changed', 'held') or (drug_action is null and course = 'ongoing') as takes
    from facts
    where drug_class is not null and patient_id is not null and written_at is not null
        and coalesce(left_out, 'copied') = 'copied'
        and (assertion = 'affirmed' or course = 'ended' or (assertion = 'possible' and drug_action = 'requested'))
),

history as (
    select
        *,
        -- A dose in the last 12 hours says nothing, since it may be charted before its order.
        max(written_at) filter (takes) over before_today as taken_at,
        max(written_at) filter (takes and coalesce(drug_action, '') not in ('started', 'given')) over before_today
            as continued_at,
        max(written_at) filter (stops) over before_today as stopped_at,
        -- A request in the same note as a dose is the resident's, for a drug that they already have.
        max(written_at) filter (drug_action = 'requested') over earlier_notes as requested_at,
        -- A new dose is often charted as a stop and a start.
        count(*) filter (stops) over today > 0 or count(*) filter (drug_action = 'changed') over earlier_today > 0
            as replaces_an_order,
        (
            (taken_at > written_at - to_days(baseline_days) or continued_at > written_at - to_days(3 * baseline_days))
            and taken_at > coalesce(stopped_at, '-infinity')
        ) is true as is_taking
    from mentions, raw_settings
    window
        so_far as (partition by facility, patient_id, ingredient order by written_at),
        before_today as (so_far range between unbounded preceding and interval 12 hours preceding),
        earlier_notes as (so_far range between unbounded preceding and interval 1 second preceding),
        today as (so_far range between interval 12 hours preceding and current row),
        earlier_today as (so_far range between interval 12 hours preceding and interval 1 second preceding)
),

starts as (
    select
        *,
        not is_taking and not replaces_an_order and (
            drug_action = 'started' or written_at - requested_at <= interval 3 days  -- the order itself was not charted
        ) is true
            -- The orders of the day of admission are for what the resident came with.
            and not exists (
                from stg_admissions as came
                where (came.facility, came.patient_id) = (history.facility, history.patient_id)
                    and admitted = written_at::date
            ) as may_open
    from history
    where left_out is null and assertion = 'affirmed' and drug_action in ('started', 'given')
        and course is distinct from 'ongoing'
),

opened as (
    select
        *,
        may_open and (written_at - max(written_at) filter (may_open) over earlier <= interval 12 hours) is not true
            as opens
    from starts
    window earlier as (
        partition by facility, patient_id, ingredient order by written_at, note_id, start_char
        rows between unbounded preceding and 1 preceding
    )
)

select entity_id, arg_max(entity_id, written_at) filter (opens) over so_far as opener_id
from opened
window so_far as (partition by facility, patient_id, ingredient order by written_at, note_id, start_char)
qualify opens
    or (drug_action = 'started' and written_at - max(written_at) filter (opens) over so_far <= to_days(baseline_days))
