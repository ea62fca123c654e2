"""Holds a passage with what a model should say of each of its words, whether a label or a teacher says so."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.core.example import Example
from chartsift.core.files import replacing
from chartsift.text.sentences import unwrapped
from chartsift.text.words import word_extents

TAGS = "tags"  # the head that marks a task's spans


class Heads:
    """The outputs of a model. A word has one row of scores, in which each head has its own columns."""

    def __init__(self, labels: Sequence[str], others: Mapping[str, Sequence[str]] | None = None) -> None:
        self.labels = sorted(labels)
        self.classes = {TAGS: ["O", *(f"{part}-{label}" for label in self.labels for part in "BI")], **(others or {})}
        edges = [0, *accumulate(map(len, self.classes.values()))]
        self.columns = dict(zip(self.classes, (slice(*pair) for pair in pairwise(edges)), strict=True))
        self.width = edges[-1]

    def column(self, head: str, name: str) -> int:
        return int(self.columns[head].start) + self.classes[head].index(name)

    def index(self, head: str) -> int:
        return list(self.classes).index(head)


class Lesson(NamedTuple):
    """A passage's words, each with its probabilities under every head and how much each head learns from it."""

    heading: str  # the note's type, or the section's name
    words: list[str]  # each with the white space after it
    targets: NDArray[np.float16]  # words by columns
    weights: NDArray[np.float16]  # words by heads; 0 where nothing is known

    @property
    def text(self) -> str:
        return "".join(self.words)

    @property
    def extents(self) -> list[tuple[int, int]]:
        starts = accumulate(map(len, self.words), initial=0)
        return [(start, start + len(word.rstrip())) for start, word in zip(starts, self.words, strict=False)]

    def spliced(self, first: int, last: int, other: "Lesson") -> "Lesson":
        """Return the lesson with another in the place of some of its words."""
        targets, weights = (
            np.concatenate([own[:first], new, own[last:]]) for own, new in zip(self[2:], other[2:], strict=True)
        )
        return Lesson(self.heading, [*self.words[:first], *other.words, *self.words[last:]], targets, weights)


def blank_lesson(text: str, heads: Heads, heading: str = "") -> Lesson:
    """Return a text as a lesson that teaches nothing yet."""
    text = unwrapped(text)
    words = [text[start:end] for start, end in pairwise([*(start for start, _ in word_extents(text)), len(text)])]
    targets, weights = (np.zeros((len(words), width), np.float16) for width in (heads.width, len(heads.classes)))
    return Lesson(heading, words, targets, weights)


def words_within(text: str, start: int, end: int) -> list[int]:
    """Return the numbers of the words that a stretch of a text touches."""
    return [n for n, (first, last) in enumerate(word_extents(text)) if first < end and last > start]


def teach(lesson: Lesson, heads: Heads, words: Sequence[int] | slice, head: str, name: str, weight: float = 1) -> None:
    """Give some words of a lesson one class under a head."""
    lesson.targets[words, heads.columns[head]] = 0
    lesson.targets[words, heads.column(head, name)] = 1
    lesson.weights[words, heads.index(head)] = weight


def teach_span(lesson: Lesson, heads: Heads, words: Sequence[int], label: str) -> None:
    teach(lesson, heads, words[:1], TAGS, f"B-{label}")
    teach(lesson, heads, words[1:], TAGS, f"I-{label}")


def tag_lesson(example: Example, heads: Heads) -> Lesson:
    """Return a lesson in an example's spans. Where they overlap, the longer one wins."""
    lesson = blank_lesson(example.text, heads)
    teach(lesson, heads, slice(None), TAGS, "O")
    for start, end, label in sorted(example.spans, key=lambda span: span.end - span.start):
        teach_span(lesson, heads, words_within(example.text, start, end), label)
    return lesson


def stored_lessons(path: Path, make: Callable[[], list[Lesson]]) -> list[Lesson]:
    """Return the lessons in a file, which `make` fills first if there is none. A teacher is slow to label them."""
    if not path.exists():
        headings, words, targets, weights = zip(*make(), strict=True)
        with replacing(path) as draft:
            texts = np.frombuffer(json.dumps([headings, words]).encode(), np.uint8)
            np.savez(draft, texts=texts, targets=np.concatenate(targets), weights=np.concatenate(weights))
    stored = np.load(path)
    headings, words = json.loads(stored["texts"].tobytes())
    edges = list(accumulate(map(len, words)))[:-1]
    return list(map(Lesson, headings, words, np.split(stored["targets"], edges), np.split(stored["weights"], edges)))
