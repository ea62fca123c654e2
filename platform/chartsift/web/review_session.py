"""Finds the review page's open questions, and records their answers. Nothing here loads a model."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path

import polars as pl

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.files import input_files
from chartsift.core.findings import Finding
from chartsift.core.grouping import group_by
from chartsift.core.hashing import digest, file_hash, text_hash
from chartsift.core.review_item import ReviewItem
from chartsift.ingest.exclusions import exclusions_hash
from chartsift.kinds import kind_of
from chartsift.labels.adjudications import apply_adjudications
from chartsift.labels.annotators import MergedAnnotations, merge_annotators
from chartsift.labels.decisions import adjudication_sheet
from chartsift.labels.label_names import LabelNames, answer_in, label_names_of
from chartsift.labels.read import read_gold
from chartsift.pipeline.stored import champion_version, find_notes, months_of, published_version
from chartsift.pipeline.tables import FINDINGS, RAW_NOTES, REVIEW_QUEUE
from chartsift.project import Project
from chartsift.review.page_choices import ReviewerChoice, rows_for
from chartsift.review.page_questions import ReviewQuestion, open_questions
from chartsift.review.queue import rank
from chartsift.store.records import from_frame
from chartsift.tasks.task import Task
from chartsift.web.visit import Refusal


class AlreadyDecided(UserError):
    """Raised when a question was settled or changed while a reviewer was looking at it."""


def questions(project: Project, name: str, opened: str | None = None) -> list[ReviewQuestion]:
    """Return the open questions: those on an `opened` note, then the queue, checked against today's label files."""
    task, lookup = project.task(name), partial(find_notes, project)
    names, merged = label_names_of(task), _merged(project, task)
    decided = apply_adjudications(
        project.adjudications(name), task, merged.examples, lookup, project.state, project.config.notes.date_order
    )
    stored = from_frame(entry.read(), ReviewItem) if (entry := project.store.find(REVIEW_QUEUE.of(name))) else []
    live = [*decided.requeued, *merged.disagreements]
    items = rank([*live, *(item for item in stored if item.reason != "annotators_disagree")], [])
    items = [
        *(ReviewItem("opened", 0, key, note.text) for key, note in lookup([opened] if opened else []).items()),
        *items,
    ]

    labelled = {(e.note_id, e.text): e for e in decided.examples if e.known is None}
    notes = lookup({item.note_id for item in items if (item.note_id, item.text) not in labelled})
    texts = {note_id: note.text for note_id, note in notes.items()}
    predicted = _predicted(project, task, texts)
    decisions = group_by(decided.decisions, lambda decision: (decision.note_id, decision.text_hash))
    found: dict[str, ReviewQuestion] = {}
    for item in items:
        before = labelled.get((item.note_id, item.text))
        if before is None and texts.get(item.note_id) == item.text:
            before = predicted[item.note_id]
        elif before is None or item.reason == "unlabelled":  # its text has changed, or it has been labelled
            continue
        on_text = decisions[item.note_id, text_hash(item.text)]
        for question in open_questions(item, before, on_text, names.items):
            if _still_applies(question, names):
                found.setdefault(question.key, question)
    return list(found.values())


def record_choice(
    project: Project, name: str, choice: ReviewerChoice, who: str, open_now: Callable[[], list[ReviewQuestion]]
) -> str:
    """Record an answer, and return its note's id. The file is locked meanwhile, so only one answer counts."""
    sheet = adjudication_sheet(project.adjudications(name))
    with sheet.lock():
        still_open = open_now()
        question = next((q for q in still_open if q.key == choice.question), None)
        if question is None:
            raise AlreadyDecided("That question has been settled in the meantime, so your answer was not saved.")
        others = [q for q in still_open if q.item.note_id == question.item.note_id and not q.is_whole]
        if question.is_whole and choice.action == "keep" and others:
            raise AlreadyDecided("The model has marked more in this note in the meantime. Please look at that first.")
        names = label_names_of(project.task(name))
        try:
            rows = rows_for(choice, question, names)
        except UserError as error:  # it is about this choice alone
            raise Refusal(str(error)) from None
        sheet.add_step(who, rows)
    return question.item.note_id


def _still_applies(question: ReviewQuestion, names: LabelNames) -> bool:
    """Say whether a question still fits the task and the gold, which may have changed since it was queued."""
    item = question.item
    for label in filter(None, (item.label, item.suggestion)):
        answer = answer_in(label)
        if not (answer[1] in names.items.get(answer[0], ()) if answer else label in names.labels):
            return False
    if item.reason != "likely_error" or names.items or not item.label:
        return True
    return (item.start, item.end, item.label) in question.standing.spans


def _merged(project: Project, task: Task) -> MergedAnnotations:
    """Return the task's merged gold, which is read again only when its inputs have changed."""
    files = [(str(path), file_hash(path)) for path in input_files(project.gold(task.name))]
    notes = project.store.find(RAW_NOTES)
    forgotten = exclusions_hash(project.forgotten, project.forgotten_record)
    inputs = digest(files, task.model_dump_json(), notes and notes.version, forgotten)
    return _read_gold(project.root, task.name, inputs)


@lru_cache(maxsize=8)
def _read_gold(root: Path, name: str, _inputs: str) -> MergedAnnotations:
    project = Project(root)
    return merge_annotators(read_gold(project.gold(name), project.task(name), partial(find_notes, project)))


def _predicted(project: Project, task: Task, texts: Mapping[str, str]) -> dict[str, Example]:
    """Return what the published model found in each text, without any person's decision."""
    version = published_version(project, task.name) or champion_version(project, task.name)
    tables = [project.store.find(FINDINGS.of(task.name, version, month)) for month in months_of(project)]
    scans = [table.scan() for table in tables if table]
    findings = defaultdict(list)
    if scans and texts:
        rows = pl.concat(scans).filter(pl.col("note_id").is_in(list(texts)), pl.col("label").is_in(list(task.labels)))
        frame = rows.rename({"start_char": "start", "end_char": "end"}).collect()
        for note_id, words, finding in zip(frame["note_id"], frame["text"], from_frame(frame, Finding), strict=True):
            if finding.stands and texts[note_id][finding.start : finding.end] == words:
                findings[note_id].append(finding)
    kind = kind_of(task)
    return {note_id: Example(note_id, text, *kind.as_labels(findings[note_id])) for note_id, text in texts.items()}
