-- A candidate and what became of it, for the notes whose text is still the one that the model read.
select findings.*, findings.action not in ('rejected', 'left_out') as stands
from raw_findings as findings
semi join coverage
    on coverage.task = findings.task and coverage.note_id = findings.note_id and coverage.status = 'ok'
where findings.answer is null  -- the others are a checklist's
