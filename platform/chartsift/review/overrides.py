"""Works out what people's decisions do to the published entities of a note."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from chartsift.core.example import Span, overlap
from chartsift.core.grouping import group_by
from chartsift.core.hashing import text_hash
from chartsift.labels.decision_effects import apply_to_spans
from chartsift.labels.decisions import Decision
from chartsift.labels.gold import Gold
from chartsift.labels.lookup import NoteText


def override_rows(gold: Gold, notes: Mapping[str, NoteText], findings: pl.LazyFrame) -> Iterator[tuple[object, ...]]:
    """Yield a row for each span that a reviewer added or confirmed, and for each model span that they removed."""
    labelled = {(example.note_id, example.text): set(example.spans) for example in gold.examples}
    current = [d for d in gold.decisions if d.note_id in notes and text_hash(notes[d.note_id].text) == d.text_hash]
    by_note, found = group_by(current, lambda decision: decision.note_id), defaultdict(set)
    spans = findings.filter(pl.col("note_id").is_in(list(by_note))).select("note_id", "start_char", "end_char", "label")
    for note_id, *span in spans.collect().iter_rows():
        found[note_id].add(Span(*span))
    for note_id, decisions in by_note.items():
        text = notes[note_id].text
        for (start, end, label), stands, by in decided_spans(
            found[note_id], labelled.get((note_id, text), set()), decisions
        ):
            yield gold.task.name, note_id, label, start, end, stands, text[start:end], by.who, by.id


def decided_spans(
    found: set[Span], labelled: set[Span], decisions: Sequence[Decision]
) -> list[tuple[Span, bool, Decision]]:
    """Return each span that the decisions settle, whether it stands, and the decision that says so.

    `labelled` is the note's gold: once a person says that the note is complete, that is all that it holds.
    """
    whole = next((decision for decision in reversed(decisions) if decision.stretch is None), None)
    after = apply_to_spans(labelled if whole else found, decisions)
    put = {decision.put: decision for decision in decisions}
    theirs = {span: by for span in after if (by := put.get(span, whole))}
    settled = [(span, True, by) for span, by in theirs.items()]
    for span in sorted(found - theirs.keys()):
        # A person's span takes the place of whatever the model found there, unless they added it beside that.
        if span not in after or any(
            overlap(span, o)
            and (o.label == span.label or not (by.nested or (by.action == "add" and o[:2] != span[:2])))
            for o, by in theirs.items()
        ):
            near = [d for d in decisions if any(s and overlap(span, s) for s in (d.stretch, d.put))]
            settled.append((span, False, near[-1] if near else whole or decisions[-1]))
    return settled
