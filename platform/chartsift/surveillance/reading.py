"""Keeps what the reader says of each word of a note in a few bytes, and finds the mentions in that."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.models.heads import COLUMNS, HEADS, NONE
from chartsift.models.reader import Reader
from chartsift.models.reader_adapter import ReaderAdapter
from chartsift.text.sections import BODY, Section, split_sections

# A word's offsets, its likeliest class under each head, and the percent chance that it has that concept and not none.
WORD = np.dtype([("start", "<u4"), ("end", "<u4"), *((head, "u1") for head in HEADS), ("percent", "u1")])
_LIKELY, _SURE = 35, 50  # each word of a mention must reach the first, and one of them the second
_GAP_WORDS = 2  # as in "found on the floor", whose small words the model may leave out
_NEW_CLAUSE = {"and", "but", "then"}


class Mention(NamedTuple):
    """Some words of a note, and what the reader says of them."""

    start: int
    end: int
    concept: str | None
    assertion: str = "affirmed"
    course: str | None = None
    action: str | None = None
    percent: int = 100  # the chance that the words have this concept, where the reader alone says so


def headed_sections(text: str, note_type: str | None) -> list[tuple[str, Section]]:
    """Return a note's sections, each after the heading that it is read under: its name, or else the note's type."""
    return [((note_type or "") if s.name == BODY else s.name.replace("_", " "), s) for s in split_sections(text)]


def read_words(
    reader: Reader,
    notes: Sequence[tuple[str, str, str | None]],
    keeps_tags: bool = False,
    adapter: ReaderAdapter | None = None,
) -> list[bytes]:
    """Return the classes of each note's words, for a `NoteReading`. A note is given as its id, text and type."""
    by_note = [headed_sections(text, note_type) for _, text, note_type in notes]
    texts, headings, owners = [], [], []
    for (note_id, text, _), sections in zip(notes, by_note, strict=True):
        texts += [text[section.start : section.end] for _, section in sections]
        headings += [heading for heading, _ in sections]
        owners += [note_id] * len(sections)
    kept_for = owners if keeps_tags else ()
    read = iter(adapter.read(reader, texts, headings) if adapter else reader.read(texts, headings, kept_for))
    return [b"".join(_as_stored(*next(read), section.start) for _, section in sections) for sections in by_note]


def _as_stored(extents: list[tuple[int, int]], scores: NDArray[np.float32], offset: int) -> bytes:
    words, concepts = np.zeros(len(extents), WORD), scores[:, COLUMNS["concept"]]
    words["start"], words["end"] = np.array(extents, np.int64).reshape(-1, 2).T + offset
    concepts[:, 0] = 0  # so that the concept is the likeliest other than none
    for head, columns in COLUMNS.items():
        words[head] = scores[:, columns].argmax(axis=1)
    words["percent"] = 100 * concepts.max(axis=1)
    return words.tobytes()


class NoteReading:
    """A note's text, with the reader's classes for its words as the bytes of an array of WORD."""

    def __init__(self, text: str, words: bytes) -> None:
        self.text, self._words = text, np.frombuffer(words, WORD)
        self._starts, self._ends = (self._words[edge].astype(np.int64) for edge in ("start", "end"))

    def mentions(self) -> list[Mention]:
        """Return each run of words that the reader gives one concept, in order."""
        runs: list[list[int]] = []
        for word in np.flatnonzero(self._words["percent"] >= _LIKELY).tolist():
            if runs and self._are_one_mention(runs[-1][-1], word):
                runs[-1].append(word)
            else:
                runs.append([word])
        found = []
        for words in map(self._words.__getitem__, runs):
            if (percent := int(words["percent"].max())) >= _SURE:
                start, end, concept = int(words["start"][0]), int(words["end"][-1]), words["concept"][0]
                found.append(_mention(start, end, words, HEADS["concept"][concept])._replace(percent=percent))
        return found

    def meaning(self, start: int, end: int, among: Collection[str] = ()) -> Mention:
        """Say what any stretch of the note means. It gets the likeliest concept only if that is one of `among`."""
        words = self._words[np.searchsorted(self._ends, start, "right") : np.searchsorted(self._starts, end)]
        if not len(words):
            return Mention(start, end, None)
        concept = _vote(words, "concept")
        return _mention(start, end, words, concept if concept in among else None)

    def _are_one_mention(self, word: int, later: int) -> bool:
        concept, between = self._words["concept"][word], self.text[self._ends[word] : self._starts[later]]
        gap = 0 if HEADS["concept"][concept] == "drug" else _GAP_WORDS
        is_plain = all(character.isalnum() or character in " -'" for character in between)
        is_near = later - word <= 1 + gap and _NEW_CLAUSE.isdisjoint(between.lower().split())
        return bool(concept == self._words["concept"][later]) and is_near and is_plain


def _mention(start: int, end: int, words: NDArray[np.void], concept: str | None) -> Mention:
    course, action = (None if (name := _vote(words, head)) == NONE else name for head in ("course", "action"))
    return Mention(start, end, concept, _vote(words, "assertion"), course, action)


def _vote(words: NDArray[np.void], head: str) -> str:
    """Return the class that the words choose. Those that most surely belong to a mention count most."""
    return HEADS[head][np.bincount(words[head], 1.0 + words["percent"]).argmax()]
