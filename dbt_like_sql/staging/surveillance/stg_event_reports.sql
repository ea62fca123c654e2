-- One row for each event that a note reports or looks back to, with the stretch of time in which it can have happened.
with mentions as (
    select
        facility, patient_id, concept as item, note_id, written_at, entity_id, start_char, assertion, course,
        said_time, percent, episode_hours, is_stated,
        -- In the small hours, "tonight" and "this shift" may be either side of midnight.
        case
            when day_code != 'shift' then day_code
            when day_code = 'shift' and written_at::time not between time '00:01' and time '07:59' then '0'
        end as said_day,
        episode_hours <= 24 as is_brief,  -- so that two of them can be told apart by the day or the hour
        -- A note with a date and no time may have been written at any hour of that day.
        if(written_at::time = time '00:00', written_at + interval 1439 minutes, written_at) as written_by,
        -- The latest of the last 60 days that fits. 3/4 is 3 April only if that was within the week.
        written_at::date - if(said_day is null, null, list_filter(range(61), lambda ago: list_has_any(
            string_split(replace(said_day, 'night', '1'), ' '),
            [ago::text] || string_split(strftime(
                written_at::date - ago::int, 'w%u m%d %m-%d'
            ), ' ') || [if(ago <= 7, 'd' || strftime(written_at::date - ago::int, '%m-%d'), '')]
        ))[1])::int as day_read,
        coalesce(if(is_stated, corrected_day, null), day_read) as day
    from facts
    join (
        select entity_id, said_day as day_code, said_time, percent, sentence_hash, sentence_words, corrected_day
        from stg_mentions
    ) using (entity_id)
    join (select concept, episode_hours from raw_concepts where event) using (concept)
    cross join raw_settings
    where left_out is null
    window stock as (partition by facility, concept, sentence_hash)
    -- A sentence that many residents' charts share reports an event only if that is how it is mostly read.
    qualify is_stated or sentence_words < copy_words or layout = 'form item'
        or count(distinct patient_id) over stock < broadcast_residents
        or avg((assertion = 'affirmed' or course is not distinct from 'ended')::int) over stock >= 0.5
),

-- A note that retracts an event takes back the week's last report, with those of the hour before it and whatever was
-- written since. If it names the day of a report, it takes back only what is said of that day.
retractions as (
    select
        facility, patient_id, item, taken.written_at as until,
        max(taken.day) filter (taken.day = coalesce(told.day, told.written_at::date)) as named_day,
        arg_max(told.written_at, (taken.day is not distinct from coalesce(told.day, told.written_at::date), told.written_at))
            - interval 1 hour as since
    from (select distinct facility, patient_id, item, written_at, day from mentions where course = 'ended') as taken
    join mentions as told using (facility, patient_id, item)
    where told.assertion = 'affirmed' and told.course is distinct from 'known'
        and told.written_at between taken.written_at - interval 7 days and taken.written_at - interval 1 second
    group by facility, patient_id, item, taken.written_at
),

timed as (
    select
        *, course is distinct from 'known' as is_first,
        case when said_day = 'night' then day + interval 17 hours else day::timestamp end as day_starts,
        case when said_day = 'night' then day + interval 31 hours else day + interval 1439 minutes end as day_ends,
        -- With no day, a time is on the note's day or within the 12 hours before it. So 2340 in a note of 00:20 is
        -- yesterday's.
        list_max(list_filter(
            flatten(list_transform(
                string_split(said_time, ' '),
                lambda clock: list_transform([-1, 0, 1], lambda n: coalesce(day, written_at::date) + n + clock::time)
            )),
            lambda moment: moment <= written_by + interval 30 minutes and if(
                day is null,
                is_first and moment >= least(written_at::date, written_at - to_hours(if(written_by = written_at, 12, 0))),
                moment between day_starts and day_ends
            )
        )) as moment
    from mentions
    where assertion = 'affirmed' and not exists (
        from retractions as taken
        where (taken.facility, taken.patient_id, taken.item) = (mentions.facility, mentions.patient_id, mentions.item)
            and written_at between since and until and (named_day != coalesce(day, written_at::date)) is not true
            and not is_stated
    )
),

-- A note tells of one new event, unless it says "again" and gives a later time or day.
numbered as (
    select
        *,
        case when course = 'again' and (
            moment > min(moment) filter (is_first) over note + interval 1 hour or day > min(day) filter (is_first) over note
        ) then coalesce(moment, day_starts) end as second_moment
    from timed
    window note as (partition by facility, patient_id, item, note_id)
),

reports as (
    select
        facility, patient_id, item, note_id, written_at, written_by, episode_hours, is_brief, is_first,
        arg_min(entity_id, start_char) as entity_id, min(start_char) as start_char, list(entity_id) as entity_ids,
        bool_or(course = 'again') is true as says_again, bool_or(said_day is not null) as names_a_day,
        max(percent) as percent,
        arg_min(moment, start_char) as moment,
        arg_min(day_starts, start_char) as day_starts, arg_min(day_ends, start_char) as day_ends
    from numbered
    group by
        facility, patient_id, item, note_id, written_at, written_by, episode_hours, is_brief, is_first,
        second_moment, if(is_first, null, day)
),

dated as (
    select
        *,
        -- An old date beside a lasting condition is more often that of a weighing or a test.
        if(is_first and not is_brief and day_starts < written_at - interval 7 days, null, coalesce(moment, day_starts))
            as named_at,
        case
            when not is_first then greatest(episode_hours, 24 * (select baseline_days from raw_settings))
            when not says_again or item = 'death' then episode_hours
            when not is_brief then least(episode_hours, 24)
            -- Several people may write "fell again" of one fall.
            when lag(says_again) over (partition by facility, patient_id, item, is_first order by written_at, entity_id)
                then least(episode_hours, 6)
            else 1
        end as reach_hours,
        case item
            when 'hospital_transfer' then max(written_at) filter (item = 'hospital_return' and is_first) over before
            when 'hospital_return' then max(written_at) filter (item = 'hospital_transfer' and is_first) over before
        end as turned_at
    from reports
    window before as (
        partition by facility, patient_id order by written_at
        range between unbounded preceding and interval 1 hour preceding
    )
)

select
    facility, patient_id, item, note_id, written_at, entity_id, start_char, entity_ids,
    percent, is_first, names_a_day, named_at,
    case
        when is_brief and named_at is not null and not is_first then day_starts - interval 1 day
        when is_brief and moment is not null then moment - interval 30 minutes
        when is_brief and day_ends < written_by then day_starts
        when is_brief then greatest(day_starts, written_at - to_hours(reach_hours))
        when not is_first and named_at is not null then named_at - to_hours(episode_hours)
        -- Somebody who has come back can be sent out again at once, and come back again.
        when is_first and turned_at < coalesce(moment, if(day_ends < written_by, day_starts, written_at))
            then greatest(turned_at, written_at - to_hours(reach_hours))
        else coalesce(named_at, written_at) - to_hours(reach_hours)
    end as earliest,
    case
        when not is_brief then written_by
        when not is_first then least(written_by, day_ends + interval 1 day)  -- follow-ups are often a day out
        else coalesce(moment + interval 30 minutes, least(written_by, day_ends))
    end as latest
from dated
