"""Finds the words that deny a mention, or make it past, hypothetical or someone else's, from negation.yaml.

Checklists' cues and phrases use this. An entity's assertion comes from the reader.
"""

import re
from pathlib import Path

from chartsift.text.patterns import compile_groups, read_data_file

_DATA = read_data_file(Path(__file__).with_suffix(".yaml"))
_CUES = compile_groups(_DATA["cues"], {})
_TRIGGERS = {name: compile_groups(sides, {}) for name, sides in _DATA["triggers"].items()}
PRESENT_TIME, ALL_CLEAR = _CUES["present_time"], _CUES["all_clear"]
_FULL_STOP = r"(?-i:(?<=\.)(?<![DM][rs]\.)(?<!Mrs\.) (?=[A-Z]))"  # where two sentences are read as one
_BREAK = re.compile(f";|{_FULL_STOP}|{_CUES['breaks'].pattern}", re.IGNORECASE)
_DENIAL_GOES_ON = re.compile(r"(?:\b(?:not|no|never|denies|if)|n['’]t) (?:\w+ )?\Z", re.IGNORECASE)
_CLAUSE_CHARS = 250  # on each side of a mention: a review of systems denies a long list with one word
_AFTER_WORDS = 5  # between a mention and a trigger that follows it


def clause(sentence: str, start: int, end: int) -> tuple[int, int]:
    """Return the start and end of the clause around a mention."""
    first, last = max(0, start - _CLAUSE_CHARS), min(len(sentence), end + _CLAUSE_CHARS)
    for cut in _BREAK.finditer(sentence, first, last):
        if cut.start() >= end:
            return first, cut.start()
        # "has not complained of", "does not currently have": a break right after a denial is part of it.
        can_be_denied = cut[0].lower().startswith(("c", "p", "now", "still"))
        if cut.end() <= start and not (can_be_denied and _DENIAL_GOES_ON.search(sentence, first, cut.start())):
            first = cut.start()
    return first, last


def contexts(sentence: str, start: int, end: int) -> set[str]:
    """Return the names of the triggers, such as `denied` or `family`, that are in a mention's clause.

    Words inside the mention are no triggers, so "no appetite" is not denied.
    """
    first, last = clause(sentence, start, end)
    masked = _CUES["not_triggers"].sub(lambda match: "_" * len(match[0]), sentence)
    before, after = masked[first:start], masked[end:last].rstrip(". ")
    return {name for name, sides in _TRIGGERS.items() if sides["before"].search(before) or _soon(sides["after"], after)}


def _soon(trigger: re.Pattern[str], after: str) -> bool:
    """Return whether a trigger starts within a few words of the start of the text that follows a mention."""
    match = trigger.search(after)
    return bool(match and len(after[: match.start()].split()) <= _AFTER_WORDS)
