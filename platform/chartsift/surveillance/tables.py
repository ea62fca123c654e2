"""Builds the tables that the surveillance SQL models read beside the findings, and declares their columns."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from chartsift.core.example import Span
from chartsift.models.runtime import Runtime
from chartsift.store.records import columns_of
from chartsift.surveillance.attribution import Clue, ResidentDirectory, tells_of_someone
from chartsift.surveillance.meanings import Meaning, meanings
from chartsift.surveillance.reading import NoteReading, read_words
from chartsift.surveillance.roster import STAY_SCHEMA
from chartsift.surveillance.settings import NUMBERS, Surveillance
from chartsift.surveillance.vocabulary import Vocabulary

_SPAN = ["start_char", "end_char", "label"]
_CHARACTERS_AT_ONCE = 500_000

SCHEMAS: dict[str, dict[str, Any]] = {
    "readings": {**dict.fromkeys(["note_id", "text_hash", "note_type"], pl.String), "words": pl.Binary},
    "meanings": dict.fromkeys(["task", "note_id", "text_hash", "source"], pl.String) | columns_of(Meaning),
    "clues": {"note_id": pl.String, **columns_of(Clue)},
    "roster": STAY_SCHEMA,
    "concepts": {
        "concept": pl.String,
        **dict.fromkeys(["problem", "wish", "event", "urgent"], pl.Boolean),
        **dict.fromkeys(["level", "episode_hours"], pl.Int64),
    },
    "drug_classes": dict.fromkeys(["ingredient", "drug_class"], pl.String),
    "psychotropics": dict.fromkeys(["ingredient", "psychotropic_class"], pl.String),
    "shifts": {"shift": pl.String, "starts": pl.Int64},  # minutes after midnight
    "settings": {**dict.fromkeys(["care_task", "default_facility"], pl.String), **dict.fromkeys(NUMBERS, pl.Int32)},
}


def _table(name: str, rows: Iterable[tuple[object, ...]] = ()) -> pl.DataFrame:
    return pl.DataFrame(list(rows), SCHEMAS[name], orient="row")


def settings_tables(settings: Surveillance, default_facility: str) -> dict[str, pl.DataFrame]:
    """Return the tables `settings` and `shifts`, by name."""
    row = settings.task, default_facility, *(getattr(settings, name) for name in NUMBERS)
    shifts = [(name, start.hour * 60 + start.minute) for name, start in settings.shifts.items()]
    return {"settings": _table("settings", [row]), "shifts": _table("shifts", shifts)}


def vocabulary_tables(vocabulary: Vocabulary) -> dict[str, pl.DataFrame]:
    """Return the tables `concepts`, `drug_classes` and `psychotropics`, by name."""
    rows = [
        (name, c.problem, c.wish, c.event, c.urgent, c.level, c.episode_hours)
        for name, c in vocabulary.concepts.items()
    ]
    return {
        "concepts": _table("concepts", rows),
        "drug_classes": _table("drug_classes", vocabulary.drug_classes.items()),
        "psychotropics": _table("psychotropics", sorted(vocabulary.psychotropic_classes.items())),
    }


def clues_table(notes: pl.DataFrame, directory: ResidentDirectory, vocabulary: Vocabulary) -> pl.DataFrame:
    """Return a row for each resident that a note names, and each note that is automated, sent to all or left out."""
    senders, automated, broadcast = (vocabulary.messages[k].regex for k in ("senders", "automated", "broadcast"))
    machines = {author for author in notes["author"].drop_nulls().unique() if senders.search(author)}
    dated = notes.select("note_id", "text", "author", "patient_id", "facility", pl.col("written_at").dt.date())
    unwanted = [name for name in notes["note_type"].drop_nulls().unique() if vocabulary.leave_out.has_type(name)]
    rows = [(note_id, *Clue("left_out")) for note_id in notes.filter(pl.col("note_type").is_in(unwanted))["note_id"]]
    for note_id, text, author, patient_id, facility, day in dated.iter_rows():
        if author in machines or automated.search(text, 0, 120):
            rows.append((note_id, *Clue("automated")))
        elif patient_id is None and broadcast.search(text, 0, 300) and not tells_of_someone(text):
            rows.append((note_id, *Clue("broadcast")))
        rows += [(note_id, *clue) for clue in directory.clues(text, facility, day, first_names=True)]
    return _table("clues", rows)


def readings_table(
    notes: pl.DataFrame, known: pl.DataFrame, runtime: Runtime, keeps_tags: bool = False
) -> pl.DataFrame:
    """Have the reader read each note. `known` is an earlier result of the same reader, whose rows are reused."""
    key = ["text_hash", "note_type"]
    new = notes.join(known, on=key, how="anti", nulls_equal=True).unique(key, keep="first", maintain_order=True)
    lengths = new["text"].str.len_chars().cast(pl.Int64)
    batches = new.select("note_id", "text", "note_type", batch=lengths.cum_sum() // _CHARACTERS_AT_ONCE)
    words = [
        w
        for part in batches.partition_by("batch", include_key=False)
        for w in read_words(runtime.reader(), part.rows(), keeps_tags)
    ]
    read = pl.concat([known.drop("note_id").unique(key), new.select(*key, words=pl.Series(words, dtype=pl.Binary))])
    return notes.select("note_id", *key).join(read, on=key, nulls_equal=True, maintain_order="left")


def meanings_table(
    task: str, source: str, spans: pl.LazyFrame, notes: pl.LazyFrame, vocabulary: Vocabulary, with_missed: bool = False
) -> pl.DataFrame:
    """Return the meaning of each span whose words still stand at its offsets in its note.

    `spans` has note_id, start_char, end_char, label and text, and `notes` has each note's reading in `words`.
    `with_missed` adds the mentions that the reader found and no span covers, with `reader` as their source.
    """
    # Each note's text is held once, beside a list of its spans: a join would copy it for every span.
    by_note = spans.unique(["note_id", *_SPAN]).sort(_SPAN).group_by("note_id").agg(spans=pl.struct(*_SPAN, "text"))
    notes = notes.join(by_note, on="note_id", how="left" if with_missed else "inner").sort("note_id")
    rows = []
    read = notes.select("note_id", "text_hash", "note_type", "text", "words", "spans").collect()
    for *note, note_type, text, words, own in read.iter_rows(buffer_size=8):
        standing = [Span(*map(s.get, _SPAN)) for s in own or [] if text[s["start_char"] : s["end_char"]] == s["text"]]
        found = meanings(NoteReading(text, words), standing, vocabulary, source == "person", with_missed, note_type)
        rows += [(task, *note, source if n < len(standing) else "reader", *meaning) for n, meaning in enumerate(found)]
    return _table("meanings", rows)
