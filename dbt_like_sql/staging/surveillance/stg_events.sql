-- One row for each report of an event that counts, with the report that opened its episode.
with corrections as (
    select
        report_id as entity_id, max(corrected_day) as corrected_day, max(same_as) as same_as,
        bool_or(is_another_event) as is_another_event
    from (select entity_id as report_id, unnest(entity_ids) as entity_id from stg_event_reports)
    join stg_mentions using (entity_id)
    group by report_id
),

reports as (
    select
        *,
        -- First reports are trusted most, and then the follow-ups that name a day.
        row_number() over (order by not is_first, not is_first and named_at is null, written_at, note_id, start_char)
            as precedence
    from stg_event_reports
    join corrections using (entity_id)
),

-- A report tells of another event if it cannot be the same as any that goes before it.
openers as (
    from reports as this
    where is_another_event or not exists (
        from reports as other
        where (other.facility, other.patient_id, other.item) = (this.facility, this.patient_id, this.item)
            and other.precedence < this.precedence and other.earliest <= this.latest and this.earliest <= other.latest
    )
),

matched as (
    select this.*, opener.entity_id as matched_id
    from reports as this
    join openers as opener using (facility, patient_id, item)
    where opener.precedence <= this.precedence
    qualify row_number() over (
        partition by this.entity_id
        order by
            opener.entity_id != this.entity_id,
            opener.earliest > this.latest, this.earliest > opener.latest,
            abs(epoch(coalesce(this.named_at, this.written_at) - coalesce(opener.named_at, opener.written_at))),
            opener.precedence
    ) = 1
),

-- Where a person says that two events are one, all the reports of the first go to the second.
joined as (
    select this.matched_id, arg_min(other.matched_id, other.precedence) as joined_id
    from matched as this
    join matched as other using (facility, patient_id, item)
    where other.note_id = this.same_as and other.matched_id != this.matched_id and this.entity_id = this.matched_id
    group by all
),

assigned as (
    select
        matched.*, opener.entity_id as opener_id, opener.is_first as was_reported, opener.written_at as opened_at,
        opener.names_a_day as opener_names_a_day
    from matched
    left join joined using (matched_id)
    join openers as opener on opener.entity_id = coalesce(joined_id, matched_id)
),

events as (
    select
        facility, patient_id, item, opener_id, was_reported, opened_at, opener_names_a_day,
        coalesce(
            arg_min(corrected_day, precedence) filter (matched_id = opener_id),
            arg_min(named_at, precedence)
                filter (entity_id = opener_id or (matched_id = opener_id and is_first and named_at <= opened_at))
        ) as named_at,
        count(distinct note_id) filter (written_at <= opened_at + interval 3 days) as early_notes,
        -- One doubtful mention is no event. Words of self-harm are worth a false alarm.
        max(percent) >= 80 or count(distinct note_id) > 1 or item = 'self_harm' as is_credible
    from assigned
    group by facility, patient_id, item, opener_id, was_reported, opened_at, opener_names_a_day
),

credible as (
    select facility, patient_id, item, opener_id, opened_at, coalesce(named_at, opened_at)::date as occurred_on
    from (from events where is_credible) as events
    join facilities using (facility)
    -- With no first report, follow-ups count if they name a day that the notes cover. Without one, two notes must tell
    -- of it, about a resident who has been here a while and has no such history.
    where was_reported or named_at >= first_day or (
        not opener_names_a_day and early_notes >= 2
        and (facility, patient_id, opened_at::date)
            in (select (facility, patient_id, day) from stg_noted_days where has_baseline)
        and not exists (
            from facts
            where (facts.facility, facts.patient_id, concept) = (events.facility, events.patient_id, item)
                and assertion = 'past' and left_out is null and written_at <= opened_at
        )
    )
),

-- A return counts only as the end of a transfer. Any other is from an outing, or is a new admission.
counted as (
    select opener_id, occurred_on
    from credible, raw_settings
    window trips as (
        partition by facility, patient_id, item in ('hospital_transfer', 'hospital_return')
        order by occurred_on, opened_at, item = 'hospital_return', opener_id
    )
    qualify item != 'hospital_return'
        or (lag(item) over trips = 'hospital_transfer' and occurred_on - lag(occurred_on) over trips <= 3 * baseline_days)
)

select
    facility, patient_id, item, note_id, written_at, entity_id, entity_ids, opener_id, occurred_on,
    -- A condition that is found on the day of admission was present on admission.
    exists (
        from stg_admissions as came
        where (came.facility, came.patient_id) = (assigned.facility, assigned.patient_id)
            and occurred_on < admitted + (item in ('infection', 'pressure_injury', 'weight_loss'))::int
            and admitted <= opened_at
    ) and not exists (
        from raw_roster as stay
        where (stay.facility, stay.patient_id) = (assigned.facility, assigned.patient_id)
            and occurred_on > coalesce(admitted, '-infinity') and occurred_on <= coalesce(discharged, 'infinity')
    ) as before_admission
from assigned
join counted using (opener_id)
