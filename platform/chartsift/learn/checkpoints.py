"""Stores checkpoints: weights, what was fitted around them, and a card that says where they came from."""

import os
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.files import made_once, read_json, scratch, write_json, write_text
from chartsift.core.settings import Settings
from chartsift.tasks.task import Task

Stage = Literal["starter", "gold", "silver"]


class DataRecord(Settings):
    """The size and hash of one set of examples that went into a checkpoint."""

    name: str
    hash: str
    examples: int


class ModelRevision(Settings):
    """A model's name, and the exact revision of its weights."""

    name: str
    revision: str


class ModelCard(Settings):
    """The record of a checkpoint's task, models and data, saved as card.json."""

    version: str
    stage: Stage
    created_at: str
    task: Task  # as it was, so that a checkpoint serves whatever happens to the task file
    weights: str | None  # None where nothing was trained: only cues or prompts answer
    models: dict[str, ModelRevision]  # by role
    long_prompts: bool
    data: list[DataRecord]  # each phase of training, then the validation data
    gold_version: str | None


class Checkpoint(NamedTuple):
    """One version of a task's model: its card, its folder of fitted files, and its weights if it has any."""

    card: ModelCard
    folder: Path
    weights: Path | None

    def seen(self) -> list[tuple[str, str | None, str | None]] | None:
        """Return the id, patient and facility of each note that it was made from, or None if that is unknown."""
        rows = [] if self.card.stage == "starter" else read_json(self.folder / "seen.json")
        return rows and [tuple(row) for row in rows]


class CheckpointRegistry:
    """A folder of weights and checkpoints, each named by its inputs and made at most once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.trained: set[str] = set()  # the tasks that this process trained weights for

    def weights(self, key: str, train: Callable[[Path], object]) -> Path:
        """Return the folder of weights with this key. If there is none, `train` writes it first."""
        os.utime(folder := made_once(self.root / "weights" / key, train))  # their age tells what is still of use
        return folder

    def checkpoint(self, card: ModelCard, fit: Callable[[Path], None], seen: Iterable[Example]) -> Checkpoint:
        """Return the checkpoint with this card's version, first creating it with `fit` if it is not stored yet."""

        def make(folder: Path) -> None:
            fit(folder)
            if card.stage != "starter":
                write_json(folder / "seen.json", sorted({(e.note_id, e.patient_id, e.facility) for e in seen}, key=str))
            write_text(folder / "card.json", card.model_dump_json(indent=1))

        made_once(self.root / "checkpoints" / card.version, make)
        return self.get(card.version)

    def has_weights(self, key: str) -> bool:
        return (self.root / "weights" / key).exists()

    def has(self, version: str) -> bool:
        return version.isalnum() and (self.root / "checkpoints" / version / "card.json").exists()

    def get(self, version: str) -> Checkpoint:
        if not self.has(version):
            raise UserError(f"No model has the version `{version}`. `chartsift models list` shows them.")
        folder = self.root / "checkpoints" / version
        card = ModelCard.model_validate_json((folder / "card.json").read_bytes())
        return Checkpoint(card, folder, self.root / "weights" / card.weights if card.weights else None)

    def all(self) -> list[Checkpoint]:
        """Return every checkpoint, oldest first."""
        found = [self.get(path.name) for path in self.root.glob("checkpoints/*") if self.has(path.name)]
        return sorted(found, key=lambda checkpoint: checkpoint.card.created_at)

    def remove(self, version: str) -> None:
        """Delete a checkpoint, and its weights unless another checkpoint shares them."""
        removed = self.get(version)
        self.discard(removed.folder)
        if removed.weights and removed.weights not in {checkpoint.weights for checkpoint in self.all()}:
            self.discard(removed.weights)

    def discard(self, path: Path) -> None:
        """Delete a folder. It is renamed first, so that no reader sees it half deleted."""
        with scratch(path.parent) as hidden:
            path.rename(hidden)

    def adopt(self, *folders: Path | None) -> None:
        """Copy folders of weights or checkpoints from another registry, so that a backup of this one is whole."""
        for source in filter(None, folders):
            made_once(
                self.root / source.parent.name / source.name, partial(shutil.copytree, source, dirs_exist_ok=True)
            )
