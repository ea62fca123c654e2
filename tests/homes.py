"""Marked-up messages in, a warehouse out: the real meanings and SQL models, with no model and no Dagster.

A mark says what the reader would, as in ready/examples/README.md: `[fell](fall known)`, `[Ativan](drug started)`.
It is also an entity, under its concept's label, unless it is none of the 4Ms or has the tag `missed`.
The tag `doubtful` makes the reader only just sure of it.
A mark that starts with a label, as in `[ulcer](wound)`, is an entity with no concept.
"""

import re
from collections import defaultdict
from datetime import datetime

import numpy as np
import polars as pl

from chartsift.core.example import Span
from chartsift.core.hashing import text_hash
from chartsift.ingest.exclusions import ExclusionList
from chartsift.ingest.settings import NoteSettings
from chartsift.metrics.sql_functions import SQL_FUNCTIONS
from chartsift.models.heads import HEADS
from chartsift.pipeline.tables import SQL_SOURCES
from chartsift.store.build_warehouse import build_warehouse
from chartsift.store.sql_models import sql_models
from chartsift.store.warehouse import open_warehouse
from chartsift.surveillance.attribution import ResidentDirectory
from chartsift.surveillance.known_events import known_events_table
from chartsift.surveillance.reading import WORD
from chartsift.surveillance.roster import read_roster, residents_of, stays_of
from chartsift.surveillance.settings import Surveillance
from chartsift.surveillance.tables import clues_table, meanings_table, settings_tables, vocabulary_tables
from chartsift.surveillance.vocabulary import NO_DOMAIN, read_vocabulary
from chartsift.tasks.markup import parse_markup


def message(note_id, when, patient_id, marked, **more):
    """`when` is in 2026, as `03-14 08:00`. `more` holds other columns of notes, `task`, `status` or `answers`.

    `decided` is the note marked up with what a person put or, with the tag `removed`, took away.
    """
    written_at = when and datetime.fromisoformat(when if when[4] == "-" else f"2026-{when}")
    return {"note_id": note_id, "written_at": written_at, "patient_id": patient_id, "marked": marked} | more


def reading_of(example):
    """The bytes that the reader would store for a text if it agreed with the marks."""
    words = np.array([(*word.span(), 0, 0, 0, 0, 0) for word in re.finditer(r"\w+|\S", example.text)], WORD)
    for start, end, tags in sorted(example.spans, key=lambda span: span.start - span.end):
        inside, (concept, *others) = (words["start"] < end) & (words["end"] > start), tags.split()
        words["percent"][inside] = (60 if "doubtful" in others else 100) * (concept in HEADS["concept"])
        assert set(others) <= {"missed", "doubtful", *HEADS["assertion"], *HEADS["course"], *HEADS["action"]}, tags
        for head, classes in HEADS.items():
            words[head][inside] = next((classes.index(tag) for tag in tags.split() if tag in classes), 0)
    return words.tobytes()


def entities_of(example, vocabulary):
    labels = {name: concept.label for name, concept in vocabulary.concepts.items()}
    labels |= {"drug": "medication", "dnr": "what_matters", "full_code": "what_matters"}
    for start, end, tags in example.spans:
        first, *others = tags.split()
        if "missed" not in others and labels.get(first) != NO_DOMAIN:
            yield Span(start, end, labels.get(first, first))


def _columns(span, text):
    return {"label": span.label, "start_char": span.start, "end_char": span.end, "text": text[span.start : span.end]}


class Home:
    def __init__(self, root, messages, roster=None, **settings):
        rows, vocabulary = defaultdict(list), read_vocabulary(root / "vocabulary.yaml")
        for given in messages:
            example = parse_markup(given["marked"])
            when, task = given["written_at"], given.get("task", "four_ms")
            note = {"facility": "Elm", "source_file": "export.csv", "month": f"{when:%Y-%m}" if when else "undated"}
            rows["notes"].append(note := note | given | {"text": example.text, "text_hash": text_hash(example.text)})
            about = note | {"task": task, "model_version": "v1", "source": "model"}
            rows["coverage"].append({"status": "ok"} | about)
            rows["words"].append(reading_of(example))
            for span in entities_of(example, vocabulary):
                rows["findings"].append(about | _columns(span, example.text) | {"action": "unrevised"})
            rows["sections"].append(about | {"section": "body", "start_char": 0, "end_char": len(example.text)})
            for span in parse_markup(given.get("decided", "")).spans:
                label, *removed = span.label.split()
                rows["overrides"].append(about | _columns(span, example.text) | {"label": label, "stands": not removed})
            for item, answer in given.get("answers", {}).items():
                evidence = {"evidence_start": 0, "evidence_end": len(example.text)}
                rows["note_answers"].append(about | evidence | {"item": item, "answer": answer})
        rows["tasks"] = [{"task": task, "model_version": "v1"} for task in {row["task"] for row in rows["coverage"]}]
        tables = {name: pl.DataFrame(rows[name], dict(source.columns)) for name, source in SQL_SOURCES.items()}

        stays, notes = tables["roster"], tables["notes"]
        if roster:
            (root / "roster.csv").write_text(roster, encoding="utf-8")
            stays = read_roster(root / "roster.csv", NoteSettings())
        tables["roster"], facility = stays_of(stays, notes.lazy())
        tables |= settings_tables(Surveillance(**settings), facility) | vocabulary_tables(vocabulary)
        if (log := root / "known_events.csv").exists():
            forgotten, people = (
                ExclusionList(root / "none", root / "none"),
                residents_of(tables["roster"], notes.lazy(), facility),
            )
            tables["known_events"] = known_events_table(
                log, NoteSettings(), vocabulary, forgotten, tables["roster"], people
            )
        tables["clues"] = clues_table(notes, ResidentDirectory(tables["roster"]), vocabulary)
        read = notes.lazy().with_columns(words=pl.Series(rows["words"], dtype=pl.Binary))
        for task in tables["tasks"]["task"]:
            found, decided = (tables[name].lazy().filter(task=task) for name in ("findings", "overrides"))
            tables["meanings"].extend(meanings_table(task, "model", found, read, vocabulary, task == "four_ms"))
            tables["meanings"].extend(meanings_table(task, "person", decided.filter("stands"), read, vocabulary))
        for name, table in tables.items():
            table.write_parquet(root / f"{name}.parquet")
        self.path = root / "warehouse.duckdb"
        files = {name: [root / f"{name}.parquet"] for name in tables}
        self.built = build_warehouse(
            self.path, sql_models(root / "sql"), files, root / "published.duckdb", SQL_FUNCTIONS
        )
        assert not [(name, test) for name, own in self.built.items() for test, n in own.broken.items() if n]

    def sql(self, query):
        with open_warehouse(self.path) as db:
            return db.execute(query).fetchall()
