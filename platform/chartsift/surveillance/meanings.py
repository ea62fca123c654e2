"""Says what each span of a note means, from the reader's classes and the site's vocabulary."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from chartsift.core.example import Span
from chartsift.core.hashing import text_hash
from chartsift.surveillance.reading import Mention, NoteReading
from chartsift.surveillance.timing import is_long_ago, said_day, said_time
from chartsift.surveillance.vocabulary import NO_DOMAIN, Vocabulary
from chartsift.text.layout import NoteLayout
from chartsift.text.sections import split_sections
from chartsift.text.sentences import split_sentences

_DRUG = "drug"
_CODE_STATUSES = ("dnr", "full_code")  # the reader's two concepts that are values of `code_status`
_DETAILS = ("witnessed", "injury", "head_strike", "family_contact")  # what a form may ask about an event
_SENTENCE_CHARS = 300  # characters on each side, where a sentence never ends
_TIME = re.compile(r"\b(\d\d?:\d\d|on \d\d?/\d\d?|(at|around) [0-2]\d[0-5]\d|\d\d? ?[ap]m)\b", re.I | re.ASCII)


class Meaning(NamedTuple):
    """What one span means, and the sentence that it is in."""

    start_char: int
    end_char: int
    label: str
    text: str
    concept: str | None
    assertion: str
    drug_action: str | None
    ingredient: str | None
    code_status: str | None  # dnr or full_code
    course: str | None  # worse, usual, better, known, again, ended or ongoing, where the text says so
    said_day: str | None  # the day that it gives the event, in the codes of timing.py
    said_time: str | None  # the time of day that it gives the event
    percent: int  # the reader's chance that it has the concept; 100 for a site's word or a person's span
    sentence_start: int
    sentence_end: int
    sentence_hash: str  # of its words alone, to find it again in a later note
    sentence_words: int
    sentence_has_time: bool  # whether it gives a clock time or a date
    layout: str  # narrative, form item or standing text
    is_left_out_by_site: bool


def meanings(
    reading: NoteReading,
    spans: Sequence[Span],
    vocabulary: Vocabulary,
    trusted: bool = False,
    with_missed: bool = False,
    note_type: str | None = None,
) -> Iterator[Meaning]:
    """Yield the meaning of each span in turn, and then, `with_missed`, of each mention that matters and has no span.

    A span takes the meaning of the mention that it overlaps most. One that overlaps none has no concept, unless it
    is `trusted` because a person put it there.
    """
    mentions = _Mentions(_all_mentions(reading, vocabulary))
    note = _NoteParts(reading.text, note_type, mentions, vocabulary)
    labels = {name: concept.label for name, concept in vocabulary.concepts.items()}
    labels |= {_DRUG: vocabulary.drug_labels[0]} | dict.fromkeys(_CODE_STATUSES, labels["code_status"])
    taken = set()
    for start, end, label in spans:
        fitting = [_DRUG] if label in vocabulary.drug_labels else [name for name in labels if labels[name] == label]
        fitting = fitting or [name for name in labels if name != _DRUG]  # a label with no concepts may take any
        overlapping = [mention for mention in mentions.overlapping(start, end) if mention.concept in fitting]
        mention = max(overlapping, key=lambda m: min(end, m.end) - max(start, m.start), default=None)
        taken.add(mention := mention or reading.meaning(start, end, fitting if trusted else ()))
        mention = mention._replace(concept=_DRUG) if label in vocabulary.drug_labels else mention
        yield _meaning(Span(start, end, label), mention._replace(percent=100) if trusted else mention, note, vocabulary)
    for mention in mentions.all if with_missed else []:
        if mention not in taken:
            meaning = _meaning(
                Span(mention.start, mention.end, labels[str(mention.concept)]), mention, note, vocabulary
            )
            if _matters(meaning, vocabulary):
                yield meaning


def _all_mentions(reading: NoteReading, vocabulary: Vocabulary) -> list[Mention]:
    """Join the reader's mentions with the site's own words, which outrank them, and any missed high-risk drug."""
    named = []
    for start, end, name in vocabulary.named_concepts(reading.text):
        mention = reading.meaning(start, end)._replace(concept=name)
        speaks_for_them = vocabulary.concepts[name].relatives and mention.assertion == "other"
        named.append(mention._replace(assertion="affirmed") if speaks_for_them else mention)
    high_risk = vocabulary.drug_names.high_risk_names(reading.text)
    drugs = [reading.meaning(*name)._replace(concept=_DRUG) for name in high_risk]
    found = named
    for others in (reading.mentions(), drugs):
        known = _Mentions(found)
        found = found + [other for other in others if not known.overlapping(other.start, other.end)]
    return found


def _meaning(span: Span, mention: Mention, note: "_NoteParts", vocabulary: Vocabulary) -> Meaning:
    text, (first, last) = note.text, note.sentence_around(span.start, span.end)
    mention = note.as_answered(mention)
    concept, assertion, action, ingredient, status = mention.concept, mention.assertion, None, None, None
    day = time = None
    if concept == _DRUG:
        concept = ingredient = vocabulary.drug_names.ingredient(text, span.start, span.end)
        action = mention.action
        assertion = "possible" if action == "requested" and assertion == "affirmed" else assertion
    elif concept in _CODE_STATUSES:
        concept, status = "code_status", concept
    elif concept and vocabulary.concepts[concept].event:
        day, time = (read(text, (first, last), (mention.start, mention.end)) for read in (said_day, said_time))
        if assertion == "affirmed" and is_long_ago(text, (mention.start, mention.end)):
            assertion = "past"  # or it would be dated by its note
    words = re.findall(r"[^\W_]+", text[first:last].lower())
    sentence = first, last, text_hash(" ".join(words)), len(words), bool(_TIME.search(text[first:last]))
    said = concept, assertion, action, ingredient, status, mention.course, day, time, mention.percent
    layout = note.layout.at(mention.start, mention.end), note.is_left_out(span.start, span.end)
    return Meaning(span.start, span.end, span.label, text[span.start : span.end], *said, *sentence, *layout)


def _matters(meaning: Meaning, vocabulary: Vocabulary) -> bool:
    """Tell whether a mention bears on a fact: a drug, a problem, a wish, an event or a detail of one."""
    concept = vocabulary.concepts.get(meaning.concept or "")
    return bool(
        meaning.ingredient
        or meaning.drug_action
        or (concept and (concept.problem or concept.wish or concept.event or concept.label == NO_DOMAIN))
    )


class _Mentions:
    """A note's mentions, sorted so that those at a place are found quickly."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.all = sorted(set(mentions), key=lambda mention: (mention.start, mention.end, mention.concept))
        self._starts = [mention.start for mention in self.all]
        self._reach = list(accumulate((mention.end for mention in self.all), max))

    def overlapping(self, start: int, end: int) -> list[Mention]:
        near = self.all[bisect_right(self._reach, start) : bisect_left(self._starts, end)]
        return [mention for mention in near if mention.end > start]


