"""A project's own Dagster instance, and what the jobs keep in it."""

import glob
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import dagster as dg
import yaml
from filelock import FileLock

from chartsift.core.errors import UserError
from chartsift.core.files import write_text
from chartsift.core.hashing import digest
from chartsift.models.hub import user_cache
from chartsift.project import Project
from chartsift.resources.cluster import CLUSTER_FILE, Cluster, is_cluster, is_held, need_extra, read_cluster

if TYPE_CHECKING:
    from chartsift.resources.launcher import WorkerLauncher

MONTHS = dg.DynamicPartitionsDefinition(name="month")
TASK_TAG, LANE_TAG, WORKER_TAG = "chartsift/task", "chartsift/lane", "chartsift/worker"
ONLY_STALE_TAG = "chartsift/only_stale"  # a run without it, such as one started by hand, redoes its steps
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}  # the run config that prints no events
COUNT_TAG = "chartsift/count"  # asks a run to leave the ids of the notes that reached a model
_TAKEN_TAG, _OWNER_KEY = "chartsift/taken", "chartsift/project"
_MONTH_TAG = "dagster/partition"
_RANGE_TAGS = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"
_UNDER_WAY = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]
_GRACE_SECONDS = 30  # for a run to take its lock
_SETTINGS = Path(__file__).with_name("dagster.yaml")


def dagster_home(project: Project) -> Path:
    """In a cluster project this raises unless both servers can be used."""
    project.prepare()
    home, settings = project.cache / "dagster", yaml.safe_load(_SETTINGS.read_bytes())
    if is_cluster(project):
        cluster = read_cluster(project)
        join(project, cluster)
        settings |= cluster.dagster_settings(project)
        settings["concurrency"]["runs"]["max_concurrent_runs"] = -1  # the workers are the limit
    write_text(home / "dagster.yaml", yaml.safe_dump(settings))
    if glob.escape(str(home)) == str(home):
        return home
    # Dagster reads its settings' path as a pattern, so under `Oak [copy]` it would find none and turn telemetry on.
    alias = user_cache() / "homes" / digest(str(home))
    alias.parent.mkdir(parents=True, exist_ok=True)
    try:
        alias.symlink_to(home, target_is_directory=True)
    except OSError:  # it is there already, or else Windows lets only some accounts make links
        if not alias.is_symlink():
            raise UserError(
                f"Dagster cannot use a path with [, * or ? in it, and no link to it could be made in {alias.parent}. "
                f"Rename or move {project.root}."
            ) from None
    return alias


def join(project: Project, cluster: Cluster) -> None:
    """Checks the servers, and takes the database for this folder: two projects would fail each other's runs."""
    need_extra()
    from dagster_postgres import PostgresRunStorage

    from chartsift.resources.launcher import check_servers

    check_servers(cluster)
    storage = PostgresRunStorage(cluster.dagster_settings(project)["storage"]["postgres"]["postgres_url"])
    if (owner := storage.get_cursor_values({_OWNER_KEY}).get(_OWNER_KEY)) is None:
        storage.set_cursor_values({_OWNER_KEY: str(project.root)})
    elif owner != str(project.root):
        raise UserError(
            f"The database at {cluster.postgres} serves the project at {owner}. Mount that project at that path on "
            f"every machine. A copy needs a database of its own, or no {CLUSTER_FILE}."
        )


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


def reached_file(project: Project, run_id: str) -> Path:
    return project.cache / "runs" / f"{run_id}.json"


def runs_under_way(instance: dg.DagsterInstance, project: Project) -> list[dg.DagsterRun]:
    """Marks killed runs as failed. Dagster would show them as started for ever, and they would block their lane."""
    living = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run = record.dagster_run
        if not _is_gone(instance, project, record):
            living.append(run)
        elif (fresh := instance.get_run_by_id(run.run_id)) and not fresh.is_finished:
            instance.report_run_failed(fresh, "Its process is gone.")
    return living


def _is_gone(instance: dg.DagsterInstance, project: Project, record: dg.RunRecord) -> bool:
    run = record.dagster_run
    since = time.time() - (_GRACE_SECONDS if record.start_time else 10 * _GRACE_SECONDS)
    if run.status == dg.DagsterRunStatus.QUEUED or record.update_timestamp.timestamp() > since:
        return False
    if is_held(run_lock(project, run.run_id).lock_file):
        return False
    if (task := run.tags.get("dagster-celery/task_id")) and not record.start_time and _TAKEN_TAG not in run.tags:
        # A run may wait hours for a worker. Its grace starts when it is first missed in Redis: a tag resets the clock.
        if not cast("WorkerLauncher", instance.run_launcher).is_waiting(task):
            instance.add_run_tags(run.run_id, {_TAKEN_TAG: "true"})
        return False
    # A run lets go of its lock just after its last step, and just before it reports success.
    events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    return all(event.timestamp <= since for event in events)


def range_tags(months: Sequence[str]) -> dict[str, str]:
    return {_MONTH_TAG: months[0]} if len(months) == 1 else {_RANGE_TAGS[0]: months[0], _RANGE_TAGS[1]: months[-1]}


def months_of_run(run: dg.DagsterRun, order: Sequence[str]) -> Sequence[str]:
    first, last = (run.tags.get(tag, run.tags.get(_MONTH_TAG)) for tag in _RANGE_TAGS)
    return order[order.index(first) : order.index(last) + 1] if first in order and last in order else []
