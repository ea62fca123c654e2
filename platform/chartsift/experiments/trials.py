"""Runs one arm: trains a checkpoint for each seed and fold, and times its readings of the scored notes."""

import logging
import time
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from pydantic import TypeAdapter

from chartsift.core.errors import UserError
from chartsift.core.example import Example, in_split
from chartsift.core.files import write_text
from chartsift.core.findings import Outcome
from chartsift.core.hashing import code_hash, digest
from chartsift.experiments.data import StudyData
from chartsift.experiments.plan import Arm
from chartsift.experiments.processes import in_new_process, peak_memory
from chartsift.kinds import kind_of
from chartsift.kinds.checklist.error_themes import with_error_rules
from chartsift.kinds.entity_kind import QUICK_ENCODER
from chartsift.kinds.extraction import extract_notes
from chartsift.kinds.pool import label_silver
from chartsift.labels.split import training_part
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry
from chartsift.learn.trainable import Partner
from chartsift.learn.trainer import Trainer
from chartsift.models.runtime import Runtime
from chartsift.models.settings import AUTO, ModelSettings
from chartsift.models.shipped import ready_made
from chartsift.project import Project
from chartsift.tasks.task import Task

log = logging.getLogger(__name__)
_READING_CODE = ("kinds", "models", "text")


class TimedReading(NamedTuple):
    """One pass of a checkpoint over the scored notes, and what it cost."""

    outcomes: list[Outcome]
    seconds: float  # with the loading of models
    cpu_seconds: float
    memory: int  # peak bytes
    gpu_memory: int


class Trial(NamedTuple):
    """One reading of one fold, with the checkpoint that made it."""

    seed: int
    repeat: int
    version: str
    revisions: dict[str, str]  # of the models, by name
    silver: int  # machine-labelled texts that it learned from
    funnel: dict[str, int]  # what became of the pool
    reading: TimedReading


def run_trials(project: Project, arm: Arm, data: StudyData, remeasure: bool = False) -> list[Trial]:
    """Return an arm's trials, ordered by seed, then fold, then repeat."""
    trials, models = [], arm.models
    teachers = {models.teacher_name, models.adjudicator_name, models.skeptic_name}
    for seed, (fold, scored) in product(arm.method.seeds, enumerate(data.scored)):
        log.info("%s: seed %d%s", arm.name, seed, f", fold {fold + 1}" * (len(data.scored) > 1))
        checkpoint, silver, funnel = in_new_process(partial(_train, project, arm, data, seed, fold))
        revisions = {model.name: model.revision for model in checkpoint.card.models.values()}
        revisions |= {name: Runtime(models).revision(name) for name in sorted(teachers) if silver}
        for repeat in range(arm.method.repeats if seed == arm.method.seeds[0] else 1):
            reading = _reading(project, arm, checkpoint, scored, repeat, remeasure)
            trials.append(Trial(seed, repeat, checkpoint.card.version, revisions, silver, funnel, reading))
    return trials


def _train(project: Project, arm: Arm, data: StudyData, seed: int, fold: int) -> tuple[Checkpoint, int, dict[str, int]]:
    """Train in a registry that no champion is picked from. Return the checkpoint, its silver count and the funnel."""
    method, models = arm.method, arm.models
    if not method.starter and models.tagger == AUTO and ready_made(arm.task.name):  # that has learned the starter data
        models = models.model_copy(update={"tagger": QUICK_ENCODER})
    runtime = Runtime(models, project.runtime.calls)
    task, gold = _seeded(arm.task, seed), data.gold(arm.task.name, fold, method.adjudicated)
    partners = [Partner(_seeded(each, seed), data.gold(each.name, fold, method.adjudicated)) for each in arm.partners]
    for partner in partners:
        if not in_split(partner.examples, "train"):
            raise UserError(f"`{partner.task.name}` has no training labels. Add some, or drop it from `trained_with`.")
    if method.error_rules:
        task = with_error_rules(task, in_split(training_part(gold), "train"), method.error_rules, runtime)
    registry = CheckpointRegistry(project.cache / "experiments")
    trainer = Trainer(kind_of(task), runtime, registry, gold, None, partners, use_starter_data=method.starter)
    checkpoint = trainer.starter() if method.stage == "starter" else trainer.from_gold()
    if checkpoint is None:
        raise UserError(f"`{arm.task.name}` has no training labels. Add some, or set `stage: starter`.")
    if method.stage != "silver":
        return checkpoint, 0, {}
    if not data.pool:
        raise UserError("Silver labels need unlabelled notes that are not held out. Put some in notes/.")
    silver, _, funnel = label_silver(checkpoint, data.pool, runtime)
    return trainer.from_gold(silver) or checkpoint, len(silver), funnel


def _seeded(task: Task, seed: int) -> Task:
    return task.model_copy(update={"training": task.training.model_copy(update={"seed": seed})})


def _reading(
    project: Project, arm: Arm, checkpoint: Checkpoint, examples: Sequence[Example], repeat: int, remeasure: bool
) -> TimedReading:
    """Read the notes, or reuse a stored reading: its failed notes are read again, and its measurements stand."""
    notes = [(example.note_id, example.text) for example in examples]
    read = partial(_read_notes, checkpoint, arm.models, arm.method.revise)
    inputs = [checkpoint.card.version, arm.models.model_dump(), arm.method.revise, notes, repeat]
    path = project.cache / "experiments" / "readings" / f"{digest(inputs, code_hash(*_READING_CODE))}.json"
    if remeasure or not path.exists():
        reading = in_new_process(partial(read, notes))
    else:
        reading = TypeAdapter(TimedReading).validate_json(path.read_bytes())
        if failed := [index for index, outcome in enumerate(reading.outcomes) if outcome.status == "failed"]:
            again = in_new_process(partial(read, [notes[index] for index in failed]))
            for index, outcome in zip(failed, again.outcomes, strict=True):
                reading.outcomes[index] = outcome
    write_text(path, TypeAdapter(TimedReading).dump_json(reading).decode())
    return reading


def _read_notes(
    checkpoint: Checkpoint, models: ModelSettings, revise: bool, notes: list[tuple[str, str]]
) -> TimedReading:
    """Read and time the notes with no cache of calls, so that every model really runs."""
    import torch

    began, began_cpu = time.perf_counter(), time.process_time()
    outcomes = extract_notes(checkpoint, notes, Runtime(models), revise)
    on_gpu = torch.cuda.max_memory_reserved() if models.device == "cuda" else 0
    return TimedReading(outcomes, time.perf_counter() - began, time.process_time() - began_cpu, peak_memory(), on_gpu)
