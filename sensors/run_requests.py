"""Asks Dagster for runs of steps. The sensors, the schedules and direct runs share this."""

from collections.abc import Mapping, Sequence

import dagster as dg

from chartsift.assets.jobs import StepAssets
from chartsift.pipeline.step import Step
from chartsift.resources.instance import LANE_TAG, ONLY_STALE_TAG, TASK_TAG, range_tags


def run_tags(steps: Sequence[Step], months: Sequence[str] = (), redo: bool = False) -> dict[str, str]:
    """Return the tags of a run of some steps. Unless it is to `redo` them, it skips those that are up to date."""
    job = next((step.job for step in steps if step.slow), steps[0].job)
    tags = {LANE_TAG: job.lane} | ({TASK_TAG: steps[0].task} if job.by_task else {})
    return tags | ({} if redo else {ONLY_STALE_TAG: "true"}) | (range_tags(months) if months else {})


def run_request(
    key: str,
    assets: StepAssets,
    steps: Sequence[Step],
    months: Sequence[str] = (),
    tags: Mapping[str, str] | None = None,
    redo: bool = False,
) -> dg.RunRequest:
    """Return a request for one run of some steps, over some months."""
    return dg.RunRequest(
        key,
        tags={**run_tags(steps, months, redo), **(tags or {})},
        asset_selection=assets.keys(steps),
        partition_key=months[0] if len(months) == 1 else None,
    )
