-- One row for each start, dose change, renewal, PRN dose, hold or stop of a psychotropic drug that the notes tell of. It
-- is what was written, not the medication record.
-- test: accepted_values action: 'started', 'changed', 'renewed', 'prn dose', 'held', 'stopped'
with actions as (
    select
        patient_id, facility, ingredient, psychotropic_class,
        case
            when entity_id = opener_id then 'started'
            when dosing = 'prn renewal' then 'renewed'
            when is_dose and is_prn then 'prn dose'
            when state in ('changed', 'held', 'stopped') then state
            -- A new order for a drug that the resident already has
            when state = 'started' and opener_id is null and course is distinct from 'ongoing' then 'renewed'
        end as action,
        coalesce(if(entity_id = opener_id, occurred_on, null), written_at::date) as occurred_on,
        is_prn is true as is_prn, written_at, note_id, entity_id, start_char
    from stg_drug_mentions
    join raw_psychotropics using (ingredient)
    left join stg_drug_starts using (entity_id)
    where happened
)

select * exclude (start_char)
from actions
where action is not null
-- Several notes of one day tell of one order, but each may tell of a dose of its own.
qualify row_number() over (
    partition by facility, patient_id, ingredient, action, occurred_on, if(action = 'prn dose', note_id, null)
    order by written_at, note_id, start_char
) = 1
order by facility, patient_id, ingredient, written_at, action
