"""Gathers the text that a teacher labels for its student. None of it is MTSamples, on which the scores rest."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from chartsift.core.example import Example
from chartsift.core.hashing import unit_hash
from chartsift.ingest.read import read_notes
from chartsift.ingest.settings import NoteSettings
from chartsift.text.sentences import split_sentences

_OTHER_FINDINGS = 1100  # of Oregon's, beside those about falls; they are much alike


def oregon_findings(data: Path, held_out: bool) -> list[dict[str, Any]]:
    """Return one half of Oregon's complaint findings, in a fixed random order. A finding's words decide its half."""
    rows = sorted(_read_lines(data / "notes" / "oregon.jsonl"), key=lambda row: unit_hash(row["text"]))
    return [row for row in rows if (unit_hash("oregon", row["text"].lower().split()) < 0.5) == held_out]


def long_term_care_prose(data: Path) -> list[str]:
    findings = oregon_findings(data, held_out=False)
    others = [row for row in findings if row["topic"] != "fall"][:_OTHER_FINDINGS]
    return [row["text"] for row in findings if row["topic"] == "fall"] + [row["text"] for row in others]


def visit_notes(data: Path) -> list[str]:
    return [row["text"] for name in ("aci_bench", "primock57") for row in _read_lines(data / "notes" / f"{name}.jsonl")]


def home_notes(homes: Path) -> Iterator[tuple[str, str | None]]:
    """Yield the text and type of each note in a folder of synthetic homes."""
    for file in sorted(homes.glob("*/export.csv")):
        yield from read_notes(file, file.name, NoteSettings()).notes.select("text", "note_type").iter_rows()


def recombined(histories: Sequence[Example], count: int, draw: random.Random) -> list[str]:
    """Make new histories, each from the start of one and sentences of two others."""
    sentences = [[e.text[start:end] for start, end in split_sentences(e.text)] for e in histories]
    texts = []
    for _ in range(count):
        first, *others = draw.sample(sentences, 3)
        later = [sentence for other in others for sentence in other[1:]]
        opening = first[draw.random() < 0.2 :][: draw.randint(1, 3)]
        texts.append(" ".join([*opening, *draw.sample(later, min(len(later), 3))]))
    return texts


def _read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
