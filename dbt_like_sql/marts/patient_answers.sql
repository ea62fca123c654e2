-- A checklist item for a patient, by the task's rule, over the notes that were read.
-- test: unique task, patient_id, item
select task, patient_id, item, answer, notes_with_answer, notes_read, model_version
from raw_patient_answers
order by task, patient_id, item
