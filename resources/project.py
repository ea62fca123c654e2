"""The project that every asset works on."""

from collections.abc import Callable
from typing import TypeVar

import dagster as dg

from chartsift.errors import UserError
from chartsift.pipeline.problems import attempt
from chartsift.project import Project

T = TypeVar("T")


class ProjectResource(dg.ConfigurableResource):  # type: ignore[type-arg]
    """The project folder, and through it the store, the checkpoints and the loaded models."""

    root: str

    def open(self) -> Project:
        return Project(self.root)

    def step(self, name: str, work: Callable[[Project], T]) -> T:
        """Dagster stores a failure's whole chain of exceptions, so it is given a message free of note text."""
        try:
            project = self.open()
            return attempt(project, name, lambda: work(project))
        except UserError as error:
            message = str(error)
        raise dg.Failure(message)
