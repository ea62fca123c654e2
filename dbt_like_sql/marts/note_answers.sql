-- A checklist item in a note, by the task's rule, with the section and the words that stand for it.
-- test: unique task, note_id, item
select
    task, note_id, item, answer, probability, evidence_start, evidence_end, model_version, section,
    notes.text[evidence_start + 1:evidence_end] as evidence, source, decided_by, decision_id
from raw_note_answers
join notes using (note_id)
order by task, note_id, item
