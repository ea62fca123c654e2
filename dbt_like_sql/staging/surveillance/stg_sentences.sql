-- One row for each sentence of a resident's dated note, saying whether it is boilerplate: charted again and again, in
-- some month, for many of the facility's residents.
with pieces as (
    select
        note_id, attributions.facility, attributions.patient_id, attributions.written_at::date as day,
        regexp_extract_all(text, '(?s).+?(?:[.!?]\s+|\n\s*|$)') as pieces
    from raw_notes
    join attributions using (note_id)
    where attributions.patient_id is not null and attributions.written_at is not null
),

placed as (
    select
        note_id, facility, patient_id, day,
        (sum(length(piece)) over (partition by note_id order by nth) - length(piece))::bigint as start_char,
        hash(lower(trim(piece, e' \t\r\n.!?'))) as sentence, len(regexp_extract_all(piece, '[\pL\pN]+')) as words,
        regexp_matches(piece, '[:?\[☐☒☑]') as is_form
    from (select * exclude (pieces), unnest(pieces) as piece, generate_subscripts(pieces, 1) as nth from pieces)
),

-- A form's question is the same for everyone, so it is told apart by its answers.
answered as (
    select note_id, placed.start_char, count(*) as yeses
    from (from stg_mentions where layout = 'form item' and assertion = 'affirmed') as mentions
    asof join placed using (note_id, start_char)
    group by all
),

sentences as (
    select placed.*, coalesce(yeses, 0) as yeses, date_trunc('month', day) as month
    from placed left join answered using (note_id, start_char)
),

repeated as (
    select facility, month, sentence, yeses, min(words) as words, count(distinct day) as days
    from sentences
    group by facility, month, sentence, yeses, patient_id
    having days >= 2
),

census as (select facility, month, count(distinct patient_id) / 2 as half from sentences group by all),

monthly as (
    select
        facility, sentence, yeses,
        -- More often than any real event happens
        count(*) >= greatest(half, 10) or count(*) filter (days >= 5) >= greatest(half, 3) as is_routine,
        count(*) filter (days >= 3) as regulars,
        regulars >= greatest(half, 3) or (regulars >= 10 and min(words) >= copy_words and yeses = 0) as is_common
    from repeated
    join census using (facility, month)
    cross join raw_settings
    group by facility, month, sentence, yeses, half, copy_words
),

boilerplate as (
    select facility, sentence, yeses, bool_or(is_routine) as is_routine from monthly where is_routine or is_common group by all
)

select
    note_id, start_char, sentence, words, is_form, is_routine is not null as is_boilerplate,
    is_routine is true as is_routine
from sentences
left join boilerplate using (facility, sentence, yeses)
