"""Turns a correction on a page into rows of fact_corrections.csv, one for each mention that it is about."""

from collections.abc import Sequence
from datetime import datetime

import duckdb
from pydantic import BaseModel, ConfigDict, Field

from chartsift.report.quotes import QueryRow
from chartsift.review.decision_rows import Cells
from chartsift.store.warehouse import records
from chartsift.surveillance.corrections import CorrectionKind
from chartsift.web.visit import Refusal

NOTE_IS_WRONG = "note_is_wrong"  # why something did not happen, though the model read the note rightly
_OF_AN_EPISODE = ("did_not_happen", "other_resident", "same_event")  # the rest are about one mention

_MENTIONS = """select entity_id, note_id, concept, facts.text as quote, start_char,
        notes.text[sentence_start + 1 : sentence_end] as sentence
    from facts join notes using (note_id)
    where entity_id in (select unnest(?::text[])) and concept is not null
    order by facts.written_at, note_id, start_char"""
# An event or a drug's start is one fact, however many notes tell of it. Each mention of a problem stands alone.
_EPISODE = """select entity_ids, coalesce(detail_entity_ids, []) as details from episodes
    where list_contains(entity_ids, ?) and (is_event or before_admission or domain = 'medication')"""
_HEAD_STRIKE = """select entity_id from facts
    where concept = $2 and assertion = 'affirmed' and (
        entity_id = $1 or entity_id in (select unnest(detail_entity_ids) from episodes where episode_id = $1)
    )"""


class CorrectionForm(BaseModel):
    """What a form on a note's page sends. The field that is named after its `correction` holds the value."""

    model_config = ConfigDict(extra="allow", str_max_length=2000)
    __pydantic_extra__: dict[str, str] = Field(init=False)

    note: str  # its key
    correction: CorrectionKind
    entity_id: str = ""
    quote: str = ""  # with no `entity_id`: the words that the model missed
    about: str = ""
    comment: str = ""

    @property
    def value(self) -> str:
        return self.__pydantic_extra__.get(self.correction, "").strip()


def form_rows(
    db: duckdb.DuckDBPyConnection, note_id: str, sent: CorrectionForm, facilities: Sequence[str]
) -> list[Cells]:
    """Return the rows for a form. A sentence is ignored only in the visitor's own `facilities`, if they have any."""
    kind, value = sent.correction, sent.value
    if kind == "same_event" and not records(db, "select 1 from notes where note_id = ?", value):
        raise Refusal("Choose the event that this is the same as.")
    if not sent.entity_id and kind != "ignore_sentence":
        words = {"quote": sent.quote.strip(), "start": "0", "misread": "yes"} if kind != "other_resident" else {}
        return [
            {"correction": kind, "note_id": note_id, "about": sent.about * (kind == "happened"), "value": value} | words
        ]
    if not (own := [row for row in records(db, _MENTIONS, [sent.entity_id]) if row["note_id"] == note_id]):
        raise Refusal("These words are no longer read so. Reload the page.")
    if kind == "ignore_sentence":
        row = {"correction": kind, "note_id": note_id, "sentence": own[0]["sentence"]}
        return [row | {"value": facility} for facility in facilities or [""]]
    is_misread = kind in ("did_not_happen", "happened", "drug_action", "code_status") and value != NOTE_IS_WRONG
    rows = [_cells(own[0], kind, "" if value == NOTE_IS_WRONG else value) | {"misread": "yes" * is_misread}]
    for episode in records(db, _EPISODE, sent.entity_id) if kind in _OF_AN_EPISODE else []:
        others = {*episode["entity_ids"], *(episode["details"] if kind != "same_event" else [])} - {sent.entity_id}
        rows += _rows(db, list(others), kind, "" if kind == "did_not_happen" else value)
    return rows


def false_alert_rows(db: duckdb.DuckDBPyConnection, alert: QueryRow, through: datetime) -> list[Cells]:
    """Return the rows that end an alert: its event did not happen, or its problems up to `through` are no decline."""
    if not alert["event"]:
        query = "select entity_id from new_problems where alert_id = ? and written_at <= ?"
        return _rows(db, [row["entity_id"] for row in records(db, query, alert["alert_id"], through)], "false_alert")
    whole = "select unnest(entity_ids) as entity_id from episodes where episode_id = $1 and item = $2"
    found = records(db, f"{whole} union {_HEAD_STRIKE}", alert["alert_id"], alert["event"])
    return _rows(db, [row["entity_id"] for row in found], "did_not_happen")


def _rows(db: duckdb.DuckDBPyConnection, entity_ids: list[str], kind: str, value: str = "") -> list[Cells]:
    return [_cells(mention, kind, value) for mention in records(db, _MENTIONS, entity_ids)]


def _cells(mention: QueryRow, kind: str, value: str) -> Cells:
    where = {"quote": mention["quote"], "start": str(mention["start_char"]), "sentence": mention["sentence"]}
    return {"correction": kind, "note_id": mention["note_id"], "about": mention["concept"], "value": value} | where
