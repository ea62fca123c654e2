-- One row for each entity of the 4M task and each mention that only the reader or a person found, with its resident,
-- its time and whether it counts.
-- test: accepted_values assertion: 'affirmed', 'negated', 'past', 'possible', 'other'
with

-- In a note about several residents, a sentence that opens with one of them and names no other is that one's.
sentences as (
    select
        entity_id, min(clues.patient_id) as subject, arg_min(clue, clues.start_char) as clue,
        bool_or(clue = 'stranger') as with_stranger,
        bool_and(clue != 'ambiguous') and subject = max(clues.patient_id)
            and min(clues.start_char) filter (clue != 'stranger')
                <= least(min(found.start_char), min(sentence_start) + 12) as alone
    -- By stretches of 1,000 characters, so that an entity meets only the clues near it in a long note.
    from (select *, unnest(range(sentence_start // 1000, sentence_end // 1000 + 1)) as stretch from stg_mentions) as found
    join raw_clues as clues on clues.note_id = found.note_id and clues.start_char // 1000 = stretch
    where clue in ('name', 'room', 'ambiguous', 'stranger')
        and clues.start_char between sentence_start and sentence_end - 1
    group by entity_id
),

attributed as (
    select
        -- A prescriber's "ok" is the start of the drug that was asked for.
        found.* replace (
            coalesce(orders.ingredient, found.ingredient) as ingredient,
            coalesce(orders.ingredient, concept) as concept,
            if(orders.ingredient is null, drug_action, 'started') as drug_action,
            if(orders.ingredient is null, label, 'medication') as label
        ),
        facility, written_at, month, in_stay, if(is_stated, null, notes.left_out) as kind,
        -- An id that the roster lacks may be the same resident's under another numbering.
        alone and notes.basis = 'id' and in_stay is not null and subject != notes.patient_id as disputed,
        alone and not with_stranger and notes.basis = 'ambiguous' as singled_out,
        coalesce(corrected_patient_id, case when disputed then null when singled_out then subject else notes.patient_id end)
            as patient_id,
        case
            when corrected_patient_id is not null then 'person'
            when disputed then 'ambiguous'
            when singled_out then clue
            else notes.basis
        end as basis
    from stg_mentions as found
    join attributions as notes using (note_id)
    left join sentences using (entity_id)
    left join stg_orders as orders using (entity_id)
),

repeats as (
    select
        facility, patient_id, sentence_hash, note_id, written_at, copy_words,
        min(sentence_words) as words, arg_min(sentence_has_time, sentence_start) as has_time,
        bool_or(assertion = 'affirmed' and (event or drug_action in ('started', 'stopped'))) is true as is_event,
        bool_or(assertion = 'affirmed' and drug_action = 'given') is true as is_dose,
        lag(note_id) over same as previous, written_at > first(written_at) over same as is_later
    from attributed
    cross join raw_settings
    left join (select concept, event from raw_concepts) using (concept)
    where patient_id is not null and written_at is not null and kind is null and sentence_words >= copy_words
    group by facility, patient_id, sentence_hash, note_id, written_at, copy_words
    window same as (partition by facility, patient_id, sentence_hash order by written_at, note_id)
),

-- A second fall, order or dose is often told in the same stock sentence. A fall or an order is a copy only if the
-- sentence has a date or a time, or if much more of the note is the same. A dose is a copy only if both hold.
doubtful as (from repeats where is_later and (is_dose or (is_event and not has_time))),

note_sentences as (
    select note_id, list({'hash': sentence, 'words': words}) as sentences
    from stg_sentences
    where note_id in (select unnest([note_id, previous]) from doubtful) and not is_boilerplate
    group by note_id
),

overlaps_with_previous as (
    select
        pairs.note_id, previous,
        list_sum(list_transform(list_intersect(this.sentences, other.sentences), lambda shared: shared.words))
            as shared_words
    from (select distinct note_id, previous from doubtful) as pairs
    join note_sentences as this using (note_id)
    join note_sentences as other on other.note_id = previous
),

new_events as (
    select facility, patient_id, sentence_hash, note_id, true as is_new_event
    from doubtful
    left join overlaps_with_previous using (note_id, previous)
    where coalesce(shared_words, 0) < words + 2 * copy_words or (is_dose and not has_time)
),

copies as (
    select
        facility, patient_id, sentence_hash, note_id,
        first(note_id) over same as copied_from, first(written_at) over same as first_written_at
    from (
        select *, count(is_new_event) over (partition by facility, patient_id, sentence_hash order by written_at, note_id) as nth
        from repeats left join new_events using (facility, patient_id, sentence_hash, note_id)
    )
    window same as (partition by facility, patient_id, sentence_hash, nth order by written_at, note_id)
    qualify written_at > first_written_at
)

select
    entity_id, note_id, patient_id, facility, basis, written_at, month,
    label as domain, concept, assertion, drug_action, ingredient, drug_class, course,
    coalesce(assertion = 'affirmed' and (problem or (drug_class is not null and drug_action = 'started')), false)
        as is_problem,
    -- "No advance directive" records no wish, but a denial that takes one back does. Self-harm is never a goal.
    coalesce(
        wish and not (concept = 'goals' and bool_or(concept = 'self_harm' and assertion = 'affirmed') over sentence) and (
            assertion = 'affirmed' or course = 'ended'
            or (assertion = 'negated' and patient_id is not null and lag(assertion) over so_far = 'affirmed')
        ),
        false
    ) as is_wish,
    coalesce(
        kind,
        not_news,
        case
            when assertion = 'other' then 'someone else'
            when patient_id is null then 'unattributed'
            when written_at is null then 'undated'
            when copied_from is not null and not is_stated then 'copied'
        end
    ) as left_out,
    copied_from, first_written_at, if(course = 'known', baseline_days, 0)::bigint as looks_back_days,
    start_char, end_char, text, sentence_start, sentence_end, source, code_status, layout, is_stated
from attributed
left join stg_not_news using (entity_id)
left join copies using (facility, patient_id, sentence_hash, note_id)
left join (select concept, problem, wish from raw_concepts) using (concept)
left join raw_drug_classes using (ingredient)
cross join raw_settings
window
    sentence as (partition by note_id, sentence_start),
    so_far as (
        partition by facility, patient_id, concept, code_status, not_news is null order by written_at, note_id, start_char
    )
