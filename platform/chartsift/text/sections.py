"""Cuts a note into named sections, with no gap or overlap. The headers are in headers.yaml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from chartsift.text.patterns import read_data_file

BODY = "body"
OTHER = "other"
MESSAGE_LENGTH = 500
_HEADER_LENGTH = 60


class Section(NamedTuple):
    """A named part of a note, from `start` to `end`, with its header."""

    name: str
    start: int
    end: int


class _Header(NamedTuple):
    """A section header as it is written in a note."""

    name: str
    start: int
    title: str
    inline: bool  # in the middle of a line
    alone: bool  # on a line of its own

    @property
    def prominence(self) -> tuple[bool, bool]:
        return self.title.isupper(), not self.inline


def _one_pattern(patterns: dict[str, list[str]]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in patterns.items()))


_DATA = read_data_file(Path(__file__).with_name("headers.yaml"))
_KNOWN = _one_pattern(_DATA["sections"])
_CAPITALS = _one_pattern(_DATA["capitals"])
_SOAP: dict[str, str] = _DATA["soap"]
_PARENTS: dict[str, list[str]] = _DATA["parents"]
_EVERYDAY = frozenset(_DATA["everyday"])

SECTION_NAMES: tuple[str, ...] = (BODY, *_DATA["sections"], OTHER)

# Every repeat is bounded, which keeps the scan linear on any input.
_LINE_HEADER = re.compile(
    rf"""(?<![^\r\n]) [^\S\r\n]{{0,16}}+ (?P<header> (?:\#{{1,6}}[ ]?)? (?:\*\*|__)?
    (?P<title> [A-Za-z][A-Za-z &/,'-]{{0,{_HEADER_LENGTH}}}? ) (?:[ ]?\([^()\r\n]{{1,20}}\))? (?:\*\*|__)?
    [^\S\r\n]{{0,80}}+ (?: (?P<colon>:) (?:\*\*|__)? | (?<=[ ])[-\u2013\u2014](?=\s) | (?![^\r\n]) ) )
    (?P<alone> [^\S\r\n]{{0,80}}+ (?![^\r\n]) )?""",
    re.VERBOSE,
)
_CAPITALS_COLON = re.compile(r"[A-Z]:")
# An atomic group, since Python before 3.11.5 gets `*+` wrong on a group.
_CAPITAL_WORDS = re.compile(r"(?<![\w/&-])[A-Z][A-Z/-]*+(?>(?: (?:[&/] )?[A-Z][A-Z/-]*+|&[A-Z]++)*)\Z")
_LIST_ITEM = re.compile(r"[\r\n][ \t]*(?:[-*•]|\d+[.)])[ \t]*\Z")
_BLANK_LINE = re.compile(r"(?:\n|\r(?!\n))[^\S\r\n]*[\r\n]\s*\Z")
_WRAPPED_LINE = re.compile(r"[^\r\n]{55}[\w,] ?\r?\n\Z")


def split_sections(text: str) -> list[Section]:
    """Return the note's sections in order. A note with no headers, or a short message, is one `body` section."""
    headers = _outermost(sorted(_find_headers(text), key=lambda header: header.start))
    if not headers or _is_message(text, headers):
        return [Section(BODY, 0, len(text))]
    ends = [header.start for header in headers[1:]] + [len(text)]
    first, *rest = (Section(header.name, header.start, end) for header, end in zip(headers, ends, strict=True))
    if text[: first.start].strip():
        return [Section(BODY, 0, first.start), first, *rest]
    return [first._replace(start=0), *rest]


def _find_headers(text: str) -> Iterator[_Header]:
    matches = list(_LINE_HEADER.finditer(text))
    letters = {match["title"] for match in matches if match["colon"]}
    soap = "S" in letters and not letters.isdisjoint("AP")
    for match in matches:
        if name := _line_header_name(text, match, soap):
            yield _Header(name, match.start("header"), match["title"], inline=False, alone=match["alone"] is not None)
    seen = {match.start("colon") for match in matches}
    for match in _CAPITALS_COLON.finditer(text):
        colon = match.end() - 1
        if colon not in seen and (header := _inline_header(text, colon)):
            yield header


def _line_header_name(text: str, match: re.Match[str], soap: bool) -> str | None:
    """Return the section that the words at the start of a line open, if they are a header."""
    title, start = match["title"], match.start()
    before = text[max(0, start - 2 * _HEADER_LENGTH) : start]
    if title.islower() and (not match["colon"] or _WRAPPED_LINE.search(before)):
        return None  # the tail of a wrapped sentence: "... takes the following\nmedications: ..."
    if not match["colon"] and not title.isupper() and _WRAPPED_LINE.search(before):
        return None
    if len(title) == 1:
        pulse = title == "P" and re.match(r" ?\d{2,3}\b", text[match.end() : match.end() + 5])
        return _SOAP.get(title.lower()) if soap and match["colon"] and not pulse else None
    if name := _section_named(_KNOWN, title):
        return name
    if not title.isupper() or not match["colon"]:
        return None
    return _section_named(_CAPITALS, title) or (OTHER if _BLANK_LINE.search(before) else None)


def _inline_header(text: str, colon: int) -> _Header | None:
    """Return the header in capitals that ends at a colon in the middle of a line, if there is one."""
    words = _CAPITAL_WORDS.search(text, max(0, colon - _HEADER_LENGTH), colon)
    if not words or _LIST_ITEM.search(text, max(0, words.start() - 20), words.start()):
        return None
    # An acronym may end the section before ("has COPD PLAN:"); more capitals than that are a shouted sentence.
    for title in (words[0], words[0].partition(" ")[2]):
        if name := _section_named(_KNOWN, title):
            return _Header(name, colon - len(title), title, inline=True, alone=False)
    return None


def _section_named(pattern: re.Pattern[str], title: str) -> str | None:
    words = " ".join(title.lower().replace("&", " and ").split())
    match = pattern.fullmatch(words.replace(" /", "/").replace("/ ", "/"))
    return match.lastgroup if match else None


def _outermost(headers: list[_Header]) -> list[_Header]:
    """Drop sub-headings, and headers that only go on with the section they are in (ASSESSMENT, then PLAN)."""
    kept: list[_Header] = []
    for header in headers:
        inside = kept and (header.name == kept[-1].name or _is_subheading(header, kept[-1]))
        if not inside and (kept or header.name != OTHER):
            kept.append(header)
    return kept


def _is_subheading(header: _Header, parent: _Header) -> bool:
    if header.name == OTHER:
        return parent.name in _PARENTS
    if header.name not in _PARENTS.get(parent.name, ()):
        return False
    if (parent.name, header.name) == ("exam", "vitals"):
        return True  # dictation writes it like HEENT and LUNGS, which follow it and belong to the exam
    if header.prominence == parent.prominence:
        return parent.alone and not header.alone and not header.title.isupper()
    return header.prominence < parent.prominence


def _is_message(text: str, headers: list[_Header]) -> bool:
    """Return whether the text is a short message whose headers are only everyday words, such as "Plan:"."""
    if len(text) > MESSAGE_LENGTH:
        return False
    if len(headers) == 1 and headers[0].inline:
        return True
    return all(
        header.title.lower() in _EVERYDAY and (header.inline or not header.title.isupper()) for header in headers
    )
