-- One row for each prescriber's reply that orders a drug without naming it, with the drug that was asked for.
with said as (
    select
        entity_id, note_id, start_char, concept, assertion, drug_action, ingredient,
        facility, patient_id, written_at, thread_id, author
    from stg_mentions
    join (select note_id, facility, patient_id, written_at from attributions where left_out is null) using (note_id)
    join (select note_id, thread_id, author from raw_notes) using (note_id)
    anti join (from stg_not_news where not_news != 'standing text') using (entity_id)
    where concept = 'order_reply' or drug_action in ('requested', 'started')
),

-- What each note asks for. Of two high-risk drugs, a bare "ok" does not say which.
requests as (
    select
        note_id, facility, patient_id, written_at, thread_id, author, max(start_char) as last_char,
        count(distinct ingredient) filter (drug_class is not null) as high_risk,
        if(high_risk > 1, null, arg_max(ingredient, (drug_class is not null, start_char))) as ingredient
    from said
    left join raw_drug_classes using (ingredient)
    where drug_action = 'requested' and assertion = 'possible'
    group by note_id, facility, patient_id, written_at, thread_id, author
),

-- A reply answers the last request in its thread or, with no thread, the resident's last within four hours.
answers as (
    select reply.*, request.note_id as request_note_id, request.ingredient as asked_for
    from (from said where concept = 'order_reply') as reply
    join requests as request using (facility, patient_id)
    where if(
        reply.note_id = request.note_id,
        reply.start_char > request.last_char,
        (reply.author = request.author) is not true
            and epoch(reply.written_at - request.written_at) / 3600
                between 0 and if(reply.thread_id = request.thread_id, 72, 4)
            and (reply.thread_id != request.thread_id) is not true
    )
    qualify row_number() over (partition by reply.entity_id order by request.written_at desc, request.note_id desc) = 1
),

-- Only the first answer settles a request. One that starts a drug by name speaks for itself.
settled as (
    from answers
    qualify row_number() over (
        partition by request_note_id order by written_at, note_id, assertion != 'negated', start_char
    ) = 1
)

select entity_id, asked_for as ingredient
from settled
where assertion = 'affirmed' and asked_for is not null
    and note_id not in (select note_id from said where drug_action = 'started')
