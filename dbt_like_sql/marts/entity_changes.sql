-- An entity that appeared, vanished or changed label when the task's model last changed, in notes that both read.
-- test: accepted_values change: 'appeared', 'vanished', 'relabelled'
with both_read as (
    select task, note_id, old.model_version as old_version, new.model_version as new_version
    from raw_previous_coverage as old
    join raw_coverage as new using (task, note_id, text_hash, status)
    where status = 'ok'
),

old as (
    from raw_previous_findings semi join both_read using (task, note_id)
    where action not in ('rejected', 'left_out') and answer is null
),

new as (from stg_findings semi join both_read using (task, note_id) where stands),

-- A span that only moved its edges is the same entity.
gone as (
    from old anti join new
        on old.task = new.task and old.note_id = new.note_id and old.label = new.label
        and old.start_char < new.end_char and new.start_char < old.end_char
),

come as (
    from new anti join old
        on old.task = new.task and old.note_id = new.note_id and old.label = new.label
        and old.start_char < new.end_char and new.start_char < old.end_char
),

changes as (
    select
        coalesce(come.task, gone.task) as task,
        coalesce(come.note_id, gone.note_id) as note_id,
        case when gone.label is null then 'appeared' when come.label is null then 'vanished' else 'relabelled' end
            as change,
        gone.label as old_label,
        come.label as new_label,
        coalesce(come.start_char, gone.start_char) as start_char,
        coalesce(come.end_char, gone.end_char) as end_char,
        coalesce(come.text, gone.text) as text
    from gone
    full join come
        on gone.task = come.task and gone.note_id = come.note_id
        and gone.start_char < come.end_char and come.start_char < gone.end_char
)

select changes.*, old_version, new_version
from changes join both_read using (task, note_id)
order by task, note_id, start_char
