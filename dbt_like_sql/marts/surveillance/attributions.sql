-- One row for each note, saying which resident it is about and how that is known. Broadcasts and automated messages are
-- marked here.
-- test: accepted_values basis: 'person', 'id', 'name', 'room', 'thread', 'ambiguous', 'none'
with clues as (
    select
        note_id,
        bool_or(clue = 'automated') as automated,
        bool_or(clue = 'left_out') as unwanted,
        bool_or(clue = 'broadcast') as to_all,
        bool_or(clue = 'stranger') as stranger,
        bool_or(clue = 'name') as by_name,
        list(patient_id) filter (clue = 'first_name') as first_names,
        min(patient_id) filter (clue != 'first_name') as named,
        bool_or(clue = 'ambiguous') or named != max(patient_id) filter (clue != 'first_name')
            or (named is not null and stranger)
            -- "Margaret fell, Tom Birch rang". A first name that comes later is more often a nurse's.
            or (
                min(start_char) filter (clue = 'first_name') < min(start_char) filter (clue in ('name', 'room'))
                and not list_contains(first_names, named)
            ) as several
    from raw_clues
    group by note_id
),

-- The same words from one sender on the charts of many residents within minutes.
mailings as (
    select facility, author, text_hash, written_at::date as day
    from raw_notes
    where length(text) >= 40
    group by all
    having count(distinct patient_id) >= (select broadcast_residents from raw_settings)
        and max(written_at) - min(written_at) <= interval 5 minutes and max(written_at::time) > time '00:00'
),

moved as (
    select note_id, arg_max(patient_id, correction_number) as moved_to
    from raw_corrections
    where correction = 'other_resident' and about is null
    group by note_id
),

direct as (
    select
        note_id, notes.facility, unit, thread_id, written_at, time_is_utc, month, stranger, first_names,
        coalesce(moved_to, notes.patient_id, if(several, null, named)) as patient_id,
        case
            when moved_to is not null then 'person'
            when notes.patient_id is not null then 'id'
            when several then 'ambiguous'
            when named is not null then if(by_name, 'name', 'room')
        end as basis,
        case
            when moved_to is not null then null
            when automated then 'automated'
            when mailings.day is not null or (to_all and basis is null) then 'broadcast'
            when unwanted then 'left out by the site'
        end as left_out
    from raw_notes as notes
    left join clues using (note_id)
    left join moved using (note_id)
    left join mailings
        on mailings.text_hash = notes.text_hash and mailings.day = notes.written_at::date
        and mailings.facility is not distinct from notes.facility and mailings.author is not distinct from notes.author
),

-- A reply takes its thread's resident only if the thread has had no other, and named this one lately.
threads as (
    select
        *,
        min(patient_id) over thread as thread_resident,
        bool_or(basis = 'ambiguous') over thread or thread_resident != max(patient_id) over thread as shared,
        basis is null and (stranger or not list_contains(first_names, thread_resident)) as names_another
    from direct
    where thread_id is not null and coalesce(left_out, '') not in ('automated', 'broadcast')
    window thread as (partition by facility, thread_id)
),

-- Once it turns to somebody else, the thread is nobody's until its resident is named again.
replies as (
    select
        note_id, thread_resident,
        names_another is true or max(written_at) filter (names_another) over so_far
            >= coalesce(max(written_at) filter (patient_id is not null) over so_far, '-infinity') as unsure,
        (shared or (unsure and thread_resident is not null)) is true as is_ambiguous,
        count(patient_id) over lately > 0 as near
    from threads
    window
        so_far as (partition by facility, thread_id order by written_at),
        lately as (so_far range between interval 7 days preceding and interval 1 day following)
    qualify basis is null
),

attributed as (
    select
        note_id, facility, unit, written_at, time_is_utc, month, left_out,
        coalesce(patient_id, if(near and not is_ambiguous, thread_resident, null)) as patient_id,
        coalesce(basis, case when is_ambiguous then 'ambiguous' when near then 'thread' else 'none' end) as basis
    from direct
    left join replies using (note_id)
),

stays as (
    select
        note_id,
        arg_max(roster.facility, coalesce(admitted, date '0001-01-01'))
            filter (admitted is null or written_at is null or admitted <= written_at) as facility,
        bool_or(covers) as in_stay,
        -- On the day of a move, the stay that began last.
        arg_max(roster.unit, (coalesce(admitted, date '0001-01-01'), roster.unit)) filter (covers) as unit
    from attributed
    join raw_roster as roster using (patient_id)
    cross join (
        select written_at::date between coalesce(admitted, '-infinity') and coalesce(discharged, 'infinity') as covers
    )
    where attributed.facility is null or attributed.facility = roster.facility
    group by note_id
)

select
    note_id, patient_id,
    coalesce(attributed.facility, stays.facility, (select default_facility from raw_settings)) as facility,
    basis, left_out, written_at, month, in_stay,
    coalesce(attributed.unit, stays.unit) as unit, time_is_utc is true as time_is_utc
from attributed
left join stays using (note_id)
