-- One row for each resident and high-risk drug that their notes mention. It is what was written, not the medication
-- record.
-- test: accepted_values status: 'requested', 'mentioned', 'taking', 'held', 'stopped'
with drugs as (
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
    from stg_drug_mentions
    where drug_class is not null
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
