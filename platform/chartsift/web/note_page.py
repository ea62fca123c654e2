"""Serves a whole note, with what it was taken to say and the forms that correct that."""

import duckdb
from starlette.responses import Response

from chartsift.models.heads import HEADS, NONE
from chartsift.pipeline.sources import VOCABULARY
from chartsift.report.data_summary import DataSummary
from chartsift.report.people import JOIN_WHO, create_people_table
from chartsift.report.quotes import QueryRow, highlighted, meaning_in_words
from chartsift.store.warehouse import records
from chartsift.web.correction_rows import NOTE_IS_WRONG
from chartsift.web.report_pages import EVERYONE
from chartsift.web.visit import Visit, not_found

_MOST_FACTS = 200
_NOTE = """select note_id, attributions.facility, attributions.patient_id, notes.written_at, notes.time_is_utc, author,
        note_type, text
    from notes join attributions using (note_id)
    where note_id = (select note_id from attributions where md5(note_id) = ?)"""
_FACTS = f"""select facts.*, who, episode_id, occurred_on, is_event, episodes.note_id = facts.note_id as is_first_report
    from (from facts where note_id = $1) as facts {JOIN_WHO}
    left join (
        select unnest(entity_ids) as entity_id, episode_id, occurred_on, is_event, note_id from episodes
        where is_event or domain = 'medication'
    ) as episodes using (entity_id)
    where concept is not null order by start_char, end_char"""
_SPANS = """select start_char, end_char, domain from facts where note_id = $1
    union select start_char, end_char, label from entities where note_id = $1 order by 1, 2 desc, 3"""
_EVENTS = """select patient_id, episode_id, item, occurred_on, note_id from episodes
    where is_event and patient_id in (select unnest(?::text[])) order by occurred_on desc"""
_RESIDENTS = "select who from report_people order by name, patient_id"


def page(visit: Visit) -> Response:
    """Show a note. With `mark` in the query, the forms of those mentions come first and are open."""
    key, marked = visit.request.path_params["key"], visit.request.query_params.getlist("mark")
    with visit.warehouse() as db:
        note = note_of(db, key)
        visit.narrow(db, note["facility"])
        visit.log(note_id=note["note_id"])
        about = DataSummary(db, visit.site(db))
        create_people_table(db, EVERYONE)
        facts = records(db, _FACTS, note["note_id"])
        for fact in facts:
            fact["meaning"] = meaning_in_words(None, fact["assertion"], fact["drug_action"], fact["left_out"])
            fact["is_asked"] = fact["entity_id"] in marked
        residents = [row["who"] for row in records(db, _RESIDENTS)]
        concepts = VOCABULARY.read(visit.project, "").concepts
        return visit.page(
            "note.html",
            about=about,
            facility=about.facilities[note["facility"]],
            key=key,
            note=note,
            resident=next((who for who in residents if who["id"] == note["patient_id"]), None),
            words=highlighted(note["text"], db.execute(_SPANS, [note["note_id"]]).fetchall(), whole=True),
            facts=sorted(facts, key=lambda fact: not fact["is_asked"])[:_MOST_FACTS],
            events=records(db, _EVENTS, list({fact["patient_id"] for fact in facts})),
            residents=residents,
            event_names=[name for name, concept in concepts.items() if concept.event],
            problem_names=sorted(name for name, concept in concepts.items() if concept.problem and not concept.event),
            actions=[action for action in HEADS["action"] if action != NONE],
            note_is_wrong=NOTE_IS_WRONG,
        )


def note_of(db: duckdb.DuckDBPyConnection, key: str) -> QueryRow:
    """Return the note that a key stands for, if `db` shows it."""
    if found := records(db, _NOTE, key):
        return found[0]
    raise not_found()
