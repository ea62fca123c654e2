"""Turns queue items into the review page's questions, leaving out what has been decided since."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from chartsift.core.example import Example, Span, overlap
from chartsift.core.hashing import digest, text_hash
from chartsift.core.review_item import ReviewItem
from chartsift.labels.decision_effects import apply_to_answers, apply_to_spans
from chartsift.labels.decisions import Decision
from chartsift.labels.label_names import answer_in, answer_label


class ReviewQuestion(NamedTuple):
    """One question on the review page, with the current labels of its note."""

    item: ReviewItem
    standing: Example  # the note's labels, or else the model's, with the decisions so far laid over them
    decisions: Sequence[Decision]  # on this text
    rest: Sequence[str] = ()  # in a checklist's question about the whole note, the items that are still undecided

    @property
    def key(self) -> str:
        item = self.item
        return digest(item.note_id, text_hash(item.text), item.start, item.end, item.label, item.suggestion)

    @property
    def is_whole(self) -> bool:
        return _is_whole(self.item)


def open_questions(
    item: ReviewItem, before: Example, decisions: Sequence[Decision], checklist: Collection[str]
) -> list[ReviewQuestion]:
    """Return an item's undecided questions. `checklist` has a checklist's items, and is empty for other tasks.

    The question about a whole note comes after those about its spans, since keeping it keeps no undecided span.
    """
    if checklist:
        standing = apply_to_answers(before, decisions)
        decided = {decision.answer[0] for decision in decisions if decision.answer}
        rest = [name for name in checklist if name not in decided]
        marked = [
            (s, answer_label(s.label, before.answers[s.label])) for s in before.spans if s.label in before.answers
        ]
    else:
        standing, rest = replace(before, spans=apply_to_spans(before.spans, decisions)), []
        marked = [(span, span.label) for span in before.spans]
    parts = [item._replace(start=span.start, end=span.end, label=label, suggestion=label) for span, label in marked]
    asked = [*parts, item] if _is_whole(item) else [item]

    def is_open(question: ReviewItem) -> bool:
        if not checklist:
            return not any(_settles(decision, question) for decision in decisions)
        answer = answer_in(question.label or question.suggestion)
        return answer[0] in rest if answer else bool(rest)

    return [ReviewQuestion(q, standing, decisions, rest if _is_whole(q) else ()) for q in asked if is_open(q)]


def _is_whole(item: ReviewItem) -> bool:
    return item.start is None and not item.label and not item.suggestion


def _settles(decision: Decision, item: ReviewItem) -> bool:
    """Say whether a decision answers a question. Other labels on the same words are other questions."""
    if not decision.stretch:
        # A note that somebody opens can be changed though it was complete.
        return item.reason in ("unlabelled", "text_changed") or (item.reason == "opened" and not _is_whole(item))
    if item.start is None or item.end is None:
        return False
    asked, labels = Span(item.start, item.end, ""), (item.label, item.suggestion)
    if not item.label and decision.stretch == asked:
        return True
    return any(span and span.label in labels and overlap(span, asked) for span in (decision.stretch, decision.put))
