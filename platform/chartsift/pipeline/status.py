"""Puts a project's state in words for `status` and `run`. No note text is in them."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from chartsift.core.errors import UserError
from chartsift.ingest.intake import message_lines
from chartsift.pipeline.failures import open_failures
from chartsift.pipeline.jobs import LEARN_SLOWLY
from chartsift.pipeline.staleness import CODE, Staleness
from chartsift.pipeline.step import Step
from chartsift.pipeline.stored import champion_version, months_of
from chartsift.pipeline.tables import (
    CHAMPION,
    CORRECTIONS,
    COVERAGE,
    FILE_MESSAGES,
    FINDINGS,
    GOLD,
    RAW_NOTES,
    REJECTED,
    WAREHOUSE,
)
from chartsift.project import Project

_MOST_LINES, _MOST_MONTHS = 20, 6


class Status(NamedTuple):
    """What `status` prints, under these headings."""

    summary: list[str]
    stale: list[str]
    rejected: list[str]
    failed: list[str]


def status_of(state: Staleness) -> Status:
    """Describe a project's models, and what is stale, rejected or failed in it."""
    project, graph = state.project, state.graph
    summary = [f"{totals(project)['notes']:,} notes in {len(state.months)} months", *file_messages(project, "warning")]
    failed = table_faults(project)
    try:
        project.check_task_names()
    except UserError as error:
        failed.append(f"tasks: {error}")
    failed += {message: f"{step.name}: {message}" for step, message in open_failures(state).items()}.values()
    for task in graph.tasks:
        if champion := state.find(CHAMPION.of(task)):
            stage, version, why = map(champion.facts.__getitem__, ("stage", "version", "why"))
            behind = state.published(task) not in (None, version)
            staying = f"; {state.published(task)} stays published until history is redone" * behind
            summary.append(f"{task}: {stage} model {version} ({'; '.join(why)}){staying}")
        slow = graph.of_job(LEARN_SLOWLY, task)
        if later := [step.name.partition("/")[2] for step in graph.with_descendants(state.stale(slow), slow)]:
            summary.append(f"{task}: {', '.join(later)} will follow; `run --full` does them now")
        failed += [f"{task}: {n} notes, retried on the next run: {why}" for why, n in _failed_notes(project, task)]
    return Status(summary, list(_stale_lines(state)), rejections(project), failed)


def _stale_lines(state: Staleness) -> Iterator[str]:
    """Yield a line for each step that is a cause of staleness, and one for all that follow from them."""
    prompt = [step for step in state.graph.steps if not step.slow]
    stale = state.stale(prompt)
    causes = [step for step in stale if _changed_sources(state, step) or state.graph.ancestors(step).isdisjoint(stale)]
    for step in causes:
        parts = state.stale_parts(step)
        changed = _changed_sources(state, step) or sorted(
            {name for part in parts for name in state.changed(step, part)}
        )
        names = ["chartsift's code" if name == CODE else name for name in changed if name != step.name]
        why = f"{' and '.join(names)} {'have' if len(names) > 1 else 'has'} changed" if names else "not built yet"
        months = sorted({part.month for part in parts if part.month})
        when = f" of {', '.join(months) if len(months) <= _MOST_MONTHS else f'{len(months)} months'}" * bool(months)
        yield f"{step.name}{when}: {'chartsift has been upgraded' if CODE in changed else why}"
    if following := [step.name for step in state.graph.with_descendants(stale, prompt) if step not in causes]:
        yield f"built from those: {', '.join(following)}"


def _changed_sources(state: Staleness, step: Step) -> list[str]:
    """Name the files and settings that have changed since a step last read them."""
    built = [(part, stored.inputs) for part in state.stale_parts(step) if (stored := state.output(step, part))]
    changed = {name for part, inputs in built for name in state.changed(step, part) if name in inputs}
    return [] if CODE in changed else [source.label for source in step.sources if source.name in changed]


def totals(project: Project) -> dict[str, int]:
    """Count the notes, the rejected rows, and the notes that a model failed on."""
    raw = project.store.find(RAW_NOTES)
    failed = sum(count for task in project.task_names for _, count in _failed_notes(project, task))
    return {"notes": raw.rows if raw else 0, "rejected": raw.facts["rejected"] if raw else 0, "failed": failed}


def table_faults(project: Project) -> list[str]:
    """List the SQL models that could not be built into the published warehouse, and the tests that fail in it."""
    tables = stored.facts.get("tables", {}) if (stored := project.store.find(WAREHOUSE)) else {}
    tests = [f"{name}.{test}" for name, table in tables.items() for test, rows in table["broken"].items() if rows]
    return [table["fault"] for table in tables.values() if table["fault"]] + [
        f"The table test {t} fails." for t in tests
    ]


def file_messages(project: Project, *kinds: str) -> list[str]:
    """List what intake says of the files in notes/: how a `new` one was read, or a `warning`."""
    lines = message_lines(stored.read(), kinds) if (stored := project.store.find(FILE_MESSAGES)) else []
    return lines[:_MOST_LINES] + [f"And {len(lines) - _MOST_LINES:,} more about notes/."] * (len(lines) > _MOST_LINES)


def rejections(project: Project) -> list[str]:
    """List the notes, labels and corrections that were not taken, and why."""
    lines = []
    if rejected := project.store.find(REJECTED):
        groups = rejected.read().group_by("source_file", "reason", maintain_order=True)
        firsts = groups.agg(pl.col("row_number").min(), pl.len())
        for file, reason, first, count in firsts.head(_MOST_LINES).iter_rows():
            rows = "" if first is None else f", row {first}" + (f" and {count - 1} more" if count > 1 else "")
            lines.append(f"Not taken: notes/{file}{rows}: {reason.removeprefix(f'{file}, ')}")
        lines += ["The table `rejected` has the rest."] * (firsts.height > _MOST_LINES)
    lines += [f"Not read: {file}: no task that is on has that name." for file in project.stray_labels()[:_MOST_LINES]]
    if corrections := project.store.find(CORRECTIONS):
        lines += [f"Not applied: {fault}" for fault in corrections.facts["unapplied"][:_MOST_LINES]]
    for task in project.task_names:
        places = gold.facts["unapplied"] if (gold := project.store.find(GOLD.of(task))) else []
        lines += [f"Not applied: {place}: no note has that id." for place in places[:_MOST_LINES]]
    return lines


def _failed_notes(project: Project, task: str) -> list[tuple[str, int]]:
    """Count the notes that the champion failed on, by reason."""
    version, statuses = champion_version(project, task), [COVERAGE.frame()]
    for month in months_of(project):
        if (found := project.store.find(FINDINGS.of(task, version, month))) and found.facts.get("failed"):
            statuses.append(project.store.get(COVERAGE.of(task, version, month)).read())
    return sorted(pl.concat(statuses).filter(status="failed")["reason"].value_counts().rows())
