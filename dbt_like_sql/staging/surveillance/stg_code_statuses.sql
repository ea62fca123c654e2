-- One row for each resident whose notes give a code status or take one back. Where the notes conflict, the status is
-- empty and both sides are named.
with said as (
    select facts.*, firmness, sentence_hash, stated_by
    from facts
    join (select entity_id, firmness, sentence_hash, stated_by from stg_mentions) using (entity_id)
    where concept = 'code_status' and left_out is null
),

-- A status that a person has stated settles everything that was written up to then.
settled as (
    select facility, patient_id, arg_max(entity_id, (written_at, stated_by)) as settled_id, max(written_at) as settled_at
    from said
    where is_stated
    group by all
),

mentions as (
    select
        facility, patient_id, entity_id, note_id, written_at, code_status, assertion, course, layout, firmness, is_stated,
        row_number() over (order by written_at, note_id, start_char) as place
    from said
    left join settled using (facility, patient_id)
    where code_status is not null and coalesce(entity_id = settled_id or written_at > settled_at, true)
),

-- Words that the resident's chart already has are a heading carried forward, and no new decision.
decisions as (
    select note_id
    from said
    where firmness = 'decided' and assertion = 'affirmed'
    qualify written_at = min(written_at) over (partition by facility, patient_id, sentence_hash)
),

-- A note that replaces a status may still name it, as in "the old DNR form is shredded".
statements as (
    from mentions
    where course = 'ended' or assertion = 'affirmed'
    window note as (partition by patient_id, note_id), same as (partition by patient_id, note_id, code_status)
    qualify course = 'ended' or not (
        count(*) filter (course = 'ended') over same > 0
        and count(*) filter (assertion = 'affirmed') over note > count(*) filter (assertion = 'affirmed') over same
    )
),

given as (from statements where course is distinct from 'ended'),

latest as (
    select
        *,
        firmness is not distinct from 'recorded' or count(distinct note_id) filter (firmness is distinct from 'discussed')
            over (partition by facility, patient_id, code_status) > 1 as is_borne_out
    from given
    qualify place = max(place) over (partition by facility, patient_id)
),

opposed as (
    select latest.*, other.entity_id as other_id, other.note_id as other_note_id, other.written_at as other_at
    from latest
    asof left join given as other
        on other.facility = latest.facility and other.patient_id = latest.patient_id
        and (other.code_status = 'dnr') = (latest.code_status = 'full_code') and latest.place > other.place
),

judged as (
    select
        *,
        other_id is not null and (
            other_note_id = note_id
            or not (
                -- A change stands if a note denies the old status, or gives the new one and tells of a decision.
                exists (
                    from mentions as since
                    where (since.facility, since.patient_id) = (opposed.facility, opposed.patient_id)
                        and since.written_at >= other_at and since.note_id != other_note_id
                        and if(
                            since.code_status = opposed.code_status,
                            since.assertion = 'affirmed' and since.note_id in (from decisions),
                            since.assertion = 'negated'
                                or (since.assertion = 'past' and since.note_id in (select note_id from given))
                        )
                )
                -- So does a resident's first DNR if it reads as a record, or if a second note has it too.
                or (code_status = 'dnr' and is_borne_out and written_at::date > other_at::date and not exists (
                    from given
                    where (given.facility, given.patient_id) = (opposed.facility, opposed.patient_id)
                        and (given.code_status = 'dnr' or given.is_stated) and given.written_at <= other_at
                ))
            )
        ) as conflicts
    from opposed
),

withdrawn as (
    select facility, patient_id, taken.entity_id, taken.written_at, latest.entity_id as other_id
    from mentions as taken
    left join latest using (facility, patient_id)
    where if(
        taken.course = 'ended',
        latest.place is null
            or (taken.code_status = latest.code_status and (taken.place > latest.place or taken.note_id = latest.note_id)),
        -- A later note says that it is not so. A box may only have been left empty.
        taken.assertion = 'negated' and taken.layout = 'narrative'
            and taken.code_status = latest.code_status and taken.written_at > latest.written_at
    )
    qualify taken.place = max(taken.place) over (partition by facility, patient_id)
)

select
    facility, patient_id, if(conflicts, null, code_status) as code_status, written_at as code_status_at,
    entity_id as code_status_entity_id, if(conflicts, other_id, null) as code_status_conflict_entity_id
from judged
anti join withdrawn using (facility, patient_id)

union all

select facility, patient_id, null, written_at, entity_id, other_id from withdrawn
