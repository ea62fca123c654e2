-- An entity of the 4M task, with whose it is, when it was written, and whether it counts.
-- test: accepted_values assertion: 'affirmed', 'negated', 'past', 'possible', 'other'
with found as (
    select entities.*, sentence_start, sentence_end, sentence_hash, sentence_words, course, looks_back_days
    from entities
    join raw_meanings using (task, note_id, label, start_char, end_char, source)
    where task = (select care_task from raw_settings)
),

-- In a note about several residents, a sentence that opens with one of them and names no other is that one's.
sentences as (
    select
        entity_id, min(clues.patient_id) as subject, arg_min(clue, clues.start_char) as clue,
        bool_and(clue != 'ambiguous') and subject = max(clues.patient_id)
            and min(clues.start_char) <= least(min(found.start_char), min(sentence_start) + 12) as alone
    from found
    join raw_clues as clues using (note_id)
    where clue in ('name', 'room', 'ambiguous') and clues.start_char between sentence_start and sentence_end - 1
    group by entity_id
),

placed as (
    select
        found.*, facility, written_at, month, in_stay, notes.left_out as kind,
        -- An id that the roster lacks may be the same resident's under another numbering.
        alone and notes.basis = 'id' and in_stay is not null and subject != notes.patient_id as disputed,
        case when disputed then null when alone and notes.basis = 'ambiguous' then subject else notes.patient_id end
            as patient_id,
        case when disputed then 'ambiguous' when alone and notes.basis = 'ambiguous' then clue else notes.basis end
            as basis
    from found
    join attributions as notes using (note_id)
    left join sentences using (entity_id)
),

copies as (
    select entity_id, first(note_id) over same as copied_from, first(written_at) over same as first_written_at
    from placed, raw_settings
    where patient_id is not null and written_at is not null and kind is null and sentence_words >= copy_words
    window same as (partition by facility, patient_id, sentence_hash order by written_at, note_id)
    qualify written_at > first_written_at
)

select
    entity_id, note_id, patient_id, facility, basis, written_at, month,
    label as domain, concept, assertion, drug_action, ingredient, drug_class, course,
    coalesce(assertion = 'affirmed' and (problem or (drug_class is not null and drug_action = 'started')), false)
        as is_problem,
    coalesce(
        kind,
        case
            when assertion = 'other' then 'someone else'
            when patient_id is null then 'unattributed'
            when written_at is null then 'undated'
            when copied_from is not null then 'copied'
        end
    ) as left_out,
    copied_from, first_written_at, looks_back_days, start_char, end_char, text, sentence_start, sentence_end
from placed
left join copies using (entity_id)
left join (select concept, problem from raw_concepts) using (concept)
left join raw_drug_classes using (ingredient)
