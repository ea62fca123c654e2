"""Declares the key and the columns of every table that a step stores."""

from typing import Any

import polars as pl

from chartsift.core.findings import Candidate, Finding
from chartsift.core.review_item import ReviewItem
from chartsift.ingest.intake import MESSAGE_SCHEMA
from chartsift.ingest.merge import MERGED_SCHEMA, VERSION_SCHEMA
from chartsift.ingest.read import REJECTED_SCHEMA
from chartsift.metrics.tally import Score
from chartsift.store.parquet import Table
from chartsift.store.records import columns_of
from chartsift.surveillance.correction_tables import CORRECTION_SCHEMA, STATED_SCHEMA
from chartsift.surveillance.known_events import KNOWN_EVENT_SCHEMA
from chartsift.surveillance.site_reader import ADAPTER_SCHEMA, MISREAD_SCHEMA
from chartsift.surveillance.tables import SCHEMAS


def _text(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, pl.String)


def _whole(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, pl.Int64)


_DOCUMENTS = _text("json")  # nested values that only Python reads
_EXTENT, _EVIDENCE = _whole("start_char", "end_char"), _whole("evidence_start", "evidence_end")
_CANDIDATES = _whole("unit") | columns_of(Candidate)
_FINDING = {f"{name}_char" if name in ("start", "end") else name: type_ for name, type_ in columns_of(Finding).items()}
_ANSWERS = {
    **_text("task", "note_id", "section", "item", "answer"),
    "probability": pl.Float64,
    **_EVIDENCE,
    **_text("model_version", "source", "decided_by", "decision_id"),
}
_METRICS = {
    **_text("task", "model_version", "stage", "labels", "split", "system", "gold_version"),
    **columns_of(Score),
    **_whole("notes", "failed"),
}
_TRAIL = {
    **_text("task", "note_id", "label"),
    **_EXTENT,
    "proposers": pl.String,
    **dict.fromkeys(["tagger_score", "adjudicator_score", "skeptic_score"], pl.Float64),
    "outcome": pl.String,
}

# Notes and residents
RAW_NOTES = Table("raw_notes", MERGED_SCHEMA)
NOTE_VERSIONS = Table("note_versions", VERSION_SCHEMA, "note_versions")
FILE_MESSAGES = Table("file_messages", MESSAGE_SCHEMA)
REJECTED = Table("rejected", REJECTED_SCHEMA, "rejected")
NOTES = Table("notes/{month}", {**RAW_NOTES.columns, **_text("text_hash")}, "notes")
SECTIONS = Table("sections/{month}", _text("note_id", "section") | _EXTENT, "sections")
ROSTER = Table("surveillance/roster", SCHEMAS["roster"], "roster")
SETTINGS = Table("surveillance/settings", SCHEMAS["settings"], "settings")
SHIFTS = Table("surveillance/shifts", SCHEMAS["shifts"], "shifts")
CONCEPTS = Table("surveillance/concepts", SCHEMAS["concepts"], "concepts")
DRUG_CLASSES = Table("surveillance/drug_classes", SCHEMAS["drug_classes"], "drug_classes")
PSYCHOTROPICS = Table("surveillance/psychotropics", SCHEMAS["psychotropics"], "psychotropics")
CLUES = Table("surveillance/clues/{month}", SCHEMAS["clues"], "clues")
READINGS = Table("surveillance/readings/{month}", SCHEMAS["readings"])
KNOWN_EVENTS = Table("surveillance/known_events", KNOWN_EVENT_SCHEMA, "known_events")
INDEX_DATES = Table("surveillance/index_dates", _text("patient_id", "facility") | {"index_date": pl.Date})

# People's corrections of facts, and what the reader has learned from them
CORRECTIONS = Table("surveillance/corrections", CORRECTION_SCHEMA, "corrections")
STATED_MEANINGS = Table("surveillance/stated_meanings", STATED_SCHEMA, "stated_meanings")
MISREAD = Table("surveillance/misread", MISREAD_SCHEMA)
SITE_READER = Table("{task}/site_reader", ADAPTER_SCHEMA)

# Labels. They are kept, so that the last valid ones outlive an invalid file.
GOLD = Table("{task}/gold", _DOCUMENTS, kept=True)
NAMED_NOTES = Table("{task}/named_notes", _text("note_id"), kept=True)
AGREEMENT = Table(
    "{task}/agreement", _text("task", "label") | {"kappa": pl.Float64} | _whole("notes"), "agreement", kept=True
)
DECISIONS = Table(
    "{task}/decisions",
    {
        **_text("task", "decision_id", "note_id", "action"),
        **_EXTENT,
        **_text("label", "new_label", "decided_by", "decided_at"),
        **_whole("row_number"),
    },
    "decisions",
    kept=True,
)

