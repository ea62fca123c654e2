"""Trains the reader on a site's corrections of misread words, and reads again the notes that have such words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from chartsift.core.example import Example
from chartsift.core.hashing import text_hash
from chartsift.labels.split import HeldOut
from chartsift.models.heads import HEADS, NONE, WIDTH
from chartsift.models.reader_adapter import CorrectedWords, ReaderAdapter, cue_pattern, cues_of, fit_adapter
from chartsift.models.reader_examples import EXAMPLES, read_examples
from chartsift.models.runtime import Runtime
from chartsift.surveillance.corrections import Correction, mention_of
from chartsift.surveillance.reading import headed_sections, read_words
from chartsift.surveillance.vocabulary import Vocabulary

_REHEARSED_A_CUE, _MOST_REHEARSED, _LONGEST_REHEARSED = 150, 2500, 400
_NOTE = dict.fromkeys(["note_id", "patient_id", "facility", "text", "note_type"], pl.String)
MISREAD_SCHEMA = _NOTE | dict.fromkeys(["start_char", "end_char"], pl.Int64) | dict.fromkeys(HEADS, pl.String)
ADAPTER_SCHEMA: dict[str, Any] = {"cues": pl.List(pl.String), "weights": pl.Binary}


def classes_taught(correction: Correction, text: str, vocabulary: Vocabulary) -> dict[str, str]:
    """Return what a correction says its words mean, by the reader's heads. Most corrections say nothing of that."""
    start, end, is_drug = (
        correction.start_char or 0,
        correction.end_char or 0,
        correction.about not in vocabulary.concepts,
    )
    # A prescriber's "ok" is corrected under the name of the drug that was asked for.
    if not correction.is_misread or (
        is_drug and vocabulary.drug_names.ingredient(text, start, end) != correction.about
    ):
        return {}
    if correction.correction == "did_not_happen" and correction.value != NONE:
        return {"assertion": str(correction.value)} | ({"action": NONE} if is_drug else {})
    if correction.correction == "did_not_happen":
        return {"action" if is_drug else "concept": NONE}
    said = mention_of(correction)
    if correction.correction not in ("happened", "drug_action", "code_status") or said.concept not in HEADS["concept"]:
        return {}
    return {"concept": said.concept, "assertion": said.assertion, "course": NONE, "action": said.action or NONE}


def train_site_reader(
    misread: pl.DataFrame, gold: Sequence[Example], runtime: Runtime
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Fit an adapter on the misread words of residents who are not held out. Return it as a table, and some counts."""
    guard = HeldOut(gold)
    taught: list[CorrectedWords] = []
    held_out: list[CorrectedWords] = []
    for row in misread.iter_rows(named=True):
        note = Example(row["note_id"], row["text"], patient_id=row["patient_id"], facility=row["facility"])
        (held_out if guard.reserves_patient(note) or guard.holds(note) else taught).extend(_in_its_section(row))
    counts = {"corrections": len(taught), "held_out": len(held_out), "learned": 0, "held_out_right": 0}
    adapter = fit_adapter(runtime.reader(), taught, _rehearsed(cues_of(taught))) if taught else None
    if not adapter:
        return pl.DataFrame(schema=ADAPTER_SCHEMA), counts
    counts["learned"], counts["held_out_right"] = (
        adapter.gets_right(runtime.reader(), own) for own in (taught, held_out)
    )
    return pl.DataFrame(
        [(adapter.cues, adapter.weights.astype(np.float16).tobytes())], ADAPTER_SCHEMA, orient="row"
    ), counts


def read_again(notes: pl.LazyFrame, adapters: pl.DataFrame, runtime: Runtime) -> pl.LazyFrame:
    """Replace the `words` of each note that has one of the adapter's cues with what the adapted reader says."""
    for cues, weights in adapters.iter_rows():
        adapter = ReaderAdapter(cues, np.frombuffer(weights, np.float16).astype(np.float32).reshape(-1, WIDTH))
        has_cue = pl.col("text").str.contains(rf"(?i)\b({'|'.join(map(re.escape, cues))})\b")
        cued = notes.filter(has_cue).select("note_id", "text", "note_type").collect()
        words = pl.Series(read_words(runtime.reader(), cued.rows(), adapter=adapter), dtype=pl.Binary)
        notes = notes.update(cued.select("note_id", words=words).lazy(), on="note_id")
    return notes


def _in_its_section(row: Mapping[str, Any]) -> Iterator[CorrectedWords]:
    """Yield a row's words in the section that the reader reads them in."""
    text, start, end = row["text"], row["start_char"], row["end_char"]
    classes = {head: row[head] for head in HEADS if row[head]}
    for heading, section in headed_sections(text, row["note_type"]):
        if section.start <= start < section.end:
            yield CorrectedWords(
                text[section.start : section.end], heading, start - section.start, end - section.start, classes
            )


def _rehearsed(cues: Sequence[str]) -> list[tuple[str, str]]:
    """Pick passages that the reader was trained on and that have the cues, each with its heading."""
    examples = [
        e for path in sorted(EXAMPLES.glob("*.txt")) for e in read_examples(path) if len(e.text) <= _LONGEST_REHEARSED
    ]
    examples.sort(key=lambda example: text_hash(example.text))
    any_cue, share = cue_pattern(cues), min(_REHEARSED_A_CUE, _MOST_REHEARSED // max(len(cues), 1) + 1)
    left, picked = dict.fromkeys(cues, share), []
    for example in examples:
        if wanted := [cue for cue in {found.lower() for found in any_cue.findall(example.text)} if left.get(cue)]:
            left |= {cue: left[cue] - 1 for cue in wanted}
            picked.append((example.text, example.section or ""))
    return picked
