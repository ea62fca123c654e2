"""Finds the checkpoint that a project has in service for a task."""

import logging

from chartsift.graph import staleness_of
from chartsift.kinds import kind_of
from chartsift.learn.checkpoints import Checkpoint
from chartsift.learn.trainer import Trainer
from chartsift.models.runtime import Runtime
from chartsift.pipeline.jobs import LEARN
from chartsift.pipeline.stored import champion_of, champion_version, pinned_checkpoint
from chartsift.pipeline.tables import CHAMPION
from chartsift.project import Project
from chartsift.runner import Runner

log = logging.getLogger(__name__)


def in_service(task: str, project: Project, runtime: Runtime) -> Checkpoint:
    """Return a task's pinned checkpoint or its champion, which is trained now if there is none yet."""
    if pin := pinned_checkpoint(project.registry, task, project.config.pins.get(task)):
        return pin
    if task not in project.task_names and not champion_version(project, task):  # a built-in task that is not on
        project.prepare()
        return Trainer(kind_of(project.task(task)), runtime, project.registry).starter()
    if not champion_version(project, task):
        Runner(project, log.info).up_to(CHAMPION.of(task))
    elif (state := staleness_of(project)).stale(state.graph.of_job(LEARN, task)):
        log.warning("%s: its labels or settings have changed. `chartsift run` updates its model.", task)
    return champion_of(project, task)
