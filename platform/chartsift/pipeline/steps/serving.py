"""The steps that run a task's champion over a month: `candidates`, `entities` or `answers`, and `meanings`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import polars as pl

from chartsift.core.findings import DROPPED, Candidate, Unit
from chartsift.kinds import kind_of
from chartsift.kinds.base import join_sections
from chartsift.learn.checkpoints import Checkpoint
from chartsift.pipeline.build import StepInputs
from chartsift.pipeline.jobs import SERVE
from chartsift.pipeline.sources import CARE_TASK, VOCABULARY
from chartsift.pipeline.step import step
from chartsift.pipeline.tables import (
    CANDIDATES,
    CHAMPION,
    COVERAGE,
    FINDINGS,
    INDEX_DATES,
    MEANINGS,
    NOTES,
    READINGS,
    SECTIONS,
    SITE_READER,
    SPAN_READINGS,
)
from chartsift.store.parquet import StoredTable
from chartsift.store.records import from_groups, to_groups
from chartsift.surveillance.site_reader import read_again
from chartsift.surveillance.tables import meanings_table, readings_table

_NOTES_AT_ONCE = 10_000
_CODE = ("kinds", "models", "text")
_IN_THE_KEY = {CHAMPION: lambda *_: None}  # each version's tables are stored apart, and stay valid for that version


class _Batch(NamedTuple):
    """Some of a month's notes, cut into sections."""

    first: int  # the number of its first section in the month
    starts: list[int]  # of each section in its note
    units: list[Unit]
    hashes: dict[str, str]  # of each note's text


def _skipped(inputs: StepInputs, checkpoint: Checkpoint) -> dict[str, str]:
    """Return why the task leaves each of some notes unread, by note id."""
    dates = inputs.table(INDEX_DATES).read() if inputs.declares(INDEX_DATES) else INDEX_DATES.frame()
    return kind_of(checkpoint.card.task).skipped_notes(inputs.table(NOTES).scan(), dates)


def _batches(inputs: StepInputs, skipped: Mapping[str, str]) -> Iterator[_Batch]:
    first, sections = 0, inputs.table(SECTIONS).scan()
    for notes in (
        inputs.table(NOTES).scan().select("note_id", "text", "text_hash").collect().iter_slices(_NOTES_AT_ONCE)
    ):
        texts = dict(notes.select("note_id", "text").iter_rows())
        rows = sections.join(notes.lazy(), on="note_id", how="semi", maintain_order="left").collect().rows()
        rows = [row for row in rows if row[0] not in skipped]
        units = [
            Unit(texts[note_id][start:end], note_id, section, number)
            for note_id, note_rows in groupby(rows, lambda row: row[0])
            for number, (_, section, start, end) in enumerate(note_rows)
        ]
        yield _Batch(first, [row[2] for row in rows], units, dict(notes.select("note_id", "text_hash").iter_rows()))
        first += len(rows)


@step(SERVE, [CANDIDATES], [SECTIONS, NOTES, CHAMPION], _CODE, aligned_with=[SECTIONS, NOTES], narrowed=_IN_THE_KEY)
def candidates(inputs: StepInputs) -> StoredTable:
    """A row is a candidate that the champion proposes in a section."""
    checkpoint, frames = inputs.registry.get(inputs.version), [CANDIDATES.frame()]
    for batch in _batches(inputs, _skipped(inputs, checkpoint)):
        proposed = kind_of(checkpoint.card.task).propose(checkpoint, batch.units, inputs.runtime)
        frames.append(to_groups(proposed, Candidate).with_columns(pl.col("unit") + batch.first))
    return inputs.save({CANDIDATES: pl.concat(frames)}, model_version=inputs.version)


@step(SERVE, [FINDINGS, COVERAGE], [CANDIDATES, SECTIONS, NOTES, CHAMPION], _CODE, narrowed=_IN_THE_KEY)
def findings(inputs: StepInputs) -> StoredTable:
    """A row is a candidate after revision. Each note also gets a status: ok, skipped or failed."""
    checkpoint, stored = inputs.registry.get(inputs.version), inputs.table(CANDIDATES).scan()
    skipped, about = _skipped(inputs, checkpoint), (inputs.task, inputs.version)
    found_frames, status_frames = [FINDINGS.frame()], [COVERAGE.frame()]
    for batch in _batches(inputs, skipped):
        in_batch = stored.with_columns(pl.col("unit") - batch.first)
        in_batch = in_batch.filter(pl.col("unit").is_between(0, len(batch.units), closed="left"))
        proposed = from_groups(in_batch.collect(), Candidate, len(batch.units))
        outcomes = kind_of(checkpoint.card.task).revise(checkpoint, batch.units, proposed, inputs.runtime)
        found = []
        statuses: list[tuple[str | None, ...]] = [
            (*about, note_id, text_hash, "skipped", skipped[note_id])
            for note_id, text_hash in batch.hashes.items()
            if note_id in skipped
        ]
        for note_id, group in groupby(zip(batch.units, batch.starts, outcomes, strict=True), lambda row: row[0].owner):
            sections = list(group)
            _, status, reason = join_sections((start, outcome._replace(findings=[])) for _, start, outcome in sections)
            statuses.append((*about, note_id, batch.hashes[note_id], status, reason))
            for unit, start, outcome in sections if status == "ok" else []:
                where = (*about, note_id, unit.section)
                found += [(*where, *f.shifted(start), unit.text[f.start : f.end]) for f in outcome.findings]
        found_frames.append(FINDINGS.frame(found))
        status_frames.append(COVERAGE.frame(statuses))
    table, coverage = pl.concat(found_frames), pl.concat(status_frames)
    counts = {"notes": coverage.height, **Counter(coverage["status"]), **Counter(table["action"])}
    return inputs.save({FINDINGS: table, COVERAGE: coverage}, model_version=inputs.version, **counts)


@step(
    SERVE,
    [MEANINGS, SPAN_READINGS],
    [FINDINGS, NOTES, READINGS, VOCABULARY, CARE_TASK],
    ["surveillance", "models", "text"],
    aligned_with=[FINDINGS],
)
def meanings(inputs: StepInputs) -> StoredTable:
    """A row says what an entity means. For the 4M task, the mentions that only the reader found are here too."""
    spans = inputs.table(FINDINGS).scan().filter(pl.col("answer").is_null(), ~pl.col("action").is_in(DROPPED))
    notes, read, own = inputs.table(NOTES).scan(), inputs.table(READINGS).read(), SPAN_READINGS.frame()
    if read.is_empty():  # with no 4M task, only the notes that have a span are read
        wanted = notes.join(spans, on="note_id", how="semi", maintain_order="left").collect()
        read = own = readings_table(wanted, inputs.earlier(SPAN_READINGS), inputs.runtime)
    notes = notes.join(read.lazy().select("note_id", "words"), on="note_id")
    if inputs.declares(SITE_READER) and (adapters := inputs.find(SITE_READER)):
        notes = read_again(notes, adapters.read(), inputs.runtime)
    is_care_task = inputs.task == inputs.value(CARE_TASK)
    found = meanings_table(inputs.task, "model", spans, notes, inputs.value(VOCABULARY), is_care_task)
    return inputs.save({MEANINGS: found, SPAN_READINGS: own})
