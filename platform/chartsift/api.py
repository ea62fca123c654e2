"""The Python API: `chartsift.load("four_ms").extract(texts)`."""

from collections.abc import Iterable
from typing import Any

from chartsift.config import default_config
from chartsift.core.findings import Outcome
from chartsift.ingest.limits import NOTE_CHARACTERS
from chartsift.kinds import kind_of, load_task
from chartsift.kinds.extraction import extract_notes
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.hub import user_cache
from chartsift.models.runtime import Runtime
from chartsift.project import Project

_TOO_LONG = Outcome([], "failed", f"longer than the limit of {NOTE_CHARACTERS:,} characters")


class Extractor:
    """Runs a task's model in service on texts, and keeps nothing of them on disk."""

    def __init__(self, task: str, project: Project | None) -> None:
        self.runtime = Runtime((project.config if project else default_config()).models)
        self.checkpoint = _checkpoint(task, project, self.runtime)

    @property
    def version(self) -> str:
        return self.checkpoint.card.version

    def extract(
        self, texts: Iterable[str], note_ids: Iterable[str] | None = None, revise: bool = True
    ) -> list[dict[str, Any]]:
        """Return one record for each text, in the shape of gold JSON Lines. Ids count from 1 unless given."""
        if isinstance(texts, str):
            raise TypeError("`extract` takes a list of texts. For one text, pass [text].")
        texts = list(texts)
        if odd := [n for n, text in enumerate(texts) if not isinstance(text, str)]:
            raise TypeError(f"Every text must be a string, and the one at index {odd[0]} is not.")
        ids = [str(n + 1) for n in range(len(texts))] if note_ids is None else list(note_ids)
        notes = list(zip(ids, texts, strict=True))
        fitting = [note for note in notes if len(note[1]) <= NOTE_CHARACTERS]
        outcomes = iter(extract_notes(self.checkpoint, fitting, self.runtime, revise))
        return [self._record(*note, next(outcomes) if len(note[1]) <= NOTE_CHARACTERS else _TOO_LONG) for note in notes]

    def _record(self, note_id: str, text: str, outcome: Outcome) -> dict[str, Any]:
        found = kind_of(self.checkpoint.card.task).api_record(text, outcome)
        record = {"note_id": note_id, "text": text, **found}
        reason = {"reason": outcome.reason} if outcome.reason else {}
        return record | {"status": outcome.status, **reason, "model_version": self.version}


def _checkpoint(task: str, project: Project | None, runtime: Runtime) -> Checkpoint:
    if project is None:
        return Trainer(kind_of(load_task(task)), runtime, CheckpointRegistry(user_cache())).starter()
    from chartsift.in_service import (
        in_service,
    )  # it imports the whole pipeline, which would double a first result's time

    return in_service(task, project, runtime)
