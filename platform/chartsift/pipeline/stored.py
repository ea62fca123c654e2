"""Reads what the steps have stored: notes by id, the last valid gold, and which model is in service."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.files import read_json
from chartsift.ingest.archive import Archive
from chartsift.ingest.exclusions import ExclusionList
from chartsift.ingest.intake import labelled_notes
from chartsift.kinds import kind_of
from chartsift.labels.gold import GOLD_JSON, Gold, load_gold
from chartsift.labels.note_matching import FoundNotes
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry
from chartsift.pipeline.tables import CHAMPION, GOLD, INDEX_DATES, NOTE_VERSIONS, NOTES, RAW_NOTES
from chartsift.project import Project
from chartsift.store.parquet import StoredTable, Table
from chartsift.store.records import frame_documents
from chartsift.tasks.task import Task

PUBLISHED_FILE, CHAMPIONS_FOLDER = "published.json", "champions"  # in the project's state folder


def open_archive(state: Path) -> Archive:
    """Return the copies of every export that was ever read, from a project's state folder."""
    return Archive(state / "intake")


def months_of(project: Project) -> list[str]:
    """List the months that hold notes."""
    return list(raw.facts["months"]) if (raw := project.store.find(RAW_NOTES)) else []


def notes_by_id(
    find: Callable[[Table], StoredTable | None],
    exclusions: Callable[[], ExclusionList],
    ids: Collection[str],
    past: bool = False,
    last_gold: Callable[[], Sequence[Example]] = tuple,
) -> FoundNotes:
    """Look notes up by id, with `past` also those that have been withdrawn or replaced, which a label may still name.

    The answer also tells which labels are about someone who was forgotten.
    """
    notes = raw.scan() if (raw := find(RAW_NOTES)) else None
    if past and notes is not None and (versions := find(NOTE_VERSIONS)):
        notes = labelled_notes(notes, versions.scan())
    return FoundNotes(notes, ids, exclusions, last_gold)


def find_notes(project: Project, ids: Collection[str]) -> FoundNotes:
    """Look up the notes that some labels or decisions name."""
    return notes_by_id(
        project.store.find, project.exclusions, ids, past=True, last_gold=partial(stored_examples, project)
    )


def unlabelled(
    months: Sequence[StoredTable], index_dates: StoredTable | None, task: Task, gold: Sequence[Example]
) -> Iterator[Example]:
    """Yield the notes that a task reads and that nobody has labelled whole.

    They come in the order of a hash of their text: a random sample that changes little as notes arrive.
    """
    if not months:
        return
    notes = pl.concat([month.scan() for month in months], how="diagonal")
    skipped = kind_of(task).skipped_notes(notes, index_dates.read() if index_dates else INDEX_DATES.frame())
    labelled = {(example.note_id, example.text) for example in gold if example.known is None}
    rows = notes.sort("text_hash", "note_id").select("note_id", "text", "patient_id", "facility").collect()
    for note_id, text, patient_id, facility in rows.iter_rows():
        if (note_id, text) not in labelled and note_id not in skipped:
            yield Example(note_id, text, patient_id=patient_id, facility=facility)


def unlabelled_notes(project: Project, task: Task, gold: Sequence[Example]) -> Iterator[Example]:
    """Yield a project's unlabelled notes in a stable random order."""
    months = [notes for month in months_of(project) if (notes := project.store.find(NOTES.of(month=month)))]
    return unlabelled(months, project.store.find(INDEX_DATES), task, gold)


def gold_in(table: StoredTable) -> Gold:
    return frame_documents(table.read(), GOLD_JSON)[0]


def stored_gold(project: Project, task: str) -> Gold:
    """Return a task's gold as it was when its files were last valid."""
    return gold_in(project.store.get(GOLD.of(task)))


def stored_examples(project: Project) -> list[Example]:
    """Return the gold examples of every task that was ever on."""
    tables = (project.store.find(GOLD.of(task)) for task in project.store.parts(GOLD))
    return [example for table in tables if table for example in gold_in(table).examples]


def current_gold(project: Project, task: str) -> Gold:
    """Read a task's gold from its files as they are now."""
    lookup = partial(find_notes, project)
    return load_gold(
        project.task(task),
        project.gold(task),
        project.adjudications(task),
        project.state,
        lookup,
        project.config.notes.date_order,
    )


def queue_request(project: Project, task: str) -> Path:
    """Return the file that is there while somebody is waiting for a task's review queue."""
    return project.cache / "queue_requests" / task


def champion_version(project: Project, task: str) -> str | None:
    return stored.facts["version"] if (stored := project.store.find(CHAMPION.of(task))) else None


def champion_of(project: Project, task: str) -> Checkpoint:
    """Return the checkpoint that is in service for a task."""
    return project.registry.get(project.store.get(CHAMPION.of(task)).facts["version"])


def pinned_checkpoint(registry: CheckpointRegistry, task: str, version: str | None) -> Checkpoint | None:
    """Return the checkpoint that a task's pin names, if it has one."""
    if version is not None and (not registry.has(version) or registry.get(version).card.task.name != task):
        raise UserError(f"chartsift.toml, at `pins.{task}`: the task has no such version. See `chartsift models list`.")
    return registry.get(version) if version else None


def published_versions(state: Path) -> dict[str, dict[str, str]]:
    """Return, by task, the `version` whose results are in the warehouse and the `previous` one."""
    return dict(read_json(state / PUBLISHED_FILE, {}))


def published_version(project: Project, task: str) -> str | None:
    return published_versions(project.state).get(task, {}).get("version")
