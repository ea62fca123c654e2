"""The steps that publish: a task's `published_model`, its `overrides` or `roll_ups`, and the `warehouse`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from filelock import FileLock

from chartsift.core.files import replacing, scratch, write_json
from chartsift.core.findings import DROPPED
from chartsift.core.hashing import digest
from chartsift.kinds.checklist.answer_tables import ModelAnswers, answer_rows
from chartsift.metrics.sql_functions import SQL_FUNCTIONS
from chartsift.pipeline.build import StepInputs
from chartsift.pipeline.jobs import PUBLISH
from chartsift.pipeline.sources import FORGOTTEN_FILE, SQL_FILES, VOCABULARY
from chartsift.pipeline.step import step
from chartsift.pipeline.stored import PUBLISHED_FILE, gold_in, notes_by_id, published_versions
from chartsift.pipeline.tables import (
    ANSWER_CHANGES,
    ANSWERS,
    CHAMPION,
    COVERAGE,
    FINDINGS,
    GOLD,
    LAST_SCORES,
    METRICS,
    MODEL_VERSIONS,
    NOTE_ANSWERS,
    NOTES,
    OVERRIDE_MEANINGS,
    OVERRIDES,
    PATIENT_ANSWERS,
    PREVIOUS,
    PUBLISHED_MODEL,
    RAW_NOTES,
    READINGS,
    SQL_SOURCES,
    WAREHOUSE,
)
from chartsift.review.overrides import override_rows
from chartsift.store.build_warehouse import build_warehouse
from chartsift.store.parquet import StoredTable, Table
from chartsift.surveillance.tables import meanings_table, readings_table

_ANSWER_TABLES = [ANSWERS, NOTE_ANSWERS, PATIENT_ANSWERS, ANSWER_CHANGES]


def _scan(inputs: StepInputs, table: Table, version: str | None = None) -> pl.LazyFrame:
    """Return every month of a table as one."""
    return pl.concat([table.frame().lazy(), *(month.scan() for month in inputs.months(table, version))], how="diagonal")


@step(
    PUBLISH,
    [PUBLISHED_MODEL, MODEL_VERSIONS, METRICS],
    optional=[CHAMPION, FINDINGS, LAST_SCORES],
    narrowed={FINDINGS: lambda state, step, _: state.version_to_publish(step.task)},
)
def published_model(inputs: StepInputs) -> StoredTable:
    """The version whose results are shown: the champion once it has redone history. Every version's card comes too."""
    name, champion, (version, previous) = inputs.task, inputs.find(CHAMPION), inputs.narrowed(FINDINGS)
    cards = [each.card for each in inputs.registry.all() if each.card.task.name == name] if champion else []
    row: tuple[str | None, ...] = (name, None, None, None, None, None)
    if champion and version:
        kind = inputs.registry.get(version).card.task.kind
        row = (name, kind, version, previous or None, champion.facts["version"], "; ".join(champion.facts["why"]))
    versions = []
    for card in cards:
        base = card.models.get("base")
        about = (card.created_at, base and base.name, base and base.revision, card.gold_version)
        versions.append((name, card.version, card.stage, *about, card.model_dump_json()))
    scores = [found.read() for card in cards if (found := inputs.find(LAST_SCORES, card.version))]
    tables = {
        PUBLISHED_MODEL: PUBLISHED_MODEL.frame([row]),
        MODEL_VERSIONS: MODEL_VERSIONS.frame(versions),
        METRICS: pl.concat([METRICS.frame(), *scores]),
    }
    return inputs.save(tables, version=row[2], previous=row[3] or "")