class _NoteParts:
    """A note's text, with its sentences, its layout and the parts that the site leaves out."""

    def __init__(self, text: str, note_type: str | None, mentions: _Mentions, vocabulary: Vocabulary) -> None:
        extents = [extent for s in split_sections(text) for extent in split_sentences(text, s.start, s.end)]
        self.text, self._extents = text, extents or [(0, len(text))]
        self._starts = [start for start, _ in self._extents]
        self.layout, self._mentions = NoteLayout(text, extents, note_type), mentions
        self._left_out = vocabulary.leave_out.sentences_in(text)

    def as_answered(self, mention: Mention) -> Mention:
        """Give a mention in a form item the assertion of its answer, which outranks the reader's."""
        item = self.layout.item(mention.start, mention.end)
        if not item or mention.assertion == "other" or (item.answer and mention.course == "ended"):
            return mention
        asked = self._mentions.overlapping(item.start, item.end)
        if mention.concept not in _DETAILS and any(other.concept in _DETAILS for other in asked):
            return mention  # "Fall witnessed? No" does not deny the fall
        assertion = self.layout.assertion(mention.start, mention.end, mention.assertion)
        return mention._replace(assertion=assertion, course=mention.course if item.answer else None)

    def is_left_out(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self._left_out)

    def sentence_around(self, start: int, end: int) -> tuple[int, int]:
        """Return the extent of the sentence in which a span starts, widened to hold the span."""
        first, last = self._extents[max(0, bisect_right(self._starts, start) - 1)]
        return min(start, max(first, start - _SENTENCE_CHARS)), max(end, min(last, end + _SENTENCE_CHARS))
