"""Says what each span of a note means, from the reader's classes and the site's vocabulary."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from chartsift.core.example import Span
from chartsift.core.hashing import text_hash
from chartsift.surveillance.code_status import firmness
from chartsift.surveillance.dosing import dosing, gives_old_dose
from chartsift.surveillance.places import place_of
from chartsift.surveillance.reading import Mention, NoteReading
from chartsift.surveillance.timing import is_history, said_day, said_time
from chartsift.surveillance.vocabulary import NO_DOMAIN, Vocabulary
from chartsift.text.layout import NoteLayout
from chartsift.text.sections import split_sections
from chartsift.text.sentences import split_sentences

DRUG = "drug"
CODE_STATUSES = ("dnr", "full_code")  # the reader's two concepts that are values of `code_status`
_DETAILS = ("witnessed", "injury", "head_strike", "family_contact")  # what a form may ask about an event
_SENTENCE_CHARS = 300  # characters on each side, where a sentence never ends
_WORD = re.compile(r"[^\W_]+")
_TIME = re.compile(r"\b(\d\d?:\d\d|on \d\d?/\d\d?|(at|around) [0-2]\d[0-5]\d|\d\d? ?[ap]m)\b", re.ASCII)


class Meaning(NamedTuple):
    """What one span means, and the sentence that it is in."""

    start_char: int
    end_char: int
    label: str
    text: str
    sentence_start: int
    sentence_end: int
    sentence_hash: str  # of its words alone, to find it again in a later note
    sentence_words: int
    sentence_has_time: bool  # whether it gives a clock time or a date
    layout: str  # narrative, form item or standing text
    is_left_out_by_site: bool
    percent: int  # the reader's chance that it has the concept; 100 for a site's word or a person's span
    course: str | None  # worse, usual, better, known, again, ended or ongoing, where the text says so
    concept: str | None
    assertion: str
    drug_action: str | None = None
    ingredient: str | None = None
    dosing: str | None = None  # prn, prn renewal, prn follow-up or scheduled
    code_status: str | None = None  # dnr or full_code
    firmness: str | None = None  # of words on code status: decided, recorded or discussed
    said_day: str | None = None  # the day that it gives the event, in the codes of timing.py
    said_time: str | None = None  # the time of day that it gives the event
    place: str | None = None  # where a fall happened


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
    mentions = _all_mentions(reading, vocabulary)
    if not spans and not (with_missed and mentions.all):
        return
    note, taken = _NoteParts(reading.text, note_type, mentions, vocabulary), set()
    for span in spans:
        mention = _mention_of(span, mentions, reading, vocabulary, trusted)
        taken.add(mention)
        if span.label in vocabulary.drug_labels:
            mention = mention._replace(concept=DRUG)
        yield _meaning(span, mention._replace(percent=100) if trusted else mention, note, vocabulary)
    for mention in mentions.all if with_missed else []:
        if mention not in taken:
            span = Span(mention.start, mention.end, _label(str(mention.concept), vocabulary))
            if _matters(meaning := _meaning(span, mention, note, vocabulary), vocabulary):
                yield meaning


def stated_meaning(text: str, note_type: str | None, mention: Mention, vocabulary: Vocabulary) -> Meaning:
    """Return the meaning of some words as a person states it. Only its sentence, time and dosing are read from them."""
    note = _NoteParts(text, note_type, _Mentions([]), vocabulary)
    span = Span(mention.start, mention.end, _label(str(mention.concept), vocabulary))
    return _meaning(span, mention, note, vocabulary)._replace(assertion=mention.assertion, drug_action=mention.action)


def sentence_hash(sentence: str) -> str:
    """Return a hash of a sentence's words, whatever their letter case and punctuation."""
    return text_hash(" ".join(_WORD.findall(sentence.lower())))


def _all_mentions(reading: NoteReading, vocabulary: Vocabulary) -> "_Mentions":
    """Join the reader's mentions with the site's own words, which outrank them, and any missed high-risk drug."""
    named = []
    for start, end, name in vocabulary.named_concepts(reading.text):
        mention = reading.meaning(start, end)._replace(concept=name)
        speaks_for_them = vocabulary.concepts[name].relatives and mention.assertion == "other"
        named.append(mention._replace(assertion="affirmed") if speaks_for_them else mention)
    read = reading.mentions()
    found = _Mentions(named).joined(read) if named else _Mentions(read)
    missed = [name for name in vocabulary.drug_names.high_risk_names(reading.text) if not found.overlapping(*name)]
    return found.joined(reading.meaning(*name)._replace(concept=DRUG) for name in missed) if missed else found


def _mention_of(
    span: Span, mentions: "_Mentions", reading: NoteReading, vocabulary: Vocabulary, trusted: bool
) -> Mention:
    """Return the mention that fits a span's label and overlaps it most, or else what the reader says of its words."""
    start, end, label = span
    if fitting := [m for m in mentions.overlapping(start, end) if _fits(str(m.concept), label, vocabulary)]:
        return max(fitting, key=lambda mention: min(end, mention.end) - max(start, mention.start))
    concepts = (*vocabulary.concepts, *CODE_STATUSES) if trusted else ()
    return reading.meaning(start, end, [concept for concept in concepts if _fits(concept, label, vocabulary)])


