"""The Dagster resource through which assets and sensors reach the project."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import dagster as dg
from pydantic import PrivateAttr

from chartsift.core.errors import UserError, describe
from chartsift.core.files import write_json
from chartsift.core.progress import progress_sent_to
from chartsift.graph import graph_of
from chartsift.pipeline.build import build_step
from chartsift.pipeline.step import Graph
from chartsift.project import Project
from chartsift.resources.cluster import WORKER_NAME
from chartsift.resources.instance import COUNT_TAG, WORKER_TAG, reached_file, run_lock
from chartsift.scaffold import make_demo
from chartsift.store.parquet import StoredTable

T = TypeVar("T")


def without_note_text(work: Callable[[], T]) -> T:
    """Call `work`, and raise any error as a bare message. Dagster stores a failure's whole chain of exceptions."""
    try:
        return work()
    except Exception as error:
        message = describe(error)
    raise dg.Failure(message)


class ProjectResource(dg.ConfigurableResource):  # type: ignore[type-arg]
    """The project folder, and through it the store, the checkpoints and the loaded models."""

    root: str
    is_demo: bool = False  # the sample project, which is made when it is first opened
    _graph: tuple[Project, Graph] | None = PrivateAttr(None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        if context.run is None or context.instance is None:  # a sensor or a schedule
            yield self
            return
        project, run_id = self.open(), context.run.run_id
        self._graph = project, without_note_text(lambda: graph_of(project))
        log_in_run = partial(context.instance.report_engine_event, dagster_run=context.run)
        with (lock := run_lock(project, run_id)), progress_sent_to(log_in_run):
            if worker := os.environ.get(WORKER_NAME):
                context.instance.add_run_tags(run_id, {WORKER_TAG: worker})
            yield self
            if COUNT_TAG in context.run.tags:
                write_json(reached_file(project, run_id), list(project.runtime.calls.reached))
        Path(lock.lock_file).unlink(missing_ok=True)

    def open(self) -> Project:
        return without_note_text(lambda: Project(make_demo(Path(self.root)) if self.is_demo else self.root))

    def build(self, name: str, months: Collection[str], redo: bool) -> dict[str | None, StoredTable]:
        """Build a step as the project declares it at the start of this run, and return its output by month."""

        def work() -> dict[str | None, StoredTable]:
            if not self._graph or name not in self._graph[1].by_name:
                raise UserError(f"{name} is no longer in the project's graph. Reload the definitions.")
            project, graph = self._graph
            return build_step(project, graph, graph.by_name[name], months, redo)

        return without_note_text(work)
