-- One row for each entity of the 4M task and each mention that only the reader found, with its meaning and what
-- people have corrected of it.
with meanings as (from raw_meanings where task = (select care_task from raw_settings)),

of_entities as (
    select meanings.*, entity_id from entities join meanings using (task, note_id, label, start_char, end_char, source)
),

-- Words that a person took away are no M, and what a person put is not counted twice.
overruled as (
    select found.note_id, found.start_char, found.end_char, found.label
    from meanings as found
    join raw_overrides as decided
        on decided.task = found.task and decided.note_id = found.note_id
        and decided.start_char < found.end_char and found.start_char < decided.end_char
    left join of_entities as put
        on put.note_id = decided.note_id and put.label = decided.label
        and put.start_char = decided.start_char and put.end_char = decided.end_char
    where found.source = 'reader'
        and if(stands, put.concept = found.concept, found.label != 'event' or decided.label = 'event')
),

found as (
    from of_entities

    union all

    select *, 'e' || left(md5([task, note_id, label, start_char::text, end_char::text]::text), 15) as entity_id
    from meanings
    semi join (from coverage where status = 'ok') using (task, note_id)
    anti join overruled using (note_id, start_char, end_char, label)
    anti join of_entities using (note_id, start_char, end_char, label)
    where source = 'reader'
    qualify row_number() over (partition by entity_id order by concept) = 1  -- a site may give two concepts one word
),

-- A correction is about the mentions of its subject in its words. A prescriber's "ok" stands for the drug that it orders.
touched as (
    select said.*, entity_id
    from raw_corrections as said
    join found
        on found.note_id = said.note_id and said.start_char < found.end_char and found.start_char < said.end_char
        and (about = concept or (concept = 'order_reply' and about not in (select concept from raw_concepts)))
),

-- What a person states stands even where no model found it.
added as (
    select
        * exclude (correction_number),
        'e' || left(md5([note_id, concept, start_char::text, end_char::text]::text), 15) as entity_id
    from raw_stated_meanings
    where correction_number not in (select correction_number from touched)
    qualify row_number() over (partition by entity_id order by correction_number) = 1
),

corrected as (
    select
        entity_id,
        max(correction_number) filter (correction = 'did_not_happen' or states) as correction_number,
        arg_max(day, correction_number) as corrected_day,
        arg_max(patient_id, correction_number) as corrected_patient_id,
        arg_max(same_as, correction_number) as last_same_as,
        max(correction_number) filter (correction = 'same_event') as joined,
        max(correction_number) filter (correction = 'another_event') as parted,
        bool_or(correction = 'false_alert') as is_false_alert
    from (
        from touched
        union all
        select said.*, entity_id
        from raw_corrections as said
        join added
            on added.note_id = said.note_id and about = concept
            and said.start_char < added.end_char and added.start_char < said.end_char
    )
    group by entity_id
),

ignored as (
    select entity_id
    from found
    join raw_corrections as said using (sentence_hash)
    join attributions on attributions.note_id = found.note_id
    where correction = 'ignore_sentence' and coalesce(said.facility = attributions.facility, true)
),

-- Each mention, with the person's meaning in place of the model's where they have stated one
restated as (
    select
        mentions.* replace (
            coalesce(stated.label, mentions.label) as label,
            coalesce(stated.concept, mentions.concept) as concept,
            coalesce(stated.ingredient, mentions.ingredient) as ingredient,
            coalesce(stated.code_status, mentions.code_status) as code_status,
            coalesce(stated.percent, mentions.percent) as percent,
            coalesce(
                stated.assertion,
                if(corrected_patient_id is not null and mentions.assertion = 'other', 'affirmed', mentions.assertion)
            ) as assertion,
            if(stated.concept is null, mentions.drug_action, stated.drug_action) as drug_action,
            if(stated.concept is null, mentions.course, null) as course,
            if(stated.concept is null, mentions.said_day, stated.said_day) as said_day,
            if(stated.concept is null, mentions.said_time, stated.said_time) as said_time,
            mentions.is_left_out_by_site or entity_id in (from ignored) as is_left_out_by_site
        ),
        stated.correction_number as stated_by, correction_number is not null and stated.concept is null as is_denied,
        corrected_day, corrected_patient_id, is_false_alert is true as is_false_alert,
        if(joined > coalesce(parted, -1), last_same_as, null) as same_as,
        (parted > coalesce(joined, -1)) is true as is_another_event
    from (from found union all from added) as mentions
    left join corrected using (entity_id)
    left join raw_stated_meanings as stated using (correction_number)
)

select *, stated_by is not null as is_stated from restated