def _label(concept: str, vocabulary: Vocabulary) -> str:
    if concept == DRUG:
        return vocabulary.drug_labels[0]
    return vocabulary.concepts["code_status" if concept in CODE_STATUSES else concept].label


def _fits(concept: str, label: str, vocabulary: Vocabulary) -> bool:
    """Tell whether a span of this label can have this concept. A label with no concepts may take any but a drug."""
    if concept == DRUG or label in vocabulary.drug_labels:
        return concept == DRUG and label in vocabulary.drug_labels
    return label not in vocabulary.labels or label == _label(concept, vocabulary)


def _meaning(span: Span, mention: Mention, note: "_NoteParts", vocabulary: Vocabulary) -> Meaning:
    text, sentence, extent = note.text, note.sentence_around(span.start, span.end), (mention.start, mention.end)
    mention = note.as_answered(mention)
    place = *span, text[span.start : span.end], *sentence, *note.wording(sentence)
    layout = note.layout.at(*extent), note.is_left_out(span.start, span.end)
    concept, assertion = mention.concept, mention.assertion
    meaning = Meaning(*place, *layout, mention.percent, mention.course, concept, assertion)
    if concept == DRUG:
        return _as_drug(meaning, mention, note, vocabulary)
    if concept == "code_status" or concept in CODE_STATUSES:
        status = concept if concept in CODE_STATUSES else None
        return meaning._replace(concept="code_status", code_status=status, firmness=firmness(text, sentence, extent))
    if concept and vocabulary.concepts[concept].event and (assertion == "affirmed" or mention.course == "ended"):
        # It would otherwise be dated by its note. A loss of weight is always measured from an earlier month.
        if assertion == "affirmed" and concept != "weight_loss" and is_history(text, extent):
            return meaning._replace(assertion="past")
        meaning = meaning._replace(place=place_of(text, sentence, extent) if concept == "fall" else None)
        return meaning._replace(said_day=said_day(text, sentence, extent), said_time=said_time(text, sentence, extent))
    return meaning


def _as_drug(meaning: Meaning, mention: Mention, note: "_NoteParts", vocabulary: Vocabulary) -> Meaning:
    """Add a drug's ingredient, its action and, if it is high-risk or psychotropic, its dosing."""
    text, sentence, next_drug = note.text, (meaning.sentence_start, meaning.sentence_end), note.next_drug(mention)
    ingredient, action = vocabulary.drug_names.ingredient(text, meaning.start_char, meaning.end_char), mention.action
    if action == "started" and next_drug >= sentence[1] and gives_old_dose(text, mention.start, sentence[1]):
        action = "changed"
    is_watched = ingredient in vocabulary.drug_classes or ingredient in vocabulary.psychotropic_classes
    return meaning._replace(
        concept=ingredient,
        assertion="possible" if action == "requested" and meaning.assertion == "affirmed" else meaning.assertion,
        drug_action=action,
        ingredient=ingredient,
        dosing=dosing(text, sentence, mention.start, next_drug, note.note_type) if is_watched else None,
    )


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

    def joined(self, others: Iterable[Mention]) -> "_Mentions":
        """Return these mentions with the others that overlap none of them."""
        return _Mentions([*self.all, *(other for other in others if not self.overlapping(other.start, other.end))])


class _NoteParts:
    """A note's text, with its sentences, its layout and the parts that the site leaves out."""

    def __init__(self, text: str, note_type: str | None, mentions: _Mentions, vocabulary: Vocabulary) -> None:
        extents = [extent for s in split_sections(text) for extent in split_sentences(text, s.start, s.end)]
        self.text, self._extents = text, extents or [(0, len(text))]
        self._starts = [start for start, _ in self._extents]
        self.layout, self._mentions = NoteLayout(text, extents, note_type), mentions
        self.note_type = note_type or ""
        self._left_out = vocabulary.leave_out.sentences_in(text)
        self._wordings: dict[tuple[int, int], tuple[str, int, bool]] = {}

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

    def wording(self, sentence: tuple[int, int]) -> tuple[str, int, bool]:
        """Return the hash and the count of a sentence's words, and whether it gives a clock time or a date."""
        if sentence not in self._wordings:
            text = self.text[slice(*sentence)].lower()
            self._wordings[sentence] = sentence_hash(text), len(_WORD.findall(text)), bool(_TIME.search(text))
        return self._wordings[sentence]

    def next_drug(self, mention: Mention) -> int:
        """Return where the next drug is named, or else the note's end. The rest of a combination is no other drug."""
        later = self._mentions.overlapping(mention.end, mention.end + _SENTENCE_CHARS)
        return next((m.start for m in later if m.concept == DRUG and m.start > mention.end + 1), len(self.text))

    def is_left_out(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self._left_out)

    def sentence_around(self, start: int, end: int) -> tuple[int, int]:
        """Return the extent of the sentence in which a span starts, widened to hold the span."""
        first, last = self._extents[max(0, bisect_right(self._starts, start) - 1)]
        return min(start, max(first, start - _SENTENCE_CHARS)), max(end, min(last, end + _SENTENCE_CHARS))
