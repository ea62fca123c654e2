"""Makes the lessons for the model that finds the 4Ms and says what each word means."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chartsift.core.example import Example, in_split
from chartsift.kinds import load_task
from chartsift.models.heads import HEADS, NONE
from chartsift.models.reader_examples import EXAMPLES, read_examples
from chartsift.ready.lessons import TAGS, Heads, Lesson, blank_lesson, tag_lesson, teach, teach_span, words_within
from chartsift.ready.meaning_examples import ANY_FINDING, is_held_out, read_negex
from chartsift.surveillance.vocabulary import read_vocabulary
from chartsift.tasks.load import starter_examples

CARE = Heads(list(load_task("four_ms").labels), HEADS)
_ON_MENTIONS = {"assertion": 2.0, "course": 1.5, "action": 2.0}  # these heads have few words to learn from
_ELSEWHERE = 0.2  # the weight of an assertion outside mentions, where another task's entities may lie
_LABELS = {name: concept.label for name, concept in read_vocabulary().concepts.items() if name != "poor_intake"}
_LABELS |= {"drug": "medication", "dnr": "what_matters", "full_code": "what_matters"}


def labelled_lessons(data: Path) -> list[Lesson]:
    """Return a lesson for each training example. Each is labelled with spans or with meanings, and none with both."""
    meant = [e for path in sorted(EXAMPLES.glob("*.txt")) for e in read_examples(path) if not is_held_out(e)]
    meant += read_negex(data / "labelled" / "assertions.jsonl", held_out=False)
    tagged = in_split(starter_examples("four_ms"), "train")
    return [*(tag_lesson(example, CARE) for example in tagged), *map(meaning_lesson, meant)]


def meaning_lesson(example: Example) -> Lesson:
    """Return a lesson in the meanings of an example's mentions."""
    lesson = blank_lesson(example.text, CARE, example.section or "")
    if example.known is None:
        teach(lesson, CARE, slice(None), "concept", NONE)
    for start, end, label in example.spans:
        words, tags = words_within(example.text, start, end), label.split()
        for head in ["assertion"] if tags[0] == ANY_FINDING else HEADS:
            name = next((tag for tag in tags if tag in HEADS[head]), HEADS[head][0])
            teach(lesson, CARE, words, head, name, _ON_MENTIONS.get(head, 1))
    return lesson


def completed(lesson: Lesson, said: NDArray[np.float16]) -> Lesson:
    """Return a lesson in which the teacher's probabilities fill in whatever the labels leave open."""
    targets = lesson.targets.copy()
    for head, columns in enumerate(CARE.columns.values()):
        unknown = lesson.weights[:, head] == 0
        targets[unknown, columns] = said[unknown, columns]
    mention, span = 1 - targets[:, CARE.column("concept", NONE)], 1 - targets[:, CARE.column(TAGS, "O")]
    weights = np.ones_like(lesson.weights)
    for name, weight in _ON_MENTIONS.items():
        on_any_finding = np.maximum(span, _ELSEWHERE) if name == "assertion" else 0
        weights[:, CARE.index(name)] = np.maximum(weight * mention, on_any_finding)
    whole = lesson._replace(targets=targets, weights=np.where(lesson.weights > 0, lesson.weights, weights))
    if not lesson.weights[:, CARE.index(TAGS)].any():
        _tag_missed_mentions(lesson, whole, span)
    return whole


def _tag_missed_mentions(labelled: Lesson, whole: Lesson, span: NDArray[np.floating]) -> None:
    """Make a span of each labelled mention of one of the 4Ms that the teacher left out, such as `FOF`."""
    concepts = labelled.targets[:, CARE.columns["concept"]].argmax(1)
    for words in np.split(np.arange(len(concepts)), np.flatnonzero(np.diff(concepts)) + 1):
        label = _LABELS.get(HEADS["concept"][concepts[words[0]]])
        is_own = not labelled.targets[words[0], CARE.column("assertion", "other")]
        if label in CARE.labels and is_own and span[words].max() < 0.5:
            teach_span(whole, CARE, words.tolist(), label)
