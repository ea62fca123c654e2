"""The kinds of task, each behind one interface."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chartsift.kinds.kind import Kind
    from chartsift.tasks.task import Task


def kind_of(task: "Task") -> "Kind":
    from chartsift.kinds.checklist import Checklist
    from chartsift.kinds.generative import GenerativeSpans
    from chartsift.kinds.phrases import Phrases
    from chartsift.kinds.spans import Spans

    if task.kind == "phrases":
        return Phrases(task)
    if task.kind == "spans" and task.generative:
        return GenerativeSpans()
    return Checklist() if task.kind == "checklist" else Spans()
