-- One row for each mention of a high-risk or psychotropic drug that says something of the resident's use of it.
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
where (drug_class is not null or ingredient in (select ingredient from raw_psychotropics))
    and coalesce(left_out, 'copied') = 'copied'
    and (
        assertion = 'affirmed' or course = 'ended'
        or (assertion in ('possible', 'negated') and drug_action = 'requested')
    )
window so_far as (partition by facility, patient_id, ingredient order by written_at, note_id, start_char)
