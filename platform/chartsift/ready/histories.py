"""Makes the lessons for the model that finds a history's chief complaint and its OPQRST phrases."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import cast

import numpy as np

from chartsift.core.example import Example, Span, in_split
from chartsift.core.findings import Unit
from chartsift.kinds import load_task
from chartsift.kinds.phrases.schema import PhrasesTask
from chartsift.kinds.phrases.tagging import tag_phrases, training_passages
from chartsift.models.tagger import Tagger, TagScores
from chartsift.ready.lessons import Heads, Lesson, blank_lesson, tag_lesson
from chartsift.ready.teacher import Teacher
from chartsift.tasks.load import starter_examples
from chartsift.text.passages import cut
from chartsift.text.sections import split_sections
from chartsift.text.words import word_extents

_TASK = cast(PhrasesTask, load_task("opqrst"))
OPQRST = Heads(list(_TASK.labels))
_SWAPPED = 0.2


def labelled_histories() -> list[Example]:
    return in_split(starter_examples(_TASK.name), "train")


def history_lessons(histories: Sequence[Example]) -> list[Lesson]:
    """Return the passages of labelled histories, as each of the tagger's two readings sees them."""
    return [tag_lesson(passage, OPQRST) for history in histories for passage in training_passages(_TASK, history)]


class TeacherAsTagger:
    """Lets the teacher read histories in the tagger's place, and keeps each of its readings as a lesson."""

    labels = OPQRST.labels

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, self.lessons = teacher, list[Lesson]()

    def read(self, texts: Sequence[str], owners: Sequence[str]) -> list[TagScores]:
        blanks = [blank_lesson(text, OPQRST) for text in texts]
        said = self._teacher.probabilities(blanks)
        self.lessons += [b._replace(targets=own, weights=b.weights + 1) for b, own in zip(blanks, said, strict=True)]
        return [TagScores(word_extents(text), own.astype(np.float32)) for text, own in zip(texts, said, strict=True)]


def taught_lessons(teacher: Teacher, notes: Sequence[str]) -> list[Lesson]:
    """Have the teacher find each note's complaint and then its phrases, and return all that it read."""
    sections = ((text, place, section) for text in notes for place, section in enumerate(split_sections(text)))
    tagger = TeacherAsTagger(teacher)
    tag_phrases(_TASK, cast(Tagger, tagger), [Unit(text[s.start : s.end], "", s.name, n) for text, n, s in sections])
    return tagger.lessons


def swapped(histories: Sequence[Example], draw: random.Random) -> list[Example]:
    """Return copies in which some phrases, with any that lie inside them, give way to others of the same label."""
    outermost = [
        [s for s in e.spans if not any(o != s and o.start <= s.start and s.end <= o.end for o in e.spans)]
        for e in histories
    ]
    phrases = defaultdict(list)
    for history, spans in zip(histories, outermost, strict=True):
        for start, end, label in spans:
            phrases[label].append(cut(history, start, end))
    copies = []
    for history, spans in zip(histories, outermost, strict=True):
        parts, position = [], 0
        for start, end, label in spans:
            # A complaint is mentioned again later, so another would not fit.
            if label != _TASK.anchor and draw.random() < _SWAPPED:
                parts += [cut(history, position, start), draw.choice(phrases[label])]
                position = end
        copies.append(_concatenated([*parts, cut(history, position, len(history.text))]))
    return copies


def _concatenated(parts: Sequence[Example]) -> Example:
    starts = accumulate((len(part.text) for part in parts), initial=0)
    spans = (
        Span(at + s.start, at + s.end, s.label) for at, part in zip(starts, parts, strict=False) for s in part.spans
    )
    return Example("", "".join(part.text for part in parts), tuple(spans))
