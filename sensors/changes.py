"""The sensors. Each starts one job for the steps that are stale, and one keeps Dagster's source assets current."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property

import dagster as dg

from chartsift.assets.jobs import StepAssets
from chartsift.assets.versions import report_sources
from chartsift.core.hashing import digest
from chartsift.graph import staleness_of
from chartsift.pipeline.failures import open_failures
from chartsift.pipeline.jobs import INGEST, LEARN, LEARN_SLOWLY, SERVE, Job
from chartsift.pipeline.step import Step
from chartsift.pipeline.stored import queue_request
from chartsift.pipeline.tables import REVIEW_QUEUE
from chartsift.project import Project
from chartsift.resources.cluster import is_cluster
from chartsift.resources.instance import LANE_TAG, TASK_TAG, add_months, runs_under_way
from chartsift.resources.project import ProjectResource, without_note_text
from chartsift.sensors.backfill import MONTHS_A_RUN, months_taken, runs_of, share_out
from chartsift.sensors.run_requests import run_request
from chartsift.sensors.triggers import Triggers

_LONGEST_WAIT = 300  # seconds for work upstream, so that a stream of changes cannot put a job off for ever
_ON = dg.DefaultSensorStatus.RUNNING


def sensors(assets: StepAssets) -> list[dg.SensorDefinition]:
    """Return a sensor for each job of the graph, and the one for its sources."""

    def sensor_for(job: Job) -> dg.SensorDefinition:
        about = f"When its steps are stale: {job.description}"

        @dg.sensor(
            name=job.sensor,
            job=assets.jobs[job.name],
            description=about,
            minimum_interval_seconds=3,
            default_status=_ON,
        )
        def sensor(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SensorResult:
            tick = without_note_text(lambda: _Tick(context, project.open(), assets, job))
            requests = without_note_text(lambda: list(tick.requests()))
            return dg.SensorResult(requests, None if requests else "Nothing is due.", tick.triggers.cursor)

        return sensor

    @dg.sensor(minimum_interval_seconds=3, default_status=_ON)
    def changed_files(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SkipReason:
        """Records changes to your files and settings, so that the assets which read them show as unsynced."""
        site = project.open()
        versions = without_note_text(lambda: {source.name: source.version(site) for source in assets.graph.sources})
        report_sources(context.instance, versions)
        return dg.SkipReason("This sensor starts no runs.")

    return [changed_files, *map(sensor_for, dict.fromkeys(step.job for step in assets.graph.steps))]


class _Tick:
    """One look by one job's sensor."""

    def __init__(self, context: dg.SensorEvaluationContext, project: Project, assets: StepAssets, job: Job) -> None:
        self.project, self.instance, self.assets, self.job = project, context.instance, assets, job
        self.state = staleness_of(project)
        self.triggers = Triggers(context.cursor, time.time(), project.config.automation.attempts)
        self.runs = runs_under_way(context.instance, project)

    def requests(self) -> Iterator[dg.RunRequest]:
        graph = self.state.graph
        for task in graph.tasks if self.job.by_task else [None]:
            # A new step joins once Dagster has reloaded the graph with it.
            known = [step for step in graph.of_job(self.job, task) if step.name in self.assets.by_step]
            steps, months = self.state.due(self._asked_for(task, known))
            if months:
                yield from self._monthly(task, steps, months)
            elif steps and (key := self._run_key(task, steps, busy=bool(self._under_way(task)))):
                if self.job == LEARN and any(s.slow and set(graph.parents(s)) & set(steps) for s in graph.steps):
                    self._cancel_slow_runs(task)  # they are working from the old labels
                yield run_request(key, self.assets, steps)

    def _asked_for(self, task: str | None, steps: list[Step]) -> list[Step]:
        """Keep only the review queue's slow steps while somebody waits for it, and end a wait that is over."""
        if not task or not self._queue_asked_at(task):
            return steps
        queue = self.state.graph.writer(REVIEW_QUEUE.of(task))
        if not self.state.is_behind(queue):
            queue_request(self.project, task).unlink(missing_ok=True)
            return steps
        needed = {queue, *self.state.graph.ancestors(queue, lambda step: step.slow)}
        return [step for step in steps if step in needed]

    def _queue_asked_at(self, task: str | None) -> float | None:
        request = queue_request(self.project, task) if task and self.job == LEARN_SLOWLY else None
        return request.stat().st_mtime if request and request.exists() else None

    def _monthly(self, task: str | None, steps: Sequence[Step], months: list[str]) -> Iterator[dg.RunRequest]:
        order = add_months(self.instance, self.state.months)
        taken = months_taken(self._under_way(task), order)
        if self.job != SERVE or not is_cluster(self.project):  # one run at a time
            months = months[:MONTHS_A_RUN] if self.job == SERVE else months
            taken = set(months if self._under_way(task) else ())
        keys = {month: key for month in months if (key := self._run_key(task, steps, month in taken, month))}
        for share, tags in share_out(self.project, steps, list(keys), order):
            yield run_request(digest([keys[month] for month in share]), self.assets, steps, share, tags)

    def _run_key(self, task: str | None, steps: Sequence[Step], busy: bool, month: str | None = None) -> str | None:
        """Return a run key once the inputs have settled, and whatever the steps wait for is done or overdue."""
        automation = self.project.config.automation
        waits = {INGEST: automation.settle_seconds, LEARN: automation.settle_seconds}
        delay = (waits | {LEARN_SLOWLY: 60 * automation.quiet_minutes}).get(self.job, 0)
        wanted = self.state.wanted(self.state.graph.of_job(self.job, task), month)
        if asked_at := self._queue_asked_at(task):
            wanted, delay = f"{wanted} {asked_at}", 0
        if self._work_upstream(steps):
            built = [stored and stored.output for stored in map(self.state.output, steps)]
            wanted, delay = f"after {digest(built)}", max(delay, _LONGEST_WAIT)
        return self.triggers.due(f"{self.job.name}:{task}:{month}", wanted, delay, busy)

    def _work_upstream(self, steps: Sequence[Step]) -> bool:
        """Tell whether another job has yet to build an ancestor. New notes never wait for training."""
        ignored = (LEARN_SLOWLY, LEARN) if self.job == SERVE else (LEARN_SLOWLY,)
        ancestors = {a for step in steps for a in self.state.graph.ancestors(step, lambda a: a.job not in ignored)}
        return bool(self.state.stale(a for a in ancestors if a.job != self.job and a not in self._stuck))

    @cached_property
    def _stuck(self) -> set[Step]:
        """Return the steps that failed, with the rest of their runs."""
        graph = self.state.graph
        return {
            s
            for failed in open_failures(self.state)
            for s in graph.with_descendants([failed], graph.of_job(failed.job))
        }

    def _under_way(self, task: str | None) -> list[dg.DagsterRun]:
        """Return this job's runs for a task. Only slow learning waits for slow learning."""
        runs = runs_of(self.runs, self.job.name, task)
        return [run for run in runs if self.job == LEARN_SLOWLY or run.tags.get(LANE_TAG) != LEARN_SLOWLY.lane]

    def _cancel_slow_runs(self, task: str | None) -> None:
        for run in self.runs:
            if (run.tags.get(LANE_TAG), run.tags.get(TASK_TAG)) == (LEARN_SLOWLY.lane, task):
                self.instance.run_coordinator.cancel_run(run.run_id)
