"""The tagger's candidates: the spans it tags, and the ones it nearly does."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from chartsift.extract.findings import Candidate, Unit
from chartsift.extract.passages import split_passages
from chartsift.models.tagger import Reading, Tagger

NEAR_MISS = 0.08
_EDGE_DOUBT = 0.25  # an edge word is in doubt within this distance of one half
_PASSAGES_AT_ONCE = 20_000


def tag(tagger: Tagger, units: Sequence[Unit]) -> list[list[Candidate]]:
    places = [(n, start, end) for n, unit in enumerate(units) for start, end in split_passages(unit.text)]
    candidates: list[list[Candidate]] = [[] for _ in units]
    for first in range(0, len(places), _PASSAGES_AT_ONCE):
        part = places[first : first + _PASSAGES_AT_ONCE]
        texts = [units[n].text[start:end] for n, start, end in part]
        readings = tagger.read(texts, [units[n].owner for n, _, _ in part])
        for (n, start, _), text, reading in zip(part, texts, readings, strict=True):
            candidates[n] += decode(text, reading, tagger.labels, start)
    return candidates


def decode(text: str, reading: Reading, labels: Sequence[str], offset: int = 0) -> list[Candidate]:
    entity = 1 - reading.tags[:, 0]
    if not len(entity) or entity.max() < NEAR_MISS:
        return []
    begins, insides = reading.tags[:, 1::2], reading.tags[:, 2::2]
    mass = begins + insides
    best = mass.argmax(1)
    # A span breaks at a begin tag, or where the label changes and both sides are sure of theirs.
    sure = mass.max(1) > 0.6
    breaks = begins.sum(1) > insides.sum(1)
    breaks[1:] |= (best[1:] != best[:-1]) & sure[1:] & sure[:-1]
    tagged = entity > 0.5
    runs = [(first, last, True) for first, last in _runs(tagged, breaks)]
    runs += [(a, b, False) for a, b in _runs(entity > NEAR_MISS, breaks) if not tagged[max(a - 1, 0) : b + 1].any()]
    candidates = []
    for first, last, is_tagged in sorted(runs):
        first, last = _trimmed(text, reading.words, first, last)
        if first == last:
            continue
        scores = mass[first:last].mean(0)
        label, *rivals = np.argsort(-scores, kind="stable")[:2].tolist()
        other = _other_extent(entity, first, last) if is_tagged else None
        other = other and _trimmed(text, reading.words, *other)
        extent = (reading.words[other[0]][0], reading.words[other[1] - 1][1]) if other and other[0] < other[1] else None
        own = reading.words[first][0], reading.words[last - 1][1]
        candidates.append(
            Candidate(
                start=offset + own[0],
                end=offset + own[1],
                label=labels[label],
                score=float(scores[label]),
                tagged=is_tagged,
                peak=float(mass[first:last, label].max()),
                rival=labels[rivals[0]] if rivals else None,
                rival_score=float(scores[rivals[0]]) if rivals else 0.0,
                other_start=offset + extent[0] if extent and extent != own else None,
                other_end=offset + extent[1] if extent and extent != own else None,
            )
        )
    return candidates


def _runs(inside: NDArray[np.bool_], breaks: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    first = None
    for index, (is_inside, is_break) in enumerate(zip([*inside.tolist(), False], [*breaks.tolist(), True], strict=True)):
        if first is not None and (is_break or not is_inside):
            yield first, index
            first = None
        if first is None and is_inside:
            first = index


def _trimmed(text: str, words: list[tuple[int, int]], first: int, last: int) -> tuple[int, int]:
    """Drops stray marks at the edges. A full stop, bracket or sign may belong to a span: `b.i.d.`, `2%`."""
    while first < last and not text[words[first][0]].isalnum() and text[words[first][0]] not in "(<>":
        first += 1
    while first < last and text[slice(*words[last - 1])] in ",;:-/(":
        last -= 1
    return first, last


def _other_extent(entity: NDArray[np.float32], first: int, last: int) -> tuple[int, int] | None:
    """The span with its least certain edge word added or dropped."""
    moves = {word: extent for word, extent in [(first - 1, (first - 1, last)), (last, (first, last + 1))]}
    moves = {word: extent for word, extent in moves.items() if 0 <= word < len(entity) and entity[word] <= 0.5}
    if last - first > 1:
        moves |= {first: (first + 1, last), last - 1: (first, last - 1)}
    doubts = {word: abs(float(entity[word]) - 0.5) for word in moves}
    word = min(doubts, key=doubts.__getitem__, default=None)
    return moves[word] if word is not None and doubts[word] < _EDGE_DOUBT else None
