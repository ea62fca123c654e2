"""Which residents a note names, by name or by room."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from chartsift.meaning.cues import CUES, WORDS

_WORD = re.compile(r"[^\W\d_]+(?:['’-](?!s\b)[^\W\d_]+)*")
_ROOM = re.compile(
    r"(?P<lead>\b(?:room|rm|bed|apt)\b\.? ?#? ?|#|\bin |(?:^|(?<=[.!?;\n]))\s*)?"
    r"(?<![\w.,/:-])(?P<room>[a-z]?-?\d{1,4}(?:-?[a-z]\b|-\d\b| (?-i:[B-D])\b| (?-i:A)\b(?![&/]))?)(?![\w%/]|[.,:]\d)",
    re.IGNORECASE,
)


class Clue(NamedTuple):
    clue: str  # name, room, ambiguous (several residents fit), stranger (none does); or automated, broadcast
    patient_id: str | None = None
    start_char: int = 0


class _Stay(NamedTuple):
    patient_id: str
    facility: str
    admitted: date
    discharged: date


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))


class Directory:
    def __init__(self, stays: pl.DataFrame) -> None:
        self._stays: dict[tuple[str, ...], list[_Stay]] = defaultdict(list)
        for patient_id, name, room, facility, admitted, discharged, _ in stays.iter_rows():
            stay = _Stay(patient_id, facility, admitted or date.min, discharged or date.max)
            for key in {*_name_keys(name or ""), *_room_keys(room or "")}:
                self._stays[key].append(stay)
        self._names = {key[1] for key in self._stays if key[0] in ("first", "last")}

    def clues(self, text: str, facility: str | None, day: date | None) -> list[Clue]:
        """Only residents who were in that facility on that day can be meant."""
        if not self._stays:
            return []

        def living(key: tuple[str, ...]) -> set[str]:
            stays = (stay for stay in self._stays.get(key, ()) if facility in (None, stay.facility))
            return {stay.patient_id for stay in stays if not day or stay.admitted <= day <= stay.discharged}

        found = [(kind, at, living(key)) for kind, at, key in (*self._named(text), *_rooms(text))]
        # "Margaret in 107": a first name or a shared room is not enough, but the two together are.
        clues = []
        for kind, at, fitting in found:
            near = [other for _, there, other in found if abs(there - at) <= 40 and other & fitting]
            fitting = fitting.intersection(*near) or fitting
            if kind == "titled" and not fitting:
                clues.append(Clue("stranger", None, at))
            elif kind != "hint" and len(fitting) == 1:
                clues.append(Clue("room" if kind == "room" else "name", min(fitting), at))
            elif kind != "hint" and fitting:
                clues.append(Clue("ambiguous", None, at))
        return clues

    def _named(self, text: str) -> Iterator[tuple[str, int, tuple[str, ...]]]:
        before = ""
        for word, following in pairwise([*_WORD.finditer(text), None]):
            assert word
            name, at, previous = _plain(word[0]), word.start(), before
            after, before = _plain(following[0]) if following else "", name
            titled = previous in WORDS["titles"] and (previous not in ("ms", "miss") or not word[0].islower())
            if (name not in self._names and not titled) or previous in WORDS["staff_titles"]:
                continue
            if ("full", previous, name) in self._stays:
                continue
            if ("full", name, after) in self._stays:
                yield "name", at, ("full", name, after)
            elif titled:
                yield "titled", at, ("last", name) if ("last", name) in self._stays else ("first", name)
            elif after not in WORDS["credentials"] and previous not in WORDS["companions"]:
                if word[0][0].isupper() and name not in WORDS["everyday_surnames"] and len(name) > 2:
                    yield "name", at, ("last", name)
                yield "hint", at, ("first", name)


def _name_keys(name: str) -> Iterator[tuple[str, ...]]:
    """From `Margaret A. Alder` or `ALDER, Margaret (Peggy)`."""
    nicknames = [_plain(word) for word in re.findall(r'[("“](\w+)[)"”]', name)]
    parts = [
        [word for word in map(_plain, _WORD.findall(part)) if len(word) > 1 and word not in WORDS["name_extras"]]
        for part in re.sub(r'[("“]\w+[)"”]', "", name).split(",")
    ]
    if words := [word for part in reversed(parts) for word in part]:
        yield "last", words[-1]
        for first in [*words[:-1][:1], *nicknames]:
            yield from [("first", first), ("full", first, words[-1]), ("full", words[-1], first)]


def _room_keys(room: str) -> Iterator[tuple[str, ...]]:
    """A bed's room alone is a key too."""
    room = re.sub(r"(?i)^(room|rm)\W*", "", room)
    for spelling in (room, re.sub(r"(?<=\d)(\W*[A-Za-z]|\W+\d)$", "", room)):
        if key := _plain(spelling):
            yield "room", key


def _rooms(text: str) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """A number is a room only where it is used as one: a blood sugar can be 212 too."""
    for match in _ROOM.finditer(text):
        key, lead = _plain(match["room"]), match["lead"]
        rest = text[match.end() : match.end() + 20]
        if lead is not None and lead.lower().startswith(("r", "b", "a")):
            used = True
        elif len(key) < 3 or CUES["units"].match(rest.lstrip()) or re.fullmatch(r"\d+[fgklmux]", key):
            used = False
        else:
            used = not key.isdigit() or (
                lead is not None and bool(re.match(r"['’:]|[ -]+[^\W\d]", rest) or lead.strip())
            )
        if used and not CUES["elsewhere"].search(text, max(0, match.start() - 30), match.start()):
            yield "room", match.start("room"), ("room", key)
