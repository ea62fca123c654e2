"""Runs the tagger twice over a history: for the anchor, and then for that anchor's slots.

Each reading puts a lead before the passage, which either asks for the anchor or names it. So a slot can lie inside the
anchor, and the tagger knows which of a history's symptoms is meant.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from chartsift.core.example import ADJUDICATION, Example, Span
from chartsift.core.findings import Candidate, Unit
from chartsift.kinds.candidates import decode
from chartsift.kinds.phrases.history import Stretch, find_anchors, histories, stretches
from chartsift.kinds.phrases.schema import PhrasesTask
from chartsift.models.tagger import Tagger, TagScores
from chartsift.text.passages import cut, one_line
from chartsift.text.sections import split_sections
from chartsift.text.sentences import unwrapped

CHARS = 360  # with its lead, a passage fits the tagger's window
_LEAD_CHARS = 60
_ANCHOR_SCORE, _SLOT_SCORE = 0.25, 0.5
_OPENING_ODDS = 5  # the tagger is too shy of an anchor in a history's first stretch, where most of them are


def tag_phrases(task: PhrasesTask, tagger: Tagger, units: Sequence[Unit]) -> list[list[Candidate]]:
    """Run the tagger on each unit of text, and return its candidates for the main phrase and for its details.

    The task calls the main phrase its `anchor`, and the details its slots.
    """

    def search(next_stretches: list[Stretch], position: int) -> Iterator[list[Candidate]]:
        asks = [(_anchor_lead(position), stretch) for stretch in next_stretches]
        for row in _read(tagger, units, asks, span_odds=1 if position else _OPENING_ODDS):
            anchors = [c for c in row if c.label == task.anchor and (c.score or 0) >= _ANCHOR_SCORE]
            yield sorted(anchors, key=lambda anchor: -(anchor.score or 0))

    found = find_anchors(histories(task, units, CHARS), search)
    described = [(units[at.unit].text[anchor.start : anchor.end], history) for history, at, anchor in found]
    candidates = tag_slots(task, tagger, units, described)
    for _, at, anchor in found:
        candidates[at.unit].append(anchor._replace(tagged=True))
    return [sorted(row, key=lambda candidate: candidate[:3]) for row in candidates]


def tag_slots(
    task: PhrasesTask, tagger: Tagger, units: Sequence[Unit], described: Sequence[tuple[str, list[Stretch]]]
) -> list[list[Candidate]]:
    """Return each unit's candidates for slots. `described` has histories, each after the words of its anchor."""
    candidates: list[list[Candidate]] = [[] for _ in units]
    readings = iter(_read(tagger, units, [(_slot_lead(anchor), s) for anchor, history in described for s in history]))
    for _, history in described:
        said = set()  # a phrase counts where it is first said
        for unit, _, _ in history:
            for found in next(readings):
                phrase = found.label, one_line(units[unit].text[found.start : found.end]).casefold()
                if found.label != task.anchor and phrase not in said:
                    sure = found.tagged and (found.score or 0) >= _SLOT_SCORE
                    candidates[unit].append(found._replace(tagged=sure))
                    said.update([phrase] if sure else [])
    return candidates


def _read(
    tagger: Tagger, units: Sequence[Unit], asks: Sequence[tuple[str, Stretch]], span_odds: float = 1
) -> list[list[Candidate]]:
    """Tag each stretch after its lead, and return the candidates with offsets into the stretch's unit.

    `span_odds` multiplies each word's odds of lying in a span.
    """
    whole = {unit: unwrapped(units[unit].text) for unit in {stretch.unit for _, stretch in asks}}
    texts = [lead + whole[unit][start:end] for lead, (unit, start, end) in asks]
    readings = tagger.read(texts, [units[stretch.unit].owner for _, stretch in asks])
    found = []
    for (lead, stretch), text, (words, tags) in zip(asks, texts, readings, strict=True):
        first = sum(start < len(lead) for start, _ in words)
        odds = np.hstack([tags[first:, :1] / span_odds, tags[first:, 1:]])
        own = TagScores(words[first:], odds / odds.sum(1, keepdims=True))
        found.append(decode(text, own, tagger.labels, stretch.start - len(lead)))
    return found


def training_passages(task: PhrasesTask, example: Example, guess: Span | None = None) -> list[Example]:
    """Return a labelled note's passages, as each of the two readings would see them.

    `guess` is the model's own anchor, for a note in which people decided only on single phrases.
    """
    anchors = tuple(span for span in example.spans if span.label == task.anchor)
    slots = tuple(span for span in example.spans if span.label != task.anchor)
    first, second = (replace(example, text=unwrapped(example.text), spans=own) for own in (anchors, slots))
    anchor = anchors[0] if anchors else None
    if example.annotator == ADJUDICATION and example.known:
        # A decision on the anchor says nothing of the slots inside it, nor the other way round.
        marks = {span[:2] for span in [*anchors, *filter(None, [guess])]} - {span[:2] for span in slots}
        on_anchor = [(a, b) for a, b in example.known if any(a <= start and end <= b for start, end in marks)]
        on_slots = [stretch for stretch in example.known if stretch not in on_anchor]
        first = replace(first, known=(*on_anchor, *(span[:2] for span in anchors)))
        second = replace(second, known=(*on_slots, *(span[:2] for span in slots)))
        anchor = anchor or guess or Span(0, 0, task.anchor)
    read, taught = [section for section in split_sections(example.text) if task.reads(section.name)], []
    extents = [(s.start + a, s.start + b) for s in read for a, b in stretches(example.text[s.start : s.end], CHARS)]
    for position, (start, end) in enumerate(extents):
        if not anchors or start < anchors[0].end:  # reading stops at the anchor
            taught.append(_led(_anchor_lead(position), cut(first, start, end)))
    if anchor:
        taught += [
            _led(_slot_lead(example.text[anchor.start : anchor.end]), cut(second, *extent)) for extent in extents
        ]
    return [passage for passage in taught if passage.known != ()]


def _anchor_lead(position: int) -> str:
    """Return the lead that asks for the anchor. It tells whether the passage opens its history."""
    return "? ? | " if position else "? | "


def _slot_lead(anchor: str) -> str:
    """Return the lead that asks for the slots of this anchor."""
    return f"{one_line(anchor)[:_LEAD_CHARS]} | "


def _led(lead: str, passage: Example) -> Example:
    """Put a lead before a passage, and move the labels to match."""
    by = len(lead)
    return replace(
        passage,
        text=lead + passage.text,
        spans=tuple(Span(start + by, end + by, label) for start, end, label in passage.spans),
        known=passage.known and tuple((start + by, end + by) for start, end in passage.known),
    )
