"""A task of any kind."""

from typing import Annotated

from pydantic import Field

from chartsift.tasks.checklist_schema import ChecklistTask
from chartsift.tasks.schema import SpansTask

Task = Annotated[SpansTask | ChecklistTask, Field(discriminator="kind")]
SCHEMAS: dict[str, type[SpansTask] | type[ChecklistTask]] = {"spans": SpansTask, "checklist": ChecklistTask}
