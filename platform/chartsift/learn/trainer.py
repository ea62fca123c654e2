"""Builds a task's starter, gold and silver checkpoints. Each is named by its inputs, so none is trained twice."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from chartsift.core.errors import UserError
from chartsift.core.example import Example, Split, in_split, labels_hash
from chartsift.core.hashing import digest, unit_hash
from chartsift.labels.split import HeldOut, training_part
from chartsift.learn.champion import split_validation
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry, DataRecord, ModelCard, ModelRevision, Stage
from chartsift.learn.trainable import Fitting, Fold, Partner, Phase, Trainable
from chartsift.models.hardware import diverged
from chartsift.models.hub import resolve, user_cache
from chartsift.models.runtime import Runtime
from chartsift.models.server_settings import is_served
from chartsift.models.shipped import ready_made
from chartsift.tasks.load import as_shipped, starter_examples

log = logging.getLogger(__name__)
_CALIBRATION_FOLDS = 3


@dataclass
class Trainer:
    """Trains and fits the checkpoints of one task, given as `kind_of(task)`, into a registry."""

    kind: Trainable[Any]
    runtime: Runtime
    registry: CheckpointRegistry
    gold: Sequence[Example] = ()
    gold_version: str | None = None
    partners: Sequence[Partner] = ()  # each with all of its gold
    use_starter_data: bool = True

    def starter(self) -> Checkpoint:
        """Return the checkpoint that has seen no site labels.

        A user's projects share it through the user's cache, which must hold nothing of a site's. So only a built-in
        task as it ships, on published models, is built there. Any other may still share its weights.
        """
        phases, task = self._starter_phases, self.kind.task
        card = self._card("starter", phases)
        if self.registry.has(card.version):
            return self.registry.get(card.version)
        local = replace(self, gold=(), partners=(), runtime=Runtime(self.runtime.settings))
        shared, shipped = replace(local, registry=CheckpointRegistry(user_cache())), as_shipped(task)
        # Weights that the project already has, as after a move to another machine, are not trained again.
        if shipped and not self.ships_whole and not (card.weights and self.registry.has_weights(card.weights)):
            published = {role for role, model in card.models.items() if _is_published(model.name)}
            same_words = replace(self.kind, task=shipped).learned_wording() == self.kind.learned_wording()
            if task == shipped and published == card.models.keys():
                built = shared._build("starter", phases)
                self.registry.adopt(built.weights, built.folder)
            elif card.weights and same_words and "base" in published:
                self.registry.adopt(shared._weights(phases))
            self.registry.trained |= shared.registry.trained
        return local._build("starter", phases)

    def from_gold(self, silver: Sequence[Example] = ()) -> Checkpoint | None:
        """Return the gold checkpoint, or with silver labels the silver one. None if they can teach it nothing."""
        if not self._train:
            return None
        *before, last = self._phases(self._train, silver)
        partners = [Partner(task, self._trainable(gold)) for task, gold in self.partners]
        phases = [*before, last._replace(partners=partners)]
        if silver and not any(phase.name == "silver" for phase in self._effective(phases)):
            return None
        self.starter()
        return self._build("silver" if silver else "gold", phases, silver)

    @contextmanager
    def folds(
        self,
        examples: Sequence[Example],
        count: int,
        repeat: int = 0,
        silver: Sequence[Example] = (),
        quick: bool = False,
    ) -> Iterator[Iterator[Fold]]:
        """Cross-validate by patient. Each fold trains when it is reached, and its weights are deleted afterwards."""
        groups = sorted({example.group for example in examples}, key=lambda group: unit_hash("fold", repeat, group))
        fold_of = {group: index % count for index, group in enumerate(groups)}
        task = self.kind.task
        changes = {"seed": task.training.seed + repeat} | ({"first": task.training.review} if quick else {})
        kind = replace(self.kind, task=task.model_copy(update={"training": task.training.model_copy(update=changes)}))

        def train(scratch: Path) -> Iterator[Fold]:
            for fold in range(min(count, len(groups))):
                seen = [example for example in examples if fold_of[example.group] != fold]
                if seen:
                    *before, last = self._phases(seen, silver)
                    (folder := scratch / str(fold)).mkdir()
                    log.info("%s: cross-validating, fold %d of %d", task.name, fold + 1, count)
                    if kind.trains(last, self.runtime.settings):
                        kind.train(self._weights(before), last, [], folder, self.runtime)
                        self.registry.trained.add(task.name)
                    yield Fold(folder, seen, [example for example in examples if fold_of[example.group] == fold])

        self.registry.root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.registry.root, prefix=".folds") as scratch:
            yield train(Path(scratch))

    @property
    def _base(self) -> str:
        return self.kind.models(self.runtime.settings, True)["base"]

    @cached_property
    def _is_ready_made(self) -> bool:
        """Tell whether the base is the task's own ready-made model, which has learned the starter data already."""
        return self._base == ready_made(self.kind.task.name)

    @property
    def ships_whole(self) -> bool:
        """Tell whether the starter is the ready-made model alone, so that nothing has to be fitted around it."""
        return self._is_ready_made and len(self.kind.models(self.runtime.settings, True)) == 1

    @cached_property
    def _train(self) -> list[Example]:
        return self._trainable(self.gold)

    def _trainable(self, gold: Sequence[Example]) -> list[Example]:
        """Return the training part of some gold. Shared weights learn nothing that any of their tasks holds out."""
        train = in_split(training_part(gold), "train")
        if not self.partners:
            return train
        held_out = HeldOut([*self.gold, *(example for partner in self.partners for example in partner.examples)])
        return [example for example in train if not held_out.holds(example)]

    def _starter_data(self, split: Split) -> list[Example]:
        return in_split(starter_examples(self.kind.task.name), split) if self.use_starter_data else []

    def _tuning(self, stage: Stage) -> list[Example]:
        """Return the validation labels that a stage's checkpoint may be adjusted to."""
        if stage == "starter":
            return [] if self.ships_whole else self._starter_data("validation")
        return split_validation(self.kind, self.gold, self.runtime.settings).tuning

    def _epoch_data(self, phase: Phase) -> list[Example]:
        """Return the labels that pick a phase's best epoch."""
        return self._tuning(phase.name) or self._starter_data("validation")

    @cached_property
    def _starter_phases(self) -> list[Phase]:
        if self._is_ready_made:
            return [Phase("starter", "first", ())]
        return [Phase("starter", "first", train)] if (train := self._starter_data("train")) else []

    def _phases(self, train: Sequence[Example], silver: Sequence[Example]) -> list[Phase]:
        """Plan the rounds of training. Each later one replays a bounded sample of the earlier ones' data."""
        most = self.kind.task.training.replay
        starter = self._starter_data("train")[:most]
        recipe: Literal["first", "further"] = "further" if self._starter_phases else "first"
        if not silver:
            return [*self._starter_phases, Phase("gold", recipe, [*train, *starter])]
        if self.kind.mixes_silver:
            return [*self._starter_phases, Phase("silver", "silver", [*train, *silver, *starter])]
        # Silver labels are replayed only beside starter data; a task that has none ends on its gold alone.
        replay = [*starter[: most // 2], *sorted(silver, key=lambda e: e.content)[: most // 2]] if starter else []
        later = Phase("silver", "silver", [*silver, *starter]), Phase("gold", recipe, [*train, *replay])
        return [*self._starter_phases, *later]

    def _effective(self, phases: Sequence[Phase]) -> list[Phase]:
        """Return the phases that change weights."""
        return [phase for phase in phases if self.kind.trains(phase, self.runtime.settings)]

    def _weights_key(self, phases: Sequence[Phase]) -> str:
        if self._is_ready_made and len(phases) == 1:
            return resolve(self._base).revision
        steps = [(self.kind.training_key(p, self.runtime.settings), labels_hash(_learned_in(p))) for p in phases]
        picks_epoch = any(getattr(self.kind.task.training, phase.recipe).keep != "last" for phase in phases)
        return digest(resolve(self._base).revision, steps, picks_epoch and labels_hash(self._epoch_data(phases[-1])))

    def _weights(self, planned: Sequence[Phase]) -> Path:
        """Return the folder of weights that these phases lead to, and train whichever of them is not stored."""
        if not (phases := self._effective(planned)):
            return resolve(self._base).folder
        if self._is_ready_made:
            self.registry.adopt(resolve(self._base).folder)

        def train(folder: Path) -> None:
            start, phase, name = self._weights(phases[:-1]), phases[-1], self.kind.task.name
            log.info("%s: training on %d examples (%s phase)", name, len(phase.examples), phase.name)
            self.kind.train(start, phase, self._epoch_data(phase), folder, self.runtime)
            if diverged(folder):
                raise UserError(f"{name}: training diverged. Lower `training.{phase.recipe}.rate`.")
            self.registry.trained.add(name)

        return self.registry.weights(self._weights_key(phases), train)

    def _card(self, stage: Stage, phases: Sequence[Phase]) -> ModelCard:
        """Describe a checkpoint, with a version that comes from its data, settings, prompts and base weights."""
        settings, task = self.runtime.settings, self.kind.task
        names = self.kind.models(settings, bool(phases))
        models = {role: ModelRevision(name=name, revision=self.runtime.revision(name)) for role, name in names.items()}
        sets = [*((phase.name, phase.examples) for phase in phases), ("validation", self._tuning(stage))]
        if stage != "starter":
            sets.append(("exemplars", self._exemplars))
        data = [DataRecord(name=name, hash=labels_hash(rows), examples=len(rows)) for name, rows in sets]
        weights = self._weights_key(effective) if (effective := self._effective(phases)) else None
        # A card reaches a server by its name in the settings, so that name counts too.
        revisions = [[m.name, m.revision] if is_served(m.name) else m.revision for m in models.values()]
        inputs = [weights, revisions, [each.hash for each in data], self.kind.fitting_key()]
        options = [task.model_dump(exclude={"description"}), settings.four_bit, settings.long_prompts]
        return ModelCard(
            version="v" + digest(stage, inputs, options)[:11],
            stage=stage,
            created_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            task=task,
            weights=weights,
            models=models,
            long_prompts=settings.long_prompts,
            data=data,
            gold_version=None if stage == "starter" else self.gold_version,
        )

    @cached_property
    def _exemplars(self) -> list[Example]:
        held_out = HeldOut(self.gold)
        pieces = [piece for example in self._train for piece in self.kind.pieces(example)]
        return [piece for piece in [*pieces, *self._starter_data("train")] if not held_out.holds(piece)]

    def _build(self, stage: Stage, phases: Sequence[Phase], silver: Sequence[Example] = ()) -> Checkpoint:
        card, tuning = self._card(stage, phases), self._tuning(stage)

        def fit(folder: Path) -> None:
            weights = self._weights(phases) if card.weights else None
            if phases and is_served(self._base):
                log.info("%s: %s is on a server, so it is not trained", card.task.name, self._base)
            folds = partial(self.folds, self._train, _CALIBRATION_FOLDS, 0, silver)
            spare = [] if stage == "starter" else self._starter_data("validation")
            if stage != "starter" or not self.ships_whole:
                fitting = Fitting(self._exemplars, tuning, spare, folds)
                self.kind.fit(Checkpoint(card, folder, weights), fitting, self.runtime)

        return self.registry.checkpoint(card, fit, [*(e for phase in phases for e in _learned_in(phase)), *tuning])


def _learned_in(phase: Phase) -> list[Example]:
    return [*phase.examples, *(example for partner in phase.partners for example in partner.examples)]


def _is_published(model: str) -> bool:
    """Tell whether a name is a public model's, and not that of a site's own folder or server."""
    return not is_served(model) and not Path(model).expanduser().is_dir()
