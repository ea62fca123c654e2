"""Finds residents by name, id or room, and notes by their words."""

import re
import secrets
from collections import defaultdict

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

from chartsift.report.data_summary import DataSummary
from chartsift.report.people import JOIN_WHO, create_people_table
from chartsift.report.quotes import highlighted, quoted_note
from chartsift.store.warehouse import records
from chartsift.web.report_pages import EVERYONE
from chartsift.web.visit import Refusal, Visit

_MOST_SHOWN, _MOST_TERMS, _REMEMBERED = 50, 8, 100
_TERM = re.compile(r'["“]([^"”]+)["”]|([^\s"“”,]+)')
_ROOM_WORDS = ("room", "rm")
_RESIDENTS = """select facility, who, is_present, count(*) over () as total from report_people
    where list_bool_and(list_transform($1::text[], lambda term:
        contains(strip_accents(lower(coalesce(name, ''))), strip_accents(term)) or lower(patient_id) = term
            or starts_with(lower(coalesce(who.room, '')), term)
    ))
    order by is_present desc, list_contains($1::text[], lower(who.room)) desc, name, patient_id limit $2"""
_NOTES = f"""with found as (
        select note_id, count(*) over () as total from notes where {{matches}}
        order by written_at desc nulls last, note_id limit {_MOST_SHOWN}
    )
    select note_id, total, written_at, time_is_utc, author, text, facility, who
    from found join (select note_id, author, text from notes) using (note_id)
    join attributions using (note_id) {JOIN_WHO}
    order by written_at desc nulls last, note_id"""


class _SearchForm(BaseModel):
    """What the search box sends."""

    words: str = Field(max_length=200)


class SearchPage:
    """The search's handlers. The words stay here, since an address ends up in logs and the browser's history."""

    def __init__(self) -> None:
        self._asked: dict[str, dict[str, str]] = defaultdict(dict)  # by visitor, and then by a random key

    def ask(self, visit: Visit) -> Response:
        asked, key = self._asked[visit.who], secrets.token_hex(8)
        asked[key] = visit.sent(_SearchForm).words
        for old in list(asked)[:-_REMEMBERED]:
            asked.pop(old, None)
        return JSONResponse({"go": f"{visit.base}/search/{key}"})

    def page(self, visit: Visit) -> Response:
        """Show the residents who match every word, and the newest notes in which a word starts with each."""
        if (words := self._asked[visit.who].get(visit.request.path_params["key"])) is None:
            raise Refusal("This search is no longer kept. Please search again.", 404)
        terms = [" ".join((quoted or word).split()) for quoted, word in _TERM.findall(words.lower())]
        terms = [term for term in terms if term][:_MOST_TERMS]
        patterns = [
            r"\b" * bool(re.match(r"[a-z0-9]", term)) + r"\s+".join(map(_literal, term.split())) for term in terms
        ]
        with visit.warehouse() as db:
            about = DataSummary(db, visit.site(db))
            create_people_table(db, EVERYONE)
            residents = records(db, _RESIDENTS, [term for term in terms if term not in _ROOM_WORDS], _MOST_SHOWN)
            matches = " and ".join(["regexp_matches(text, ?, 'i')"] * len(terms)) or "false"
            notes = records(db, _NOTES.format(matches=matches), *patterns)
            for note in notes:
                found = re.finditer("|".join(patterns), note["text"], re.IGNORECASE)
                note["message"] = quoted_note(note, False, []) | {
                    "words": highlighted(note["text"], [(*at.span(), "") for at in found])
                }
            visit.log(note_ids=[note["note_id"] for note in notes])
            return visit.page("search.html", about=about, searched=words, residents=residents, notes=notes)


def _literal(word: str) -> str:
    """Write a word as a pattern that matches only itself, in Python and in DuckDB. Either apostrophe matches both."""
    return re.sub(r"['’]", "['’]", re.escape(word))
