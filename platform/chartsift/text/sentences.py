"""Cuts clinical text into sentences, whether it is prose, hard-wrapped prose, a list or one thought a line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from chartsift.text.patterns import read_data_file

_WORDS = {name: set(words.split()) for name, words in read_data_file(Path(__file__).with_suffix(".yaml")).items()}
_WRAP_WIDTHS = range(50, 133)

_STOP = re.compile(r"(?<![.!?…])[.!?…]++[\"'\u201d\u2019)\]]*+(?=\s|(?<=[a-z]{3}[.!?])[A-Z][a-z])|[\u3002\uff01\uff1f]")
_LAST_WORD = re.compile(r"[^\s(\[\"'/]*\Z")
_NEXT_WORD = re.compile(r"\s*+[\"'(\u201c]?(\w{0,30})")
_DOTTED = re.compile(r"(?:\w{1,3}\.)+[a-z]{1,2}|[a-z]|q\.?[\d-]+\.?[hd]?|subq")
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LINE_END = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")
_ITEM = re.compile(r"\s*+(?:[•●▪◦·]|[-*+\u2013]+\s|-[A-Za-z]|#|\(?(?:\d{1,2}|[a-zA-Z])[.)]\s+(?=[A-Z])|\d{1,2}[.)]\s)")
_LABEL = re.compile(r"\s*+[A-Z][\w/&-]{0,30}(?: [\w/&-]{1,30}){0,4}:(?!\d)")
_MARKER = re.compile(r"\s*+(?:[A-Z][\w /&-]{0,60}:\s*+)?(?:\d{1,2}|[a-zA-Z]|[IVX]{1,4})\Z")


def split_sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Return the offsets into `text` of each sentence of `text[start:end]`, trimmed of white space."""
    part = text[start:end]
    cuts = [0]
    for left, right in pairwise([0, *_line_cuts(part), len(part)]):
        cuts.extend(_stop_cuts(part, left, right))
        cuts.append(right)
    sentences = []
    for left, right in pairwise(cuts):
        piece = part[left:right]
        if length := len(piece.strip()):
            first = start + right - len(piece.lstrip())
            sentences.append((first, first + length))
    return sentences


def unwrapped(text: str) -> str:
    """Return the text with a space for each line end that wrapping made, and a line feed for each typed one."""
    if text.isprintable():
        return text
    cuts = [-1, *_line_cuts(text), len(text)]
    return "\n".join(_LINE_END.sub(" ", text[left + 1 : right]) for left, right in pairwise(cuts))


def _line_cuts(text: str) -> Iterator[int]:
    """Yield the offsets of the line ends that an author typed, but not of those that wrapping made."""
    lines = [line for line in _LINE.finditer(text) if not line[0].isspace()]
    width = _wrap_width([len(line[0].rstrip()) for line in lines])
    pairs = [(a, b, _is_full(a[0], b[0], width)) for a, b in pairwise(lines)]
    wrapped = sum(full and b[0][0].islower() and a[0].rstrip()[-1] not in ".!?" for a, b, full in pairs) >= 2
    for a, b, full in pairs:
        adjacent = text[a.end() : b.start()] in ("\n", "\r\n", "\r")
        if not (adjacent and _runs_on(a[0].rstrip(), b[0], full, wrapped)):
            yield a.end()


def _wrap_width(lengths: list[int]) -> int:
    """Return the width at which lines wrap: the length that most long lines share, or else the longest."""
    long = sorted(length for length in lengths if length >= _WRAP_WIDTHS.start)
    if not long:
        return 0
    usual = long[len(long) // 2]
    near = sum(abs(length - usual) <= 6 for length in long)
    return usual if near >= 3 and 2 * near > len(long) else long[-1]


def _is_full(line: str, following: str, width: int) -> bool:
    """Return whether the next word would not have fitted on the line, with slack for proportional fonts."""
    return width in _WRAP_WIDTHS and len(line.rstrip()) + len(following.split(maxsplit=1)[0]) >= width - 6


def _runs_on(line: str, following: str, full: bool, wrapped: bool) -> bool:
    """Return whether a sentence goes on from this line to the following one."""
    word = line.rsplit(maxsplit=1)[-1]
    unfinished = word in _WORDS["connectives"] or (word.endswith(".") and word[:-1].lower() in _WORDS["never_last"])
    if _ITEM.match(following):
        return unfinished and full  # "... a score of\n12. She ..."
    if unfinished:
        return not _LABEL.match(following) or full
    if _LABEL.match(following):
        return False
    lower = following.lstrip()[0].islower()
    return (wrapped and (full or lower)) or (full and lower) or (word.endswith(",") and (full or lower))


def _stop_cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the offset after each full stop, question mark or exclamation mark that ends a sentence."""
    for stop in _STOP.finditer(text, start, end):
        if _ends_sentence(text, start, stop, end):
            start = stop.end()
            yield start


def _ends_sentence(text: str, start: int, stop: re.Match[str], end: int) -> bool:
    following = match[1] if (match := _NEXT_WORD.match(text, stop.end(), end)) else ""
    if stop[0] != ".":
        # "? UTI" queries a diagnosis, and a quotation or an aside may close in mid-sentence.
        if stop[0] == "?" and (stop.start() == start or text[stop.start() - 1] in " /,"):
            return following in _WORDS["openers"]
        return not (following[:1].islower() and stop[0][-1] in "\"'\u201d\u2019)]")
    if stop.start() - start < 80 and _MARKER.match(text, start, stop.start()):
        # The number of a list item, unless it is a value: "Pain: 7. She ..."
        label = ":" in text[start : stop.start()]
        return label and text[stop.start() - 2 : stop.start()].strip() != "1"
    written = match[0] if (match := _LAST_WORD.search(text, max(start, stop.start() - 16), stop.start())) else ""
    word = written.lower()
    if word in _WORDS["never_last"] or (word == "no" and following[:1].isdigit()):
        return False
    if word in _WORDS["seldom_last"] or _DOTTED.fullmatch(word):
        return following in _WORDS["openers"]
    return following[:1].isupper() if word in _WORDS["often_last"] else True
