"""What the tagger reads: a passage after a lead, which asks for the anchor or names it.

Two readings let a slot lie inside the anchor, and tell the tagger which of a history's symptoms is meant.
"""

from collections.abc import Sequence
from dataclasses import replace

from chartsift.extract.passages import cut, one_line
from chartsift.gold.example import Example, Span
from chartsift.phrases.history import read_extents
from chartsift.tasks.phrases_schema import PhrasesTask

CHARS = 360  # with its lead, a passage fits the tagger's window
_LEAD_CHARS = 60


def lessons(task: PhrasesTask, example: Example) -> list[Example]:
    """The passages of a labelled note, as each of the two readings would see them."""
    passages = [cut(example, start, end) for start, end in read_extents(task, example, CHARS)]
    anchor = next((span for span in example.spans if span.label == task.anchor), None)
    taught, found = [], False
    for place, passage in enumerate(passages):
        own = [span for span in passage.spans if span.label == task.anchor]
        if not found:  # reading stops at the anchor
            taught.append(_led(anchor_lead(place), passage, own))
        found = found or bool(own)
    if anchor:
        lead = slot_lead(example.text[anchor.start : anchor.end])
        taught += [_led(lead, p, [span for span in p.spans if span.label != task.anchor]) for p in passages]
    return [passage for passage in taught if passage.known != ()]


def anchor_lead(place: int) -> str:
    """Says whether the passage opens its history."""
    return "? ? | " if place else "? | "


def slot_lead(anchor: str) -> str:
    return f"{one_line(anchor)[:_LEAD_CHARS]} | "


def _led(lead: str, passage: Example, spans: Sequence[Span]) -> Example:
    by = len(lead)
    return replace(
        passage,
        text=lead + passage.text,
        spans=tuple(Span(start + by, end + by, label) for start, end, label in spans),
        known=passage.known and tuple((start + by, end + by) for start, end in passage.known),
    )
