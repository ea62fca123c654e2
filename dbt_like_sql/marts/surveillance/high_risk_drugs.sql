-- One row for each resident and high-risk drug that their notes mention. It is what was written, not the medication
-- record.
-- test: accepted_values status: 'requested', 'mentioned', 'taking', 'held', 'stopped'
with mentions as (
    select
        *, (written_at, note_id, start_char) as written_order,
        drug_action is distinct from 'requested' and left_out is null as happened,
        -- "Remains on" and "is not on" are no actions, but they say how things stand.
        coalesce(drug_action, if(course = 'ended', 'stopped', course)) as state,
        -- An EHR follows a PRN dose with a second note, which says whether it worked.
        happened and drug_action = 'given' and (
            dosing = 'prn follow-up' and written_at - interval 12 hours
                <= max(written_at) filter (drug_action = 'given' and dosing is distinct from 'prn follow-up') over so_far
        ) is not true as is_dose,
        -- A dose that does not say is what the drug was last said to be.
        last_value(dosing ignore nulls) over so_far != 'scheduled' as is_prn
    from facts
    join (select entity_id, dosing from stg_mentions) using (entity_id)
    where drug_class is not null and coalesce(left_out, 'copied') = 'copied'
        and (
            assertion = 'affirmed' or course = 'ended'
            or (assertion in ('possible', 'negated') and drug_action = 'requested')
        )
    window so_far as (partition by facility, patient_id, ingredient order by written_at, note_id, start_char)
),

drugs as (
    select
        patient_id, facility, ingredient, drug_class,
        arg_max(state, written_order) filter (happened and state != 'refused') as last_action,
        bool_or(assertion = 'affirmed') as affirmed,
        min(written_at) as first_at,
        min(written_at) filter (entity_id in (select opener_id from stg_drug_starts)) as started_at,
        max(written_at) as last_at, count(distinct note_id) as notes,
        count(distinct note_id) filter (is_dose) as doses_given,
        count(distinct note_id) filter (is_dose and is_prn) as prn_doses_given,
        list(entity_id order by written_order) as entity_ids
    from mentions
    group by all
    having bool_or(assertion != 'negated' or drug_action = 'requested')
)

select
    patient_id, facility, ingredient, drug_class,
    case
        when last_action in ('held', 'stopped') then last_action
        when last_action is not null then 'taking'
        when affirmed then 'mentioned'
        else 'requested'
    end as status,
    first_at, started_at, last_at, last_day - last_at::date as days_since_mention, notes, entity_ids, doses_given,
    prn_doses_given
from drugs
join facilities using (facility)
order by facility, patient_id, ingredient
