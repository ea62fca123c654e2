"""Schedules: what no change sets off."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg

from chartsift.assets.learn import full_keys
from chartsift.assets.serve import serve_keys
from chartsift.pipeline.intake import months_of
from chartsift.pipeline.months import unsectioned
from chartsift.pipeline.plan import months_to_serve, ranges
from chartsift.resources.instance import add_months, runs_under_way
from chartsift.resources.project import ProjectResource
from chartsift.sensors.backfill import months_taken, serve_runs
from chartsift.sensors.watch import request


def schedules(jobs: Mapping[str, Any], outputs: Mapping[str, str], zone: str | None) -> list[dg.ScheduleDefinition]:
    shared: dict[str, Any] = {"default_status": dg.DefaultScheduleStatus.RUNNING, "execution_timezone": zone}

    @dg.schedule(cron_schedule="0 1 * * *", job=jobs["section"], **shared)
    def nightly_sections(context: dg.ScheduleEvaluationContext, project: ProjectResource) -> Iterator[dg.RunRequest]:
        """Sections the months that are missing or stale, after the sensor has given up on them too."""
        site = project.open()
        for run in ranges(unsectioned(site), add_months(context.instance, months_of(site))):
            yield request(run[0], months=run)

    if not outputs:
        return [nightly_sections]

    @dg.schedule(cron_schedule="0 2 * * *", job=jobs["serve"], **shared)
    def nightly_backfill(context: dg.ScheduleEvaluationContext, project: ProjectResource) -> Iterator[dg.RunRequest]:
        """Serves the months that are missing or stale, or that hold failed notes."""
        site = project.open()
        order = add_months(context.instance, months_of(site))
        under_way = runs_under_way(context.instance, site)
        for task, output in outputs.items():
            taken = months_taken(under_way, task, order)
            stale = [month for month in months_to_serve(site, task, with_failures=True) if month not in taken]
            for months, tags in serve_runs(site, task, stale, order):
                yield request(f"{task}:{months[0]}", task, serve_keys(task, output), months, tags=tags)

    @dg.schedule(cron_schedule="0 3 * * 0", job=jobs["learn"], **shared)
    def weekly_silver() -> Iterator[dg.RunRequest]:
        """Redraws each task's pool, and redoes its silver labels and review queue."""
        for task, output in outputs.items():
            yield request(task, task, full_keys(task, output), slow=True)

    return [nightly_sections, nightly_backfill, weekly_silver]
