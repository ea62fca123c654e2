"""Puts a project's steps together as the one graph that Dagster, `run`, `status` and the sensors all work from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from chartsift.core.errors import UserError
from chartsift.forget.screen import screen
from chartsift.kinds import kind_of
from chartsift.pipeline import sources
from chartsift.pipeline.failures import has_failures
from chartsift.pipeline.staleness import Staleness
from chartsift.pipeline.step import Graph, Step
from chartsift.pipeline.steps import (
    checkpoints,
    corrections,
    gold,
    notes,
    publishing,
    residents,
    review_queue,
    serving,
    silver,
)
from chartsift.pipeline.stored import champion_version, published_version
from chartsift.pipeline.tables import (
    GOLD,
    INDEX_DATES,
    KNOWN_EVENTS,
    POOL_CANDIDATES,
    POOL_FINDINGS,
    PUBLISHED_MODEL,
    SITE_READER,
    WAREHOUSE,
)
from chartsift.project import Project
from chartsift.report import steps as report
from chartsift.report.data_summary import SiteState
from chartsift.report.rendering import task_page
from chartsift.report.site_state import missing_data, seen_alerts
from chartsift.tasks.load import is_task_name, site_files
from chartsift.tasks.task import Task


def graph_of(project: Project) -> Graph:
    """Return the project's graph. An invalid file never stops this: the step that reads the file says what is wrong."""
    tasks = _tasks(project)
    steps = [_raw_notes(project), residents.roster, residents.vocabulary, notes.notes, notes.sections, residents.clues]
    steps += [residents.known_events, corrections.corrections]
    for name in tasks:
        steps += [*_learning_steps(name, tasks), *_result_steps(project, name, tasks[name])]
    steps += [
        s for s in (residents.index_dates, residents.readings) if any(s.writes[0] in step.reads for step in steps)
    ]
    return Graph([*steps, *_publishing_steps(project, steps, list(tasks))])


def staleness_of(project: Project) -> Staleness:
    """Take a snapshot of what is stale in a project."""
    return Staleness(project, graph_of(project))


def site_state(project: Project) -> SiteState:
    """Return what the pages show of a project beside its warehouse, as it is now."""
    config = project.config
    return SiteState(config.surveillance, seen_alerts(project.root), _failures(project), config.notes.time_zone)


def _failures(project: Project, _: str = "") -> dict[str, str]:
    return missing_data(staleness_of(project)) if has_failures(project) else {}


def _raw_notes(project: Project) -> Step:
    # Names and rooms can show that more notes are a forgotten person's.
    naming: list[sources.AnySource] = [sources.VOCABULARY, sources.SURVEILLANCE_SETTINGS]
    return notes.raw_notes.also(naming if project.forgotten.exists() else [], screen=partial(screen, project))


def _learning_steps(name: str, tasks: Mapping[str, Task | None]) -> Iterator[Step]:
    """Yield a task's steps from its labels to its champion and its review queue."""
    task, others = tasks[name], [other for other in tasks if other != name]
    adapters = {each.name: each.training.adapter for each in tasks.values() if each and each.training.adapter}
    partners = [other for other in others if other in adapters and adapters[other] == adapters.get(name)]
    for step in (checkpoints.gold_checkpoint, checkpoints.silver_checkpoint, review_queue.likely_errors):
        yield step.of(name).also(map(GOLD.of, partners), partners=partners)
    for step in (
        gold.gold,
        checkpoints.starter,
        checkpoints.champion,
        silver.pool_candidates,
        review_queue.review_queue,
    ):
        yield step.of(name)
    yield checkpoints.evaluation.also([sources.PHRASE_JUDGE] if task and task.is_judged else []).of(name)
    dates = [INDEX_DATES] if task and task.reads_index_dates else []
    yield silver.pool.of(name).also(dates, map(GOLD.of, others), other_tasks=others)
    if task and not kind_of(task).silver_uses_revised_pool:
        yield silver.silver_labels.of(name)
    else:
        yield silver.pool_entities.of(name)
        yield silver.silver_labels.also([POOL_FINDINGS, POOL_CANDIDATES]).of(name)


def _result_steps(project: Project, name: str, task: Task | None) -> list[Step]:
    """List a task's steps from its champion to what the warehouse shows of it."""
    versions = (champion_version(project, name), published_version(project, name))
    in_service = [project.registry.get(v).card.task for v in versions if v and project.registry.has(v)]
    known = [each for each in [*in_service, task] if each]
    dates = [INDEX_DATES] if any(each.reads_index_dates for each in known) else []
    output = known[0].output if known else "entities"
    after = {"entities": [serving.meanings, publishing.overrides], "answers": [publishing.roll_ups]}[output]
    if output == "entities" and name == _care_task(project):
        after[:1] = corrections.site_reader, serving.meanings.also(optional=[SITE_READER])
    candidates = serving.candidates.also(dates)
    return [
        replace(candidates, aligned_with=[*candidates.aligned_with, *dates]).of(name),
        serving.findings.also(dates).of(name, output),
        *(step.of(name) for step in [publishing.published_model, *after]),
    ]


def _care_task(project: Project) -> str | None:
    with suppress(UserError):  # the settings are invalid
        return project.config.surveillance.task
    return None


def _publishing_steps(project: Project, steps: Sequence[Step], tasks: Sequence[str]) -> list[Step]:
    """List the warehouse, which reads every table that SQL models can, and the reports."""
    tables = [(step.task, table) for step in steps for table in step.writes if table.sql]
    # Neither one task's failure nor a slip in the incident log or the corrections holds back the other results.
    typed = [KNOWN_EVENTS, *corrections.corrections.writes]
    optional = [table for task, table in tables if task or table in typed]
    warehouse = publishing.warehouse.also(
        [*(table for _, table in tables if table not in optional), *map(PUBLISHED_MODEL.of, tasks)],
        optional,
        sources=tables,
        path=project.warehouse,
        lock=project.publish_lock,
    )
    failures = sources.Source("failures", "what has failed", _failures, _failures)
    pages = [replace(report.reports, file=project.reports / "index.html").also([failures], failures=failures)]
    shown = stored.facts.get("versions", {}) if (stored := project.store.find(WAREHOUSE)) else {}
    for task in tasks:  # a task with no published model has no page
        file = project.reports / task_page(task, "evaluation") if task in shown else None
        pages.append(replace(report.evaluation_report.of(task), file=file))
    opened = partial(report.published_warehouse, project)
    return [
        replace(warehouse, file=project.warehouse),
        *(page.also(warehouse=opened, folder=project.reports) for page in pages),
    ]


def _tasks(project: Project) -> dict[str, Task | None]:
    """Return the tasks that are on, with None for one whose file is invalid."""
    try:
        names = project.task_names
    except UserError:  # the settings are invalid
        built = [name for name in project.store.parts(GOLD) if project.store.find(GOLD.of(name))]
        names = sorted({*built, *filter(is_task_name, site_files(project.tasks))})
    tasks: dict[str, Task | None] = dict.fromkeys(names)
    for name in names:
        with suppress(UserError):
            tasks[name] = project.task(name)
    return tasks
