"""Builds the tables that the SQL models and the site's reader take people's corrections from."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from chartsift.models.heads import HEADS
from chartsift.store.records import columns_of, to_frame
from chartsift.surveillance.corrections import Correction, meaning_of
from chartsift.surveillance.site_reader import MISREAD_SCHEMA, classes_taught
from chartsift.surveillance.tables import SCHEMAS
from chartsift.surveillance.vocabulary import Vocabulary

CORRECTION_SCHEMA = columns_of(Correction)
STATED_SCHEMA: dict[str, Any] = SCHEMAS["meanings"] | {"correction_number": pl.Int64}


def correction_tables(
    corrections: Sequence[Correction], notes: pl.LazyFrame, task: str, vocabulary: Vocabulary
) -> dict[str, pl.DataFrame]:
    """Return, by name, the `corrections`, the `stated_meanings` that some of them give, and the `misread` words."""
    named = notes.filter(pl.col("note_id").is_in([each.note_id for each in corrections if each.note_id]))
    by_id = {row[0]: row for row in named.select(*list(MISREAD_SCHEMA)[:5]).collect().rows()}
    stated, misread = [], {}
    for each in (each for each in corrections if each.start_char is not None and each.note_id in by_id):
        *_, text, note_type = note = by_id[each.note_id]
        if each.states:
            meaning = meaning_of(each, text, note_type, vocabulary)
            stated.append((task, each.note_id, None, "correction", *meaning, each.correction_number))
        if each.states or each.correction == "did_not_happen":  # the latest word on some words is the one to learn
            misread[*note, each.start_char, each.end_char] = classes_taught(each, text, vocabulary)
    taught = [(*words, *map(classes.get, HEADS)) for words, classes in misread.items() if classes]
    return {
        "corrections": to_frame(corrections, Correction),
        "stated_meanings": pl.DataFrame(stated, STATED_SCHEMA, orient="row"),
        "misread": pl.DataFrame(taught, MISREAD_SCHEMA, orient="row"),
    }
