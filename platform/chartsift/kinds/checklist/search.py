"""The first stage of a checklist, which finds the stretches of a section that could bear on each item."""

from collections.abc import Sequence

import numpy as np

from chartsift.core.findings import Candidate, Unit
from chartsift.kinds.checklist.cues import find_cues
from chartsift.kinds.checklist.prompts import subject
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.models.retriever import Embedder
from chartsift.text.passages import one_line, pack
from chartsift.text.patterns import whole_words
from chartsift.text.sentences import split_sentences
from chartsift.text.words import word_extents

_SENTENCE_CHARS = 500
_OVERLAP_WORDS = 8


def find_evidence(task: ChecklistTask, units: Sequence[Unit], retriever: Embedder) -> list[list[Candidate]]:
    """Return each unit's candidates. One with a cue has no score; one found by meaning has one, and is not `tagged`."""
    extents = [sentences(task, unit.text) if task.reads(unit.section) else [] for unit in units]
    if task.strategy.read == "section":
        windows = [pack(row, task.strategy.window_characters) for row in extents]
        return [[Candidate(*window, item, None) for window in row for item in task.items] for row in windows]
    texts = [[one_line(unit.text[a:b]) for a, b in row] for unit, row in zip(units, extents, strict=True)]
    similarities = _similarities(task, units, texts, retriever)
    return [_candidates(task, *row) for row in zip(extents, texts, similarities, strict=True)]


def sentences(task: ChecklistTask, text: str) -> list[tuple[int, int]]:
    """Split a text into sentences. A run-on one comes in overlapping parts, so that no prompt outgrows the model."""
    parts = []
    for start, end in _joined(task, text):
        while end - start > _SENTENCE_CHARS:
            words = word_extents(text[start : start + _SENTENCE_CHARS])[:-1]
            whole = len(words) > 2 * _OVERLAP_WORDS
            parts.append((start, start + (words[-1][1] if whole else _SENTENCE_CHARS)))
            start += words[-_OVERLAP_WORDS][0] if whole else _SENTENCE_CHARS
        parts.append((start, end))
    return parts


def _joined(task: ChecklistTask, text: str) -> list[tuple[int, int]]:
    """Split a text into sentences, each with those that the task's `continues` joins to it."""
    joined: list[tuple[int, int]] = []
    for start, end in split_sentences(text):
        fits = joined and end - joined[-1][0] <= _SENTENCE_CHARS
        if task.continues and fits and whole_words(task.continues).match(one_line(text[start:end])):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _similarities(
    task: ChecklistTask, units: Sequence[Unit], texts: Sequence[list[str]], retriever: Embedder
) -> list[np.ndarray]:
    """Return each unit's cosine similarities, with a row for each sentence and a column for each item."""
    flat = [text for row in texts for text in row]
    if not flat or not any(_nearest(task, item) for item in task.items):
        return [np.zeros((len(row), len(task.items))) for row in texts]
    owners = [unit.owner for unit, row in zip(units, texts, strict=True) for _ in row]
    cosines = retriever.embed(flat, owners) @ retriever.embed([subject(task, item) for item in task.items]).T
    return np.split(cosines, np.cumsum([len(row) for row in texts])[:-1])


def _nearest(task: ChecklistTask, item: str) -> int:
    """Return how many sentences of a section may be found for an item by their meaning."""
    return 0 if task.uses_reader and task.reader.cues_only and task.items[item].has_cues else task.search.nearest


def _candidates(
    task: ChecklistTask, extents: Sequence[tuple[int, int]], texts: Sequence[str], similarities: np.ndarray
) -> list[Candidate]:
    found = []
    for item, cosines in zip(task.items, similarities.T, strict=True):
        cued = {index for index, text in enumerate(texts) if find_cues(task, item, text)}
        least = task.search.similarity if task.items[item].has_cues else task.search.similarity_without_cues
        ranked: list[int] = np.argsort(-cosines, kind="stable").tolist()
        near = [index for index in ranked if index not in cued and cosines[index] >= least]
        found += [Candidate(*extents[index], item, None) for index in sorted(cued)]
        found += [Candidate(*extents[p], item, float(cosines[p]), tagged=False) for p in near[: _nearest(task, item)]]
    return found
