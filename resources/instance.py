"""A project's own Dagster instance, and what the jobs keep in it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import dagster as dg

from chartsift.project import Project
from chartsift.store.files import write_text

MONTHS = dg.DynamicPartitionsDefinition(name="month")
TASK_TAG, LANE_TAG = "chartsift/task", "chartsift/lane"
_SETTINGS = Path(__file__).with_name("dagster.yaml")


def dagster_home(project: Project) -> Path:
    home = project.cache / "dagster"
    write_text(home / "dagster.yaml", _SETTINGS.read_text(encoding="utf-8"))
    return home


def add_months(instance: dg.DagsterInstance, months: Iterable[str]) -> list[str]:
    """Returns all partitions in the order that they were added, which is the order that ranges follow."""
    known = set(instance.get_dynamic_partitions("month"))
    if new := sorted(set(months) - known):
        instance.add_dynamic_partitions("month", new)
    return list(instance.get_dynamic_partitions("month"))


def range_tags(months: Sequence[str]) -> dict[str, str]:
    if len(months) == 1:
        return {"dagster/partition": months[0]}
    return {"dagster/asset_partition_range_start": months[0], "dagster/asset_partition_range_end": months[-1]}
