"""Says which passages that are labelled with meanings are kept for scoring, and reads the NegEx sentences."""

import json
from pathlib import Path

from chartsift.core.example import Example, Span
from chartsift.core.hashing import unit_hash

ANY_FINDING = "finding"  # teaches an assertion, and no concept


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
