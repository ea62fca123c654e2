-- A task: the version that is published, the one before it, and the champion with the reason for it.
-- The champion differs from the published version only while it redoes history.
-- test: unique task
select task, kind, model_version, previous_version, champion, why
from raw_tasks
