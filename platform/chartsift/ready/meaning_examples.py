"""Reads the passages that are labelled with meanings: the project's own, and half of the NegEx sentences."""

import json
from dataclasses import replace
from pathlib import Path

from chartsift.core.example import Example, Span
from chartsift.core.hashing import unit_hash
from chartsift.tasks.markup import parse_markup

EXAMPLES = Path(__file__).with_name("examples")
ANY_FINDING = "finding"  # teaches an assertion, and no concept


def read_examples(path: Path) -> list[Example]:
    """Read a file in the format of examples/README.md. A span's label is its concept and tags, as in `fall negated`."""
    examples = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("# "):
            heading, _, marked = line.partition("\t")
            examples.append(replace(parse_markup(marked.replace("⏎", "\n"), path.stem), section=heading))
    return examples


def is_held_out(example: Example) -> bool:
    """Tell whether a passage is in the share that is kept for scoring the heads. Pairs mostly start alike."""
    return example.note_id != "corrections" and unit_hash("reader", example.text[:12].lower()) < 0.03


def read_negex(path: Path, held_out: bool) -> list[Example]:
    """Read one half of the NegEx sentences, from JSON lines. A sentence's words decide its half."""
    examples = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if (unit_hash("negex", row["text"].lower().split()) < 0.5) == held_out:
            spans = tuple(Span(s["start"], s["end"], f"{ANY_FINDING} {s['assertion']}") for s in row["spans"])
            examples.append(Example("negex", row["text"], spans, known=tuple(span[:2] for span in spans)))
    return examples
