"""Turns what a reviewer does on the page into rows of the adjudication file."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from chartsift.core.errors import UserError
from chartsift.core.example import Span
from chartsift.core.hashing import text_hash
from chartsift.labels.decisions import decide
from chartsift.labels.label_names import LabelNames, answer_in, answer_label
from chartsift.labels.rows import SheetRow
from chartsift.review.decision_rows import Cells, answer_cells, quote_cells
from chartsift.review.page_questions import ReviewQuestion
from chartsift.text.words import word_extents


class ReviewerChoice(BaseModel):
    """What the review page sends when a reviewer answers a question or edits a span."""

    model_config = ConfigDict(extra="forbid")

    question: str
    # `take` takes the suggestion. `add` and `drop` are about any words of the note; the rest answer the question.
    action: Literal["keep", "take", "label", "accept", "add", "drop"]
    label: str | None = None  # None is no entity; in a checklist, item=option
    words: tuple[int, int] | None = None  # the selection, in code points; in a checklist, the evidence
    answers: dict[str, str] = {}  # with `keep` on a checklist's whole note: the options that were changed


def rows_for(choice: ReviewerChoice, question: ReviewQuestion, names: LabelNames) -> list[Cells]:
    """Return the rows that record a choice, each checked as the pipeline will read it so that none stops a rebuild."""
    item = question.item
    common = {"note_id": item.note_id, "text_hash": text_hash(item.text)}
    rows = [common | row for row in (_answer_rows if names.items else _span_rows)(choice, question, names)]
    for row in rows:
        decide(SheetRow("The review page", 1, row), item.text, names)
    return rows


def _span_rows(choice: ReviewerChoice, question: ReviewQuestion, names: LabelNames) -> list[Cells]:
    item = question.item
    if choice.label is not None and choice.label not in names.labels:
        raise UserError("The task has no such label. Reload the page.")
    if choice.action == "add" and choice.words and choice.label:
        return _add_rows(Span(*_whole_words(item.text, choice.words), choice.label), question)
    if choice.action == "drop" and choice.words and Span(*choice.words, choice.label or "") in question.standing.spans:
        return [{"action": "remove", **quote_cells(item.text, *choice.words), "label": choice.label or ""}]
    if item.start is None or item.end is None:
        if choice.action != "keep":
            raise _mismatch_error()
        # The note stays as it is now, even if somebody undoes an earlier answer about one of its spans.
        decided = {decision.put for decision in question.decisions}
        kept = [span for span in question.standing.spans if span in decided]
        return [
            *({"action": "keep", **quote_cells(item.text, *s[:2]), "label": s.label} for s in kept),
            {"action": "keep"},
        ]
    label, quoted = _chosen_label(choice, question), quote_cells(item.text, item.start, item.end)
    if label and not item.label:
        return _add_rows(Span(item.start, item.end, label), question)
    if label != item.label:
        action = "replace" if label else "remove"
        return [{"action": action, **quoted, "label": item.label or "", "new_label": label or ""}]
    if not label and any(span[:2] == (item.start, item.end) for span in question.standing.spans):
        # Keeping "no entity" would clear these words of the other label that they have.
        return [{"action": "remove", **quoted, "label": item.suggestion or ""}]
    return [{"action": "keep", **quoted, "label": label or ""}]


def _add_rows(span: Span, question: ReviewQuestion) -> list[Cells]:
    """Add a span. Earlier additions on the very same words are repeated with it, or it would replace them."""
    put = {decision.put for decision in question.decisions if decision.action == "add"}
    twins = [other for other in question.standing.spans if other[:2] == span[:2] and other in put and other != span]
    quoted = quote_cells(question.item.text, span.start, span.end)
    return [{"action": "add", **quoted, "new_label": each.label} for each in [*twins, span]]


def _answer_rows(choice: ReviewerChoice, question: ReviewQuestion, names: LabelNames) -> list[Cells]:
    item = question.item
    if question.is_whole:
        if choice.action != "keep" or choice.answers.keys() - set(question.rest):
            raise _mismatch_error()
        shown = {name: question.standing.answers.get(name, names.items[name][0]) for name in question.rest}
        return [
            answer_cells(answer_label(name, option), answer_label(name, choice.answers.get(name, option)))
            for name, option in shown.items()
        ]
    label = choice.label if choice.action == "accept" else _chosen_label(choice, question)
    asked, given = answer_in(item.label or item.suggestion), answer_in(label)
    if not label or not asked or not given or asked[0] != given[0]:
        raise _mismatch_error()
    row = answer_cells(item.label, label)
    if choice.action == "accept":
        row |= {"action": "accept", "new_label": label}
    if choice.words:
        return [row | quote_cells(item.text, *_whole_words(item.text, choice.words))]
    return [row if item.start is None or item.end is None else row | quote_cells(item.text, item.start, item.end)]


def _chosen_label(choice: ReviewerChoice, question: ReviewQuestion) -> str | None:
    labels = {"keep": question.item.label, "take": question.item.suggestion, "label": choice.label}
    if choice.action not in labels:
        raise _mismatch_error()
    return labels[choice.action]


def _whole_words(text: str, selection: tuple[int, int]) -> tuple[int, int]:
    """Widen a selection to whole words."""
    touched = [(start, end) for start, end in word_extents(text) if start < selection[1] and selection[0] < end]
    if not touched:
        raise UserError("No words are selected. Select some in the note first.")
    return touched[0][0], touched[-1][1]


def _mismatch_error() -> UserError:
    return UserError("That does not answer this question. Reload the page.")
