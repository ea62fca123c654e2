"""Reads fact_corrections.csv, in which each row is a person's correction of something that a note was taken to say."""

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from chartsift.core.errors import UserError
from chartsift.core.hashing import digest
from chartsift.ingest.people import KnownPeople
from chartsift.ingest.settings import NoteSettings
from chartsift.labels.label_names import name_key
from chartsift.labels.lookup import NoteLookup, NoteText
from chartsift.labels.note_matching import is_forgotten, with_project_ids
from chartsift.labels.raw_labels import RawLabels
from chartsift.labels.rows import SheetRow, times_in
from chartsift.labels.shared_sheet import SharedSheet
from chartsift.models.heads import HEADS, NONE
from chartsift.surveillance.meanings import CODE_STATUSES, DRUG, Meaning, sentence_hash, stated_meaning
from chartsift.surveillance.reading import Mention
from chartsift.surveillance.vocabulary import Vocabulary
from chartsift.text.words import find_quote

FILE = "fact_corrections.csv"
COLUMNS = ("correction", "note_id", "about", "value", "misread", "quote", "start", "sentence", "comment", "who", "when")
CorrectionKind = Literal[
    "did_not_happen",
    "happened",
    "same_event",
    "another_event",
    "other_date",
    "other_resident",
    "drug_action",
    "code_status",
    "false_alert",
    "ignore_sentence",
]
_STATING = ("happened", "another_event", "drug_action", "code_status")  # these say what the words mean
_CHOICES = {
    "did_not_happen": [NONE, *HEADS["assertion"][1:]],  # what the words say instead
    "drug_action": HEADS["action"],
    "code_status": list(CODE_STATUSES),
}


class Correction(NamedTuple):
    """One row of the file, found in its note. A row with a `fault` has only the columns before that one."""

    correction_number: int  # a later one outranks an earlier one
    row_number: int
    correction_id: str
    who: str | None
    decided_at: str | None
    fault: str | None = None
    correction: str | None = None
    note_id: str | None = None
    start_char: int | None = None
    end_char: int | None = None
    about: str | None = None  # a concept or an ingredient; none for a whole note or a sentence
    value: str | None = None
    is_misread: bool = False  # the note is right, so the reader can learn from it
    states: bool = False
    day: date | None = None
    patient_id: str | None = None
    same_as: str | None = None  # the note that first reports the other event
    sentence_hash: str | None = None
    facility: str | None = None  # where a sentence is ignored, if not everywhere


def correction_sheet(root: Path) -> SharedSheet:
    return SharedSheet(root / FILE, FILE, COLUMNS)


def correction_id(row: SheetRow) -> str:
    """Return a hash of a row's content."""
    return digest([" ".join((row.get(column) or "").split()) for column in COLUMNS])


def moved_notes(rows: list[SheetRow]) -> dict[str, str | None]:
    """Return the resident that each note was last given to, for the notes that were corrected as a whole."""
    whole = (row for row in rows if _kind(row) == "other_resident" and not row.get("about", "quote"))
    return {row.get("note_id") or "": row.get("value") for row in whole}


