"""Cuts text into passages: runs of whole sentences, about the size of a message, that models train on and read."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from chartsift.core.example import Example, Span
from chartsift.text.sentences import split_sentences, unwrapped

PASSAGE_CHARS = 160
_LONGEST_CONTEXT = 160
_REPEATS = re.compile(r"(?<!\S)(\S{1,20}+\s)\1{5,}+")


class Passage(NamedTuple):
    """A part of one of several texts, as a model reads it."""

    unit: int  # the number of its text
    start: int
    text: str  # with a line break only where the author typed one


def split_passages(text: str, chars: int = PASSAGE_CHARS) -> list[tuple[int, int]]:
    """Return the start and end of each passage. A sentence longer than a passage stays whole."""
    if len(text) <= chars:
        return [(0, len(text))] if text.strip() else []
    return pack(split_sentences(text), chars)


def passages_to_read(texts: Sequence[str], chars: int) -> list[Passage]:
    """Split texts into passages. A word repeated over and over drowns its neighbours, so such a run is read apart."""
    passages = []
    for unit, text in enumerate(map(unwrapped, texts)):
        for first, last in pairwise([0, *(edge for run in _REPEATS.finditer(text) for edge in run.span()), len(text)]):
            for start, end in split_passages(text[first:last], chars):
                passages.append(Passage(unit, first + start, text[first + start : first + end]))
    return passages


def pack(extents: Iterable[tuple[int, int]], chars: int) -> list[tuple[int, int]]:
    """Join neighbouring extents for as long as the result has at most `chars` characters."""
    packed: list[tuple[int, int]] = []
    for start, end in extents:
        if packed and end - packed[-1][0] <= chars:
            start = packed.pop()[0]
        packed.append((start, end))
    return packed


def cut(example: Example, start: int, end: int) -> Example:
    """Return the part of an example from `start` to `end`, with its labels."""

    def within(first: int, last: int) -> tuple[int, int]:
        return max(first, start) - start, min(last, end) - start

    spans = tuple(Span(*within(s.start, s.end), s.label) for s in example.spans if s.start < end and start < s.end)
    known = example.known and tuple(within(a, b) for a, b in example.known if a < end and start < b)
    return replace(example, text=example.text[start:end], spans=spans, known=known, offset=example.offset + start)


def as_passages(example: Example) -> list[Example]:
    """Split an example into passages, without those that no annotator looked at."""
    extents = split_passages(example.text)
    starts, ends = [start for start, _ in extents], [end for _, end in extents]
    spans: list[list[Span]] = [[] for _ in extents]  # so that each cut looks at its own spans only
    for span in example.spans:
        for index in range(bisect_right(ends, span.start), bisect_left(starts, span.end)):
            spans[index].append(span)
    passages = (cut(replace(example, spans=tuple(s)), *extent) for extent, s in zip(extents, spans, strict=True))
    return [passage for passage in passages if passage.known != ()]


def around(text: str, start: int, end: int, chars: int = _LONGEST_CONTEXT) -> tuple[str, str, str]:
    """Return the words before a span, the span, and the words after it, each on one line."""
    before, after = text[max(0, start - chars) : start], text[end : end + chars]
    if start > chars:
        before = re.sub(r"^\S*", "", before)
    if end + chars < len(text):
        after = re.sub(r"\S*$", "", after)
    return one_line(before).lstrip(), one_line(text[start:end]), one_line(after).rstrip()


def one_line(text: str) -> str:
    """Replace each run of white space with one space."""
    return re.sub(r"\s+", " ", text)
