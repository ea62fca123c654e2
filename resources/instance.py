"""A project's own Dagster instance, and what the jobs keep in it."""

import glob
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from chartsift.hashing import digest
from chartsift.models.hub import user_cache
from chartsift.project import Project
from chartsift.store.files import write_text

MONTHS = dg.DynamicPartitionsDefinition(name="month")
TASK_TAG, LANE_TAG = "chartsift/task", "chartsift/lane"
_UNDER_WAY = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]
_GRACE_SECONDS = 30  # for a run to take its lock
_SETTINGS = Path(__file__).with_name("dagster.yaml")


def dagster_home(project: Project) -> Path:
    home = project.cache / "dagster"
    write_text(home / "dagster.yaml", _SETTINGS.read_text(encoding="utf-8"))
    if glob.escape(str(home)) == str(home):
        return home
    # Dagster reads its settings' path as a pattern, so under `Oak [copy]` it would find none and turn telemetry on.
    alias = user_cache() / "homes" / digest(str(home))
    alias.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        alias.symlink_to(home, target_is_directory=True)
    return alias


def add_months(instance: dg.DagsterInstance, months: Iterable[str]) -> list[str]:
    """Returns all partitions in the order that they were added, which is the order that ranges follow."""
    known = set(instance.get_dynamic_partitions("month"))
    if new := sorted(set(months) - known):
        instance.add_dynamic_partitions("month", new)
    return list(instance.get_dynamic_partitions("month"))


def run_lock(project: Project, run_id: str) -> FileLock:
    """A run holds this while it lives. The system frees it however the process ends."""
    (project.cache / "runs").mkdir(parents=True, exist_ok=True)
    return FileLock(project.cache / "runs" / f"{run_id}.lock")


def runs_under_way(instance: dg.DagsterInstance, project: Project) -> list[dg.DagsterRun]:
    """Marks killed runs as failed. Dagster would show them as started for ever, and they would block their lane."""
    living = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run, silent = record.dagster_run, time.time() - record.update_timestamp.timestamp()
        grace = _GRACE_SECONDS if record.start_time else 10 * _GRACE_SECONDS
        if run.status != dg.DagsterRunStatus.QUEUED and silent > grace and _is_free(project, run.run_id):
            if (fresh := instance.get_run_by_id(run.run_id)) and not fresh.is_finished:
                instance.report_run_failed(fresh, "Its process is gone.")
        else:
            living.append(run)
    return living


def _is_free(project: Project, run_id: str) -> bool:
    try:
        with run_lock(project, run_id).acquire(blocking=False):
            return True
    except Timeout:
        return False


def range_tags(months: Sequence[str]) -> dict[str, str]:
    if len(months) == 1:
        return {"dagster/partition": months[0]}
    return {"dagster/asset_partition_range_start": months[0], "dagster/asset_partition_range_end": months[-1]}