@step(
    PUBLISH,
    [OVERRIDES, OVERRIDE_MEANINGS],
    [GOLD, PUBLISHED_MODEL, FINDINGS, RAW_NOTES, NOTES, READINGS, FORGOTTEN_FILE, VOCABULARY],
    ["review", "labels", "surveillance", "models", "text"],
)
def overrides(inputs: StepInputs) -> StoredTable:
    """A row is a span that a person put, confirmed or took away. The meanings of those that stand come with it."""
    gold, version = gold_in(inputs.table(GOLD)), inputs.table(PUBLISHED_MODEL).facts["version"]
    notes = notes_by_id(inputs.table, inputs.value(FORGOTTEN_FILE), {d.note_id for d in gold.decisions})
    found = _scan(inputs, FINDINGS, version).filter(~pl.col("action").is_in(DROPPED), pl.col("answer").is_null())
    decided = OVERRIDES.frame(override_rows(gold, notes, found) if version else [])
    theirs = pl.col("note_id").is_in(decided["note_id"].implode())
    wanted, known = (_scan(inputs, table).filter(theirs).collect() for table in (NOTES, READINGS))
    read = wanted.join(readings_table(wanted, known, inputs.runtime).select("note_id", "words"), on="note_id").lazy()
    said = meanings_table(inputs.task, "person", decided.lazy().filter("stands"), read, inputs.value(VOCABULARY))
    return inputs.save({OVERRIDES: decided, OVERRIDE_MEANINGS: said})


@step(PUBLISH, _ANSWER_TABLES, [GOLD, PUBLISHED_MODEL, FINDINGS, COVERAGE, NOTES], ["kinds", "text"])
def roll_ups(inputs: StepInputs) -> StoredTable:
    """A row is a checklist's answer for a section, with people's decisions. Those for notes and patients come too."""
    shown, previous = (
        ModelAnswers(
            inputs.registry.get(version).card, _scan(inputs, FINDINGS, version), _scan(inputs, COVERAGE, version)
        )
        if version and inputs.registry.has(version)
        else None
        for version in map(inputs.table(PUBLISHED_MODEL).facts.get, ("version", "previous"))
    )
    rows = answer_rows(_scan(inputs, NOTES), shown, previous, gold_in(inputs.table(GOLD)).decisions)
    return inputs.save({table: table.frame(rows[str(table.sql)]) for table in _ANSWER_TABLES})


@step(PUBLISH, [WAREHOUSE], [SQL_FILES], ["dbt_like_sql", "metrics"])
def warehouse(inputs: StepInputs, sources: Sequence[tuple[str, Table]], path: Path, lock: Path) -> StoredTable:
    """warehouse.duckdb: every SQL model, built into a fresh file that is swapped in whole."""
    shown = {task: inputs.table(PUBLISHED_MODEL.of(task)).facts for task, _ in sources if task}
    stored: dict[str, list[StoredTable | None]] = defaultdict(list)
    for task, table in sources:
        earlier = [(name, "previous") for name, same in PREVIOUS.items() if same.of(task) == table]
        for name, which in [(str(table.sql), "version"), *earlier]:
            version = shown[task][which] if "{version}" in table.path else None
            stored[name] += inputs.months(table, version) if "{month}" in table.path else [inputs.find(table)]
    with FileLock(lock), replacing(path) as draft, scratch(lock.parent) as folder:
        folder.mkdir()
        for name, table in SQL_SOURCES.items():  # an empty file gives the columns of a source that has no rows
            table.frame().write_parquet(folder / name)
        files = {name: [folder / name, *(t.file for t in stored[name] if t and t.file)] for name in SQL_SOURCES}
        built = build_warehouse(draft, inputs.value(SQL_FILES), files, path, SQL_FUNCTIONS)
        # A log that a writer left beside the old file would make the new one unopenable.
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
    versions = {task: facts for task, facts in shown.items() if facts["version"]}
    write_json(inputs.records / PUBLISHED_FILE, published_versions(inputs.records) | versions)
    return inputs.save(
        {},
        built_from=digest(inputs.versions),
        versions={task: facts["version"] for task, facts in versions.items()},
        tables={name: table._asdict() for name, table in built.items()},
    )
