"""Defines an item of the review queue."""

from typing import Literal, NamedTuple

Reason = Literal["text_changed", "annotators_disagree", "likely_error", "unlabelled", "opened"]


class ReviewItem(NamedTuple):
    """One question for a person, about one stretch of one note."""

    reason: Reason
    priority: float  # orders the items that share a reason, highest first
    note_id: str
    text: str  # the whole text that the offsets count into
    start: int | None = None  # None for an item about the whole note
    end: int | None = None
    label: str | None = None  # what stands now: the gold's label, or in an unlabelled note the model's
    suggestion: str | None = None  # what the models or another annotator would put; None is no entity
    detail: str = ""  # such as who disagreed; never note text
