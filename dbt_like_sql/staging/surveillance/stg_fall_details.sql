-- One row for each mention of an injury, a head strike or a witness, with the fall that it is said of: that of its
-- own note, or else the last one that was mentioned within three days.
with falls as (
    select facility, patient_id, written_at, arg_max(opener_id, (occurred_on, opener_id)) as opener_id
    from stg_events
    where item = 'fall'
    group by all
)

select
    facts.facility, facts.patient_id, entity_id, note_id, facts.written_at, concept, course,
    assertion = 'affirmed' as is_affirmed,
    -- The reader calls a wound on the head a head strike, and it is an injury too.
    concept = 'injury' or (is_affirmed and concept = 'head_strike' and regexp_matches(
        text,
        '\b(lac\b|lacerat|cuts?\b|gash|split|tear|wound|abra|scrape|scratch|bruis|contus|h.?ematoma|subdural|goose egg|lump'
            || '|bumps?\b|knot|sw[eo]ll|fractur|broke|suture|stitch|staple|black eye|injury)|bleed|blood',
        'i'
    )) as is_injury,
    if(facts.written_at - falls.written_at <= interval 3 days, opener_id, null) as opener_id
from facts
asof left join falls
    on falls.facility = facts.facility and falls.patient_id = facts.patient_id and facts.written_at >= falls.written_at
where concept in ('injury', 'head_strike', 'witnessed') and assertion in ('affirmed', 'negated') and left_out is null
