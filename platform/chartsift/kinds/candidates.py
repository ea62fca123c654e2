"""Decodes a tagger's word probabilities into candidates: the spans that it tags, and those that it nearly does."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chartsift.core.findings import Candidate, Unit
from chartsift.models.tagger import Tagger, TagScores
from chartsift.text.passages import passages_to_read

NEAR_MISS = 0.04
_SPAN_COST = 1.0  # in log odds, paid once a span
_BEGIN_OR_INSIDE = 0.1  # how far a begin tag counts as an inside tag, and the reverse
_EDGE_DOUBT = 0.25  # an edge word is in doubt within this distance of one half
_SURELY_OUTSIDE = math.log(0.99)
_PASSAGES_AT_ONCE = 20_000


def tag(tagger: Tagger, units: Sequence[Unit]) -> list[list[Candidate]]:
    """Run the tagger over each unit, passage by passage, and return the unit's candidates."""
    passages = passages_to_read([unit.text for unit in units], tagger.passage_chars)
    candidates: list[list[Candidate]] = [[] for _ in units]
    for first in range(0, len(passages), _PASSAGES_AT_ONCE):
        part = passages[first : first + _PASSAGES_AT_ONCE]
        readings = tagger.read([passage.text for passage in part], [units[passage.unit].owner for passage in part])
        for (unit, start, text), reading in zip(part, readings, strict=True):
            candidates[unit] += decode(text, reading, tagger.labels, start)
    return candidates


def decode(text: str, reading: TagScores, labels: Sequence[str], offset: int = 0) -> list[Candidate]:
    """Turn the tag probabilities of one passage into candidates, none of which crosses a line break."""
    (words, tags), breaks = reading, []
    if "\n" in text:
        breaks = [n for n, (a, b) in enumerate(pairwise(words), 1) if "\n" in text[a[1] : b[0]]]
    lines = (TagScores(words[first:last], tags[first:last]) for first, last in pairwise([0, *breaks, len(words)]))
    return [candidate for line in lines for candidate in _decode_line(text, line, labels, offset)]


def _decode_line(text: str, reading: TagScores, labels: Sequence[str], offset: int) -> list[Candidate]:
    """Return the candidates of one line, each with its rival label and extent."""
    entity = 1 - reading.tags[:, 0]
    if not len(entity) or entity.max() < NEAR_MISS:
        return []
    begins, insides = reading.tags[:, 1::2], reading.tags[:, 2::2]
    mass = begins + insides
    runs: list[tuple[int, int, int | None]] = [*best_spans(reading.tags)]
    free = entity > NEAR_MISS
    for first, last, _ in runs:
        free[first:last] = False
    # A near miss that touches a span is doubt about its edge, unless the tagger saw a new span begin.
    breaks = begins.sum(1) > insides.sum(1)
    firsts, lasts = {first for first, _, _ in runs}, {last for _, last, _ in runs}
    cuts = np.flatnonzero(breaks | np.diff(free, prepend=False)).tolist()
    for first, last in pairwise([*cuts, len(free)]):
        begins_anew = first not in lasts or breaks[first]
        if free[first] and begins_anew and (last not in firsts or entity[first:last].mean() > 0.5):
            runs.append((first, last, None))

    def in_characters(first: int, last: int) -> tuple[int, int] | None:
        return (offset + reading.words[first][0], offset + reading.words[last - 1][1]) if first < last else None

    candidates = []
    for first, last, tagged_as in sorted(runs, key=lambda run: run[0]):
        first, last = _trimmed(text, reading.words, first, last)
        if not (extent := in_characters(first, last)):
            continue
        scores, is_tagged = mass[first:last].mean(0), tagged_as is not None
        ranked = np.argsort(-scores, kind="stable").tolist()
        label = ranked[0] if tagged_as is None else tagged_as
        peak = float(mass[first:last, label].max())
        candidate = Candidate(*extent, labels[label], float(scores[label]), is_tagged, peak)
        if rivals := [other for other in ranked if other != label]:
            candidate = candidate._replace(rival=labels[rivals[0]], rival_score=float(scores[rivals[0]]))
        if is_tagged and (moved := _other_extent(entity, first, last)):
            other = in_characters(*_trimmed(text, reading.words, *moved))
            if other and other != extent:
                candidate = candidate._replace(other_start=other[0], other_end=other[1])
        candidates.append(candidate)
    return candidates


def best_spans(tags: NDArray[np.float32]) -> list[tuple[int, int, int]]:
    """Return the likeliest valid tagging (Viterbi), each span as its first word, the word after it, and its label.

    Word-by-word choices would leave stray words and break a span wherever the tagger wavers.
    """
    begins, insides = tags[:, 1::2], tags[:, 2::2]
    outside = np.log(tags[:, 0] + 1e-9).tolist()
    begin = (np.log(begins + _BEGIN_OR_INSIDE * insides + 1e-9) - _SPAN_COST).tolist()
    inside = np.log(insides + _BEGIN_OR_INSIDE * begins + 1e-9).tolist()
    best = [0.0]  # the score of the best tagging of the words so far,
    ending: list[tuple[int, int] | None] = []  # and the first word and label of the span that it ends with
    closed = [(-math.inf, 0)] * begins.shape[1]
    open_spans = closed.copy()
    for word, scores in enumerate(zip(begin, inside, strict=True)):
        if outside[word] > _SURELY_OUTSIDE:  # most words, which then need no weighing of each label
            best.append(best[word] + outside[word])
            ending.append(None)
            open_spans = closed.copy()
            continue
        top, span = best[word] + outside[word], None
        for label, (as_begin, as_inside) in enumerate(zip(*scores, strict=True)):
            score, first = open_spans[label]
            score, first = open_spans[label] = max((score + as_inside, first), (best[word] + as_begin, word))
            if score > top:
                top, span = score, (first, label)
        best.append(top)
        ending.append(span)
    spans, word = [], len(ending)
    while word:
        if span := ending[word - 1]:
            spans.append((span[0], word, span[1]))
        word = span[0] if span else word - 1
    return spans[::-1]


def _trimmed(text: str, words: list[tuple[int, int]], first: int, last: int) -> tuple[int, int]:
    """Drop stray marks at a span's edges. A full stop, bracket or sign may belong to it: `b.i.d.`, `2%`."""
    while first < last and not text[words[first][0]].isalnum() and text[words[first][0]] not in "(<>":
        first += 1
    while first < last and text[slice(*words[last - 1])] in ",;:-/(":
        last -= 1
    return first, last


def _other_extent(entity: NDArray[np.float32], first: int, last: int) -> tuple[int, int] | None:
    """Return the span with its least certain edge word added or dropped, if that word is in doubt."""
    moves = {first - 1: (first - 1, last), last: (first, last + 1)}
    moves = {word: extent for word, extent in moves.items() if 0 <= word < len(entity) and entity[word] <= 0.5}
    if last - first > 1:
        moves |= {first: (first + 1, last), last - 1: (first, last - 1)}
    doubts = {word: abs(float(entity[word]) - 0.5) for word in moves}
    word = min(doubts, key=doubts.__getitem__, default=None)
    return moves[word] if word is not None and doubts[word] < _EDGE_DOUBT else None
