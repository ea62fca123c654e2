"""Quotes the notes behind a row of a report, with the model's words highlighted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import duckdb
from markupsafe import Markup

from chartsift.core.grouping import group_by
from chartsift.report.rendering import FOUR_MS
from chartsift.store.warehouse import records

QueryRow = dict[str, Any]
FacilityPages = dict[str, dict[str, Any]]  # by facility, the values for one template
_UNCUT, _CONTEXT, _LONGEST = 500, 140, 4000  # characters: shown whole; kept beside a highlight; shown at most
_COPIED = 20_000  # characters of a whole note that a static copy holds
_MOST_LINKED = 30

# Every task's highlights in one shape. A row with no task stands for a whole note.
_MARKS = """create or replace temp table report_marks as
    select
        entity_id as mark_id, $1::text as task, note_id, facility, patient_id, written_at, left_out, domain as label,
        start_char, end_char, coalesce(ingredient, code_status, concept) as item, assertion, drug_action,
        false as unread, source in ('reader', 'correction') as is_reader_only,
        case
            when entity_id in (select entity_id from urgent_events) then 2
            when entity_id in (select entity_id from episodes where is_event) then 1
        end as gravity
    from facts
    -- The tagger can take "wants to die" for a wish. Such words are shown as self-harm alone.
    anti join (
        select wish.entity_id from facts as wish join facts as harm using (note_id)
        where wish.domain = 'what_matters' and harm.concept = 'self_harm'
            and harm.start_char < wish.end_char and wish.start_char < harm.end_char
    ) using (entity_id)
    union all by name
    select
        entity_id as mark_id, task, note_id, facility, patient_id, written_at, left_out, label, start_char, end_char,
        assertion
    from entities join attributions using (note_id) where task != $1
    union all by name
    select
        concat_ws('/', 'c', task, item, note_id) as mark_id, task, note_id, facility, patient_id, written_at, left_out,
        item as label, answer, evidence_start as start_char, evidence_end as end_char
    from note_answers join attributions using (note_id) where evidence is not null or source = 'person'
    union all by name
    select
        'n/' || note_id as mark_id, note_id, facility, patient_id, written_at, time_is_utc, left_out,
        note_id in (select note_id from coverage where status = 'failed' or (task = $1 and status != 'ok')) as unread
    from attributions"""

_QUOTED = """with asked as materialized (select *, row_number() over () as row_id from ({query})),
    found as (
        select row_id, marks.* from (select row_id, unnest(mark_ids) as mark_id from asked)
        join report_marks as marks using (mark_id)
    ),
    picked as (
        select row_id, note_id, count(*) over (partition by row_id) as total,
            row_number() over (partition by row_id order by written_at {order} nulls last, note_id) as nth
        from (select row_id, note_id, written_at, max(gravity) as gravity from found group by all)
        qualify row_number() over (partition by row_id order by {first} written_at {order} nulls last, note_id)
            <= {most}
    ),
    marked as (
        select row_id, note_id, total, nth, bool_or(unread) as unread,
            list((start_char, end_char, label, item, answer, assertion, drug_action, left_out, task, mark_id))
                filter (task is not null) as marks
        from picked join found using (row_id, note_id) group by all
    ),
    quoted as (
        select row_id, min(total) as total, list((nth, note_id, unread, marks)) as messages
        from marked group by row_id
    )
    select asked.* exclude (mark_ids, row_id), coalesce(total, 0) as total, messages
    from asked left join quoted using (row_id) order by row_id"""
_NOTES = "select note_id, written_at, time_is_utc, author, text from notes where note_id in (select unnest($1::text[]))"

_ASSERTION_WORDS = {"negated": "denied", "past": "in the past", "possible": "possible", "other": "someone else"}
_NOT_NEWS = {
    reason: reason for reason in ("copied", "standing text", "boilerplate", "left out by the site", "corrected")
}


def create_marks_table(db: duckdb.DuckDBPyConnection, care_task: str) -> None:
    """Create the temporary table `report_marks`, of everything that a page can quote."""
    db.execute(_MARKS, [care_task])


def with_messages(
    db: duckdb.DuckDBPyConnection,
    query: str,
    *values: object,
    most: int,
    earliest: bool = False,
    keeps_events: bool = False,
) -> list[QueryRow]:
    """Run `query`, and replace each row's `mark_ids` with its newest or `earliest` `messages` and their `total`.

    With `keeps_events`, a message that reports an event is the last to be left out.
    """
    order, first = "asc" if earliest else "desc", "gravity desc nulls last," * keeps_events
    rows = records(db, _QUOTED.format(query=query, most=most, order=order, first=first), *values)
    # Each note is fetched once, however many rows quote it.
    quoted = list({message[1] for row in rows for message in row["messages"] or ()})
    notes = {note["note_id"]: note for note in records(db, _NOTES, quoted)} if quoted else {}
    for row in rows:
        messages = sorted(row["messages"] or (), key=lambda message: message[0])
        row["messages"] = [quoted_note(notes[note_id], unread, marks) for _, note_id, unread, marks in messages]
    return rows


def grouped(rows: Iterable[QueryRow], key: str = "facility") -> defaultdict[Any, list[QueryRow]]:
    """Group rows by one column, keeping their order."""
    return group_by(rows, lambda row: row[key])


def meaning_in_words(answer: str | None, assertion: str | None, action: str | None, left_out: str | None) -> str:
    """Say what a highlight was taken to mean, such as "started" or "denied, copied"."""
    return ", ".join(
        filter(None, (answer, action, _ASSERTION_WORDS.get(assertion or ""), _NOT_NEWS.get(left_out or "")))
    )


def quoted_note(note: QueryRow, unread: bool, marks: list[Any] | None) -> QueryRow:
    """Prepare one note for a template: its highlighted words, and a tag for what each highlight means."""
    marks = sorted(marks or (), key=lambda mark: (mark[0] or 0, -(mark[1] or 0), mark[2]))
    tags = {(label, item, meaning_in_words(*meaning)): None for _, _, label, item, *meaning, _, _ in marks}
    return {
        "note_id": note["note_id"],
        "at": note["written_at"],
        "utc": note["time_is_utc"],
        "author": note["author"],
        "unread": unread,
        "words": highlighted(note["text"], [mark[:3] for mark in marks if mark[0] is not None]),
        "whole": _opening_of_long(note["text"]),
        "tags": [*tags],
        "marks": [("mark", mark[-1]) for mark in marks[:_MOST_LINKED]],  # the query of the link that corrects them
    }


def highlighted(text: str, spans: Sequence[tuple[int, int, str]], whole: bool = False) -> Markup:
    """Return a note as HTML with its sorted `spans` marked. Unless `whole`, a long one is cut to the text near them."""
    whole, at = whole or len(text) <= _UNCUT, 0
    room = longest = len(text) + 1 if whole else _LONGEST
    pieces: list[str] = []
    for start, end, label in spans:
        if end <= at:
            continue
        if room <= 0:
            return Markup("".join(pieces) + " … <i>(the rest of this note is not shown)</i>")
        between, marked = text[at:start], text[max(at, start) : end][:longest]
        if not whole and len(between) > 2 * _CONTEXT:
            between = (f"{_opening(between, _CONTEXT)} … " if at else "… ") + between[-_CONTEXT:].split(" ", 1)[-1]
        colour = f' class="{label}"' if label in FOUR_MS else ""
        pieces += [escape(between), f"<mark{colour}>", escape(marked), "</mark>"]
        at, room = end, room - len(between) - len(marked)
    rest, kept = text[at:], longest if whole else _CONTEXT if at else _UNCUT
    return Markup("".join([*pieces, escape(rest if len(rest) <= kept else f"{_opening(rest, kept)} …")]))


def _opening_of_long(text: str) -> str | None:
    """Return what a static copy holds of a note that its quotation cuts."""
    if len(text) <= _UNCUT:
        return None
    return text if len(text) <= _COPIED else f"{_opening(text, _COPIED)} … (the table `notes` has the rest)"


def _opening(text: str, length: int) -> str:
    """Return the whole words among the first `length` characters."""
    return text[:length].rsplit(" ", 1)[0]
