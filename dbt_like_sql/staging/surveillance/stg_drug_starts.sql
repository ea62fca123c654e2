-- One row for each mention of the start of a high-risk or psychotropic drug, with the mention that opened its episode.
with mentions as (
    select
        *, drug_action = 'stopped' or course = 'ended' as stops,
        drug_action in ('started', 'given', 'changed', 'held') or (drug_action is null and course = 'ongoing') as takes
    from facts
    where (drug_class is not null or ingredient in (select ingredient from raw_psychotropics))
        and patient_id is not null and written_at is not null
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
        case
            when is_stated then drug_action = 'started'
            -- The orders of the day of admission are for what the resident came with.
            when (facility, patient_id, written_at::date) in (select (facility, patient_id, admitted) from stg_admissions)
                then false
            else not is_taking and not replaces_an_order and (
                drug_action = 'started' or written_at - requested_at <= interval 3 days  -- the order was not charted
            ) is true
        end as may_open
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
),

members as (
    select entity_id, drug_class, arg_max(entity_id, written_at) filter (opens) over so_far as opener_id
    from opened
    window so_far as (partition by facility, patient_id, ingredient order by written_at, note_id, start_char)
    qualify opens
        or (drug_action = 'started' and written_at - max(written_at) filter (opens) over so_far <= to_days(baseline_days))
)

select
    entity_id, opener_id, max(corrected_day) over (partition by opener_id) as occurred_on,
    drug_class is not null as is_high_risk
from members
join stg_mentions using (entity_id)
