"""Teaches the reader a site's corrections, with a linear layer that acts only near the words that were corrected."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.models.heads import COLUMNS, HEADS, WIDTH
from chartsift.models.int8 import Floats
from chartsift.models.reader import Reader, WordMeanings
from chartsift.text.patterns import whole_words

_REACH = 2  # words on each side of a corrected one, which may be the rest of its phrase
_TEXTS_AT_ONCE = 100  # since each word's states take 3 KB
_WEIGHTS = (30.0, 6.0, 1.0)  # of a corrected word beside a rehearsed one; the first that does no harm is taken
_PENALTY, _SURE, _MOST_HARM = 0.5, 0.9, 0.01


class CorrectedWords(NamedTuple):
    """Some words of a text that the reader got wrong, and their right classes under some of its heads."""

    text: str
    heading: str
    start: int
    end: int
    classes: Mapping[str, str]


class ReaderAdapter(NamedTuple):
    """The words that were corrected, in lower case, and what to add to the reader's logits near them."""

    cues: Sequence[str]
    weights: Floats  # a row for each of a word's states, and a column for each class

    def read(self, reader: Reader, texts: Sequence[str], headings: Sequence[str]) -> Iterator[WordMeanings]:
        """Read as the reader does, with the corrections learned."""
        for words, rows, is_near in _read_near(reader, texts, headings, self.cues):
            scores = rows[:, :WIDTH].copy()
            scores[is_near] = _adapted(rows[is_near], self.weights)
            yield WordMeanings(words, scores)

    def gets_right(self, reader: Reader, corrected: Sequence[CorrectedWords]) -> int:
        """Count the corrections whose words it reads as they were corrected."""
        read = self.read(reader, [each.text for each in corrected], [each.heading for each in corrected])
        means = (scores[_within(words, each)].sum(0) for each, (words, scores) in zip(corrected, read, strict=True))
        return sum(
            all(HEADS[head][mean[COLUMNS[head]].argmax()] == name for head, name in each.classes.items())
            for each, mean in zip(corrected, means, strict=True)
        )


def cues_of(corrected: Iterable[CorrectedWords]) -> list[str]:
    """Return the corrected words, leaving out the commonest English ones where a correction has others."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    phrases = [set(re.findall(r"[^\W\d_]+", each.text[each.start : each.end].lower())) for each in corrected]
    return sorted({word for words in phrases for word in words - ENGLISH_STOP_WORDS or words})


def fit_adapter(
    reader: Reader, corrected: Sequence[CorrectedWords], rehearsed: Sequence[tuple[str, str]]
) -> ReaderAdapter | None:
    """Fit an adapter that reads the `corrected` words as corrected, and the `rehearsed` texts as the reader does.

    Those are given with their headings. A fifth of them is kept back, and an adapter that changes over 1% of the
    words that the reader is sure of there is not returned.
    """
    cues = cues_of(corrected)
    texts, headings = [each.text for each in corrected], [each.heading for each in corrected]
    rows, targets = [], []
    for each, (words, read, _) in zip(corrected, _read_near(reader, texts, headings, cues), strict=True):
        rows.append(own := read[_within(words, each)])
        targets.append(target := own[:, :WIDTH].copy())
        for head, name in each.classes.items():
            target[:, COLUMNS[head]] = np.array(HEADS[head]) == name
    near = _read_near(reader, [text for text, _ in rehearsed], [heading for _, heading in rehearsed], cues)
    usual = [rows[0][:0], *(read[is_near] for _, read, is_near in near)]
    checked = np.concatenate(usual[::5])
    taught, kept = np.concatenate(rows), np.concatenate([usual[0], *(own for n, own in enumerate(usual) if n % 5)])
    for weight in _WEIGHTS:
        counts = np.concatenate([np.full(len(taught), weight), np.ones(len(kept))]).astype(np.float32)
        weights = _fit(np.concatenate([taught, kept]), np.concatenate([*targets, kept[:, :WIDTH]]), counts)
        is_harmed = ((checked[:, :WIDTH] > _SURE) & (_adapted(checked, weights) < 0.5)).any(1)
        if is_harmed.sum() <= _MOST_HARM * len(checked):
            return ReaderAdapter(cues, weights)
    return None


def cue_pattern(cues: Iterable[str]) -> re.Pattern[str]:
    return whole_words(map(re.escape, cues))


def _read_near(
    reader: Reader, texts: Sequence[str], headings: Sequence[str], cues: Sequence[str]
) -> Iterator[tuple[list[tuple[int, int]], Floats, NDArray[np.bool_]]]:
    """Yield each text's words, their scores and states, and which of them are near a cue."""
    pattern = cue_pattern(cues)
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = slice(first, first + _TEXTS_AT_ONCE)
        read = reader.read(texts[batch], headings[batch], with_states=True)
        for text, (words, rows) in zip(texts[batch], read, strict=True):
            is_near = np.zeros(len(words), bool)
            for at in (n for n, (start, end) in enumerate(words) if pattern.search(text[start:end])):
                is_near[max(0, at - _REACH) : at + _REACH + 1] = True
            yield words, rows, is_near


def _within(words: Sequence[tuple[int, int]], corrected: CorrectedWords) -> list[bool]:
    return [start < corrected.end and corrected.start < end for start, end in words]


def _adapted(rows: Floats, weights: Floats) -> Floats:
    """Return the probabilities of words whose rows hold the reader's own, and then their states."""
    from scipy.special import softmax

    logits = np.log(rows[:, :WIDTH].clip(1e-6)) + rows[:, WIDTH:] @ weights
    return np.hstack([softmax(logits[:, columns], axis=1) for columns in COLUMNS.values()])


def _fit(rows: Floats, targets: Floats, counts: Floats) -> Floats:
    """Minimize the weighted cross-entropy, with a penalty that keeps the weights small."""
    from scipy.optimize import minimize

    shape = rows.shape[1] - WIDTH, WIDTH
    states = np.ascontiguousarray(rows[:, WIDTH:].T * counts)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = _adapted(rows, weights := flat.reshape(shape).astype(np.float32))
        entropy = -(counts @ (targets * np.log(scores.clip(1e-30)))).sum(dtype=np.float64)
        slope = states @ (scores - targets) + 2 * _PENALTY * weights
        return entropy + _PENALTY * float(flat @ flat), slope.ravel().astype(np.float64)

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return np.asarray(best.reshape(shape).astype(np.float16), np.float32)