# Checkpoints and their scores
STARTER = Table("{task}/starter")
GOLD_CHECKPOINT = Table("{task}/gold_checkpoint")
SILVER_CHECKPOINT = Table("{task}/silver_checkpoint")
SILVER_IN_USE = Table("{task}/silver_in_use", _TRAIL, "silver_labels")
EVALUATION = Table("{task}/evaluation", _METRICS)
VALIDATION_COUNTS = Table("{task}/validation_counts", _DOCUMENTS)
LAST_SCORES = Table("{task}/metrics/{version}", _METRICS, kept=True)
ERRORS = Table("{task}/errors/{version}", _DOCUMENTS)
CHAMPION = Table("{task}/champion", kept=True)

# Silver labels and the review queue. A silver table's version is that of the checkpoint that made it.
POOL = Table("{task}/pool", _DOCUMENTS)
POOL_CANDIDATES = Table("{task}/pool_candidates", _CANDIDATES)
POOL_FINDINGS = Table("{task}/pool_findings", _whole("unit") | columns_of(Finding))
NEWEST_SILVER = Table("{task}/silver", kept=True)
SILVER_EXAMPLES = Table("{task}/silver/{version}", _DOCUMENTS, kept=True)
SILVER_TRAIL = Table("{task}/silver/{version}/trail", _TRAIL, kept=True)
LIKELY_ERRORS = Table("{task}/likely_errors", columns_of(ReviewItem))
REVIEW_QUEUE = Table("{task}/review_queue", columns_of(ReviewItem))

# What a model found. It is stored by version, so that a new champion never disturbs the published results.
SERVED = Table("{task}/served/{version}")
CANDIDATES = Table(SERVED.path + "/candidates/{month}", _CANDIDATES)
FINDINGS = Table(
    SERVED.path + "/findings/{month}",
    _text("task", "model_version", "note_id", "section") | _FINDING | _text("text"),
    "findings",
)
COVERAGE = Table(
    SERVED.path + "/coverage/{month}",
    _text("task", "model_version", "note_id", "text_hash", "status", "reason"),
    "coverage",
)
SPAN_READINGS = Table(SERVED.path + "/readings/{month}", SCHEMAS["readings"])
MEANINGS = Table(SERVED.path + "/meanings/{month}", SCHEMAS["meanings"], "meanings")

# What is published
PUBLISHED_MODEL = Table(
    "{task}/published_model", _text("task", "kind", "model_version", "previous_version", "champion", "why"), "tasks"
)
MODEL_VERSIONS = Table(
    "{task}/model_versions",
    _text("task", "model_version", "stage", "created_at", "base_model", "base_revision", "gold_version", "card"),
    "model_versions",
)
METRICS = Table("{task}/all_metrics", _METRICS, "metrics")
OVERRIDES = Table(
    "{task}/overrides",
    _text("task", "note_id", "label") | _EXTENT | {"stands": pl.Boolean} | _text("text", "who", "decision_id"),
    "overrides",
)
OVERRIDE_MEANINGS = Table("{task}/override_meanings", SCHEMAS["meanings"], "meanings")
ANSWERS = Table("{task}/section_answers", _ANSWERS, "answers")
NOTE_ANSWERS = Table("{task}/note_answers", _ANSWERS, "note_answers")
PATIENT_ANSWERS = Table(
    "{task}/patient_answers",
    {
        **_text("task", "patient_id", "item", "answer"),
        **_whole("notes_with_answer", "notes_read"),
        **_text("model_version", "facility"),
    },
    "patient_answers",
)
ANSWER_CHANGES = Table(
    "{task}/answer_changes",
    _text("task", "note_id", "item", "old_answer", "new_answer") | _EVIDENCE | _text("old_version", "new_version"),
    "answer_changes",
)
WAREHOUSE = Table("warehouse")
REPORTS = Table("reports")
EVALUATION_REPORT = Table("{task}/evaluation_report")

# What SQL models can read, by the name after `raw_`. They compare the published results with the previous version's.
PREVIOUS = {"previous_findings": FINDINGS, "previous_coverage": COVERAGE}
SQL_SOURCES = {table.sql: table for table in list(globals().values()) if isinstance(table, Table) and table.sql}
SQL_SOURCES |= PREVIOUS
