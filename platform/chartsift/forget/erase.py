"""Removes some notes' text from everything that chartsift has made.

What can be made again is deleted whole, so that no new table or page can be overlooked. Only what is costly to make
again is picked over: model calls, labels, pinned checkpoints, review files and journals.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import polars as pl

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.files import remove
from chartsift.core.hashing import text_hash
from chartsift.forget import IsForgotten
from chartsift.forget.checkpoints import checkpoints_made_from, remove_checkpoint, scrub_checkpoint
from chartsift.forget.review_files import scrub_reviews
from chartsift.labels.decisions import adjudication_sheet
from chartsift.labels.gold import GOLD_JSON
from chartsift.labels.shared_sheet import SharedSheet
from chartsift.models.call_cache import CallCache
from chartsift.pipeline.cleanup import clean_up_now
from chartsift.pipeline.stored import gold_in, stored_examples
from chartsift.pipeline.tables import GOLD
from chartsift.project import Project
from chartsift.report.folder import generated_files
from chartsift.store.records import documents_frame
from chartsift.surveillance.corrections import correction_sheet
from chartsift.tasks.load import starter_examples

_HOLD_NO_TEXT = ("dagster", "runs", "workers")


def erase(project: Project, is_forgotten: IsForgotten, staying: Collection[str]) -> None:
    """Remove the forgotten notes' text, once no step is running. `staying` holds the ids of the other notes."""

    def stays(example: Example) -> bool:
        return not is_forgotten(example.note_id, example.patient_id, example.facility)

    with project.in_use(alone=True):
        made = [path for path in project.cache.glob("*") if path.name not in _HOLD_NO_TEXT]
        made += [Path(f"{project.warehouse}{end}") for end in ("", ".wal", ".tmp")]
        made += generated_files(project.reports)
        for path in made:
            if not path.name.startswith(project.calls.name):
                remove(path)
        scrub_reviews(project.root / "review", is_forgotten)

        labelled = stored_examples(project)
        others = [example for name in project.store.parts(GOLD) for example in starter_examples(name)]
        others += filter(stays, labelled)
        theirs = [example for example in labelled if not stays(example)]
        _scrub_journals(project, is_forgotten, theirs)
        exposed = checkpoints_made_from(project, is_forgotten)
        owners = {*staying, *(example.note_id for example in others)}
        CallCache(project.calls).keep_only(owners, text_too=not theirs and not exposed)
        for checkpoint in exposed:
            if checkpoint.card.version in project.config.pins.values():
                scrub_checkpoint(checkpoint, others, theirs)
            else:
                remove_checkpoint(project, checkpoint)
        _scrub_stored_labels(project, is_forgotten)
        clean_up_now(project, spare_weights=False)  # nothing says what weights with no checkpoint were trained on


def decision_sheets(project: Project) -> list[SharedSheet]:
    """Return the corrections of facts, and each sheet of adjudications that has a journal, even if its task is off."""
    journals = sorted((project.root / "adjudications").glob(".*.csv.journal"))
    return [correction_sheet(project.root), *(adjudication_sheet(path.with_name(path.stem[1:])) for path in journals)]


def _scrub_journals(project: Project, is_forgotten: IsForgotten, theirs: list[Example]) -> None:
    """Remove the decisions on forgotten notes from the journals that the pages keep."""
    texts = {(example.note_id, text_hash(example.text)) for example in theirs}
    for sheet in decision_sheets(project):
        with suppress(UserError):  # `forget` lists a damaged one
            sheet.scrub_journal(
                lambda row: (
                    is_forgotten(row.get("note_id"), None, None) or (row.get("note_id"), row.get("text_hash")) in texts
                )
            )


def _scrub_stored_labels(project: Project, is_forgotten: IsForgotten) -> None:
    """Remove the forgotten notes from the stored gold, silver labels and scores."""
    for table in project.store.tables(kept=True):
        if not (entry := project.store.find(table)) or not entry.file:
            continue
        if table == GOLD.of(table.path.partition("/")[0]):
            gold = gold_in(entry)
            gone = {e.note_id for e in gold.examples if is_forgotten(e.note_id, e.patient_id, e.facility)}
            gone |= {d.note_id for d in gold.decisions if is_forgotten(d.note_id, None, None)}
            gone |= {d.note_id for d in gold.disputes if is_forgotten(d.note_id, None, None)}
            less = gold._replace(
                examples=[example for example in gold.examples if example.note_id not in gone],
                decisions=[decision for decision in gold.decisions if decision.note_id not in gone],
                disputes=[dispute for dispute in gold.disputes if dispute.note_id not in gone],
            )
            if less != gold:
                project.store.put(table, documents_frame([less], GOLD_JSON), entry.facts)
            continue
        frame = entry.read()
        rows = map(json.loads, frame["json"]) if frame.columns == ["json"] else frame.iter_rows(named=True)
        stay = [not is_forgotten(row.get("note_id"), row.get("patient_id"), row.get("facility")) for row in rows]
        if not all(stay):
            project.store.put(table, frame.filter(pl.Series(stay)), entry.facts)
