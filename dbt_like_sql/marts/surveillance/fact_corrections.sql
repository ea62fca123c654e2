-- One row for each row of `fact_corrections.csv`, saying what a person corrected, or why it could not be applied.
select
    row_number, correction_id, correction, note_id, coalesce(attributions.facility, said.facility) as facility,
    attributions.patient_id, about, value, start_char, end_char, who as decided_by, decided_at, fault
from raw_corrections as said
left join attributions using (note_id)
order by row_number