class CorrectionReader:
    """Finds each row's words in the project's notes, and checks its value."""

    def __init__(self, lookup: NoteLookup, people: KnownPeople, vocabulary: Vocabulary, settings: NoteSettings) -> None:
        self._lookup, self._people, self._vocabulary, self._settings = lookup, people, vocabulary, settings

    def read(self, rows: list[SheetRow]) -> Iterator[Correction]:
        """Yield each row as a correction, or with the fault that keeps it from being applied."""
        about = [RawLabels(row.location, row.get("note_id"), text=row.get("sentence")) for row in rows]
        others = [RawLabels(row.location, row.get("value") if _kind(row) == "same_event" else None) for row in rows]
        found, notes = with_project_ids([*about, *others], self._lookup)
        for number, (row, own, other) in enumerate(zip(rows, found, found[len(rows) :], strict=False)):
            signed = Correction(number, row.number, correction_id(row), row.get("who"), row.get("when"))
            try:
                if _kind(row) == "ignore_sentence":
                    yield self._ignored(signed._replace(note_id=own.note_id if own.note_id in notes else None), row)
                elif not is_forgotten(own, notes):
                    yield self._of_a_note(signed, row, own.note_id, other.note_id, notes)
            except UserError as error:
                yield signed._replace(fault=str(error))

    def _ignored(self, signed: Correction, row: SheetRow) -> Correction:
        if not (sentence := row.get("sentence", "quote")):
            raise UserError(f"{row.location}: nothing says which sentence to ignore. Give it under `sentence`.")
        facility = self._people.facility(row.get("value"))
        return signed._replace(
            correction="ignore_sentence", value=facility, facility=facility, sentence_hash=sentence_hash(sentence)
        )

    def _of_a_note(
        self, signed: Correction, row: SheetRow, note_id: str | None, other: str | None, notes: Mapping[str, NoteText]
    ) -> Correction:
        kind, value = _kind(row), row.get("value")
        if kind not in get_args(CorrectionKind):
            known = ", ".join(get_args(CorrectionKind))
            raise UserError(f"{row.location}: the `correction` is missing or unknown. Use one of {known}.")
        if not (note := notes.get(note_id or "")):
            raise UserError(f"{row.location}: no note has that id.")
        start, end = _extent(row, note.text, needs_quote=kind in _STATING)
        found = signed._replace(
            correction=kind,
            note_id=note_id,
            start_char=start,
            end_char=end,
            about=self._subject(row, note.text, start, end),
            is_misread=name_key(row.get("misread") or "") in ("yes", "y", "true", "1"),
            states=kind in _STATING,
        )
        if kind in _CHOICES:
            if (value := name_key(value or NONE)) not in _CHOICES[kind]:
                raise UserError(f"{row.location}: the `value` must be one of {', '.join(_CHOICES[kind])}.")
        elif kind == "other_date" or (kind in _STATING and value):
            found = found._replace(day=(day := self._day(row, note)))
            value = day.isoformat()
        elif kind == "other_resident":
            if len(matches := self._people.matches(value, note.facility)) != 1:
                raise UserError(f"{row.location}: the `value` must be the id of a resident of the note's facility.")
            found, value = found._replace(patient_id=matches[0]), matches[0]
        elif kind == "same_event":
            if other not in notes:
                raise UserError(f"{row.location}: the `value` must be the id of a note that reports the other event.")
            found, value = found._replace(same_as=other), other
        return found._replace(value=value)

    def _subject(self, row: SheetRow, text: str, start: int, end: int) -> str | None:
        """Return the concept or the ingredient that a row is about. Only a whole note's resident needs none."""
        kind, about, names = _kind(row), row.get("about"), self._vocabulary.drug_names
        if kind == "code_status":
            return kind
        if about and name_key(about) in self._vocabulary.concepts and kind != "drug_action":
            return name_key(about)
        if about and kind not in ("happened", "another_event"):
            return names.ingredient(about, 0, len(about)) or about.lower()
        if kind == "drug_action" and (ingredient := names.ingredient(text, start, end)):
            return ingredient
        if kind == "other_resident" and not row.get("quote"):
            return None
        wanted = "the drug" if kind == "drug_action" else "a concept, such as fall"
        raise UserError(f"{row.location}: nothing says what is corrected. Name {wanted} under `about`.")

    def _day(self, row: SheetRow, note: NoteText) -> date:
        [when] = times_in([row], "value", self._settings)
        if not when or (note.written and when.date().isoformat() > note.written[:10]):
            raise UserError(f"{row.location}: give the day that it happened, which cannot be after the note's own.")
        return when.date()


def _kind(row: SheetRow) -> str:
    return name_key(row.get("correction") or "")


def _extent(row: SheetRow, text: str, needs_quote: bool) -> tuple[int, int]:
    """Find a row's quote, by way of its sentence if the note was edited. A row with none is about the whole note."""
    quote, sentence = row.get("quote"), row.get("sentence")
    if not quote and not needs_quote:
        return 0, len(text)
    within = find_quote(text, sentence) if sentence else [(0, len(text))]
    # A sentence that was cut for its length may end inside a word.
    within = within or [(at, at + len(sentence or "")) for at in [text.find(sentence or "")] if at >= 0]
    found = [at for at in find_quote(text, quote or "") if any(a <= at[0] and at[1] <= b for a, b in within)]
    if not found:
        raise UserError(f"{row.location}: the note does not have these words, or has been changed. Correct it again.")
    if len(found) > 1 and row.integer("start") is None:
        raise UserError(f"{row.location}: the quote occurs {len(found)} times. Give more words, or their `start`.")
    return min(found, key=lambda at: abs(at[0] - (row.integer("start") or 0)))


def mention_of(correction: Correction) -> Mention:
    """Return the words of a correction that `states` a meaning, with that meaning."""
    mention = Mention(correction.start_char or 0, correction.end_char or 0, correction.about)
    if correction.correction == "code_status":
        return mention._replace(concept=correction.value)
    if correction.correction != "drug_action":
        return mention
    action = None if correction.value == NONE else correction.value
    return mention._replace(concept=DRUG, action=action, assertion="possible" if action == "requested" else "affirmed")


def meaning_of(correction: Correction, text: str, note_type: str | None, vocabulary: Vocabulary) -> Meaning:
    """Return the meaning that a correction states. A day that it gives takes the place of any in the words."""
    meaning = stated_meaning(text, note_type, mention_of(correction), vocabulary)
    if correction.correction == "drug_action":
        return meaning._replace(concept=correction.about, ingredient=correction.about)
    return meaning._replace(said_day=None, said_time=None) if correction.day else meaning
