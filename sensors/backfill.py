"""How a task's stale months are shared out as runs. The sensor, the schedule and `run` all ask here."""

from collections.abc import Iterable, Sequence
from math import ceil

import dagster as dg

from chartsift.pipeline.plan import ranges
from chartsift.project import Project
from chartsift.resources.cluster import is_cluster, workers
from chartsift.resources.instance import LANE_TAG, TASK_TAG, months_of_run

MONTHS_A_RUN = 6  # so that new notes never wait behind all of history
_LATER = {"dagster-celery/run_priority": "9"}  # in Redis, 0 goes first


def serve_runs(
    project: Project, task: str, months: Sequence[str], order: Sequence[str]
) -> list[tuple[list[str], dict[str, str]]]:
    """Each run's months and tags, most urgent first. A run loads its models once, so a worker gets one large share."""
    if not months or not is_cluster(project):
        return [(run, {}) for run in ranges(months, order)]
    count = max(len(workers(project)), 1)
    size = ceil(len(months) / (count * ceil(len(months) / (count * MONTHS_A_RUN))))
    shares = [run for first in range(0, len(months), size) for run in ranges(months[first : first + size], order)]
    # With a lane each they run side by side. All but the first give way to new notes and corrections.
    return [(run, {LANE_TAG: f"{task}:{run[0]}"} | (_LATER if place else {})) for place, run in enumerate(shares)]


def months_taken(runs: Iterable[dg.DagsterRun], task: str, order: Sequence[str]) -> set[str]:
    """The months that these runs serve for a task. A run that was started by hand may be any task's."""
    own = (run for run in runs if run.job_name == "serve" and run.tags.get(TASK_TAG, task) == task)
    return {month for run in own for month in months_of_run(run, order)}
