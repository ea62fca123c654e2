"""Renders the report templates, and provides their wording of dates and names and the pages' file names."""

import base64
import hashlib
import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from chartsift.core.hashing import digest
from chartsift.metrics.tally import WHOSE

FOUR_MS = ("what_matters", "medication", "mentation", "mobility")
_TEMPLATES = Path(__file__).parent / "templates"
_PLAIN = {
    "what_matters": "What Matters",
    "immobile": "Not walking",
    "lift": "Needs a lift",
    "transfer_help": "Help with transfers",
    "alert": "Awake and alert",
    "four_ms": "The 4Ms",
    "opqrst": "OPQRST",
    "dnr": "DNR",
    "self_harm": "Self-harm",
    "hospital_transfer": "Transfer to hospital",
    "hospital_return": "Return from hospital",
    "high_risk_drug_start": "High-risk drug started",
    "psychotropic_start": "Psychotropic started",
    "psychotropic_prn_dose": "Psychotropic PRN dose",
    "prn dose": "PRN dose",
    "order_reply": "Prescriber's reply",
}
# {0} is a correction's value, and {1} is that value in words.
_CORRECTIONS = {
    "did_not_happen": "it did not happen",
    "happened": "it did happen",
    "same_event": "the same event as in note {0}",
    "another_event": "a separate event",
    "other_date": "it happened on {0}",
    "other_resident": "this is about resident {0}",
    "drug_action": "{1}",
    "code_status": "{1}",
    "false_alert": "no sign of decline",
    "ignore_sentence": "this sentence is ignored",
}


@cache
def in_words(name: str) -> str:
    """Turn a label such as `pressure_injury` into words for a reader."""
    spaced = name.replace("_", " ")
    return _PLAIN.get(name, spaced[:1].upper() + spaced[1:])


def facility_name(facility: str) -> str:
    return "Unnamed facility" if facility == "unspecified" else facility


def long_day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def moment(at: datetime | None, with_year: bool) -> str:
    """Format a note's day and time. Midnight is left out, since it is how an export with no times reads."""
    if at is None:
        return "No date"
    return short_day(at) + f" {at.year}" * with_year + f", {at.hour:02}:{at.minute:02}" * (at.time() != time())


def signed_at(when: str | None, zone: str | None) -> str:
    """Format when a decision was made, in the site's time zone. A time that a person typed is shown as typed."""
    try:
        at = datetime.fromisoformat(when or "")
    except ValueError:
        return when or ""
    return moment(at.astimezone(ZoneInfo(zone) if zone else None) if at.tzinfo else at, with_year=True)


def correction_in_words(row: Mapping[str, Any]) -> str:
    """Say what a row of `fact_corrections` corrects, such as "Fall: it did not happen."."""
    words = _CORRECTIONS.get(row["correction"], "").format(value := row["value"] or "", in_words(value))
    return f"{in_words(row['about'])}: {words}." if row["about"] else f"{words[:1].upper()}{words[1:]}."


def months_between(first: date, last: date) -> list[str]:
    """List the months from one day's to another's, as `2026-03`."""
    numbers = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    return [f"{number // 12}-{number % 12 + 1:02}" for number in numbers]


def month_name(month: str, form: str = "%B %Y") -> str:
    return "No date" if month == "undated" else format(date.fromisoformat(f"{month}-01"), form)


def counted(number: int, noun: str) -> str:
    """Put a number before its noun, such as `1 fall` or `2 falls`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def css_text(text: str) -> str:
    """Escape every character for a CSS string, so that none can end it."""
    return "".join(f"\\{ord(character):06x}" for character in text[:100])


def facility_page(facility: str, page: str) -> str:
    """Return the path of one of a facility's pages. Its hash keeps apart names that differ only in punctuation."""
    stem = re.sub(r"[^a-z0-9]+", "-", facility.lower())[:40].strip("-") or "facility"
    return f"facilities/{stem}-{digest(facility)[:8]}-{page}.html"


def workbook_name(facility: str, month: date) -> str:
    """Return the path of a facility's quality workbook for a month."""
    return facility_page(facility, f"quality-{month:%Y-%m}").removesuffix("html") + "xlsx"


def note_key(note_id: str) -> str:
    """Return what stands for a note in an address. It is a hash, since addresses end up in logs and histories."""
    return hashlib.md5(note_id.encode(), usedforsecurity=False).hexdigest()


def note_page(note_id: str) -> str:
    """Return the path of a note's page."""
    return f"notes/{note_key(note_id)}.html"


def task_page(task: str, page: str) -> str:
    """Return the file name of one of a task's pages."""
    return f"{task}-{page}.html"


def environment(*more_templates: Path) -> Environment:
    """Set up the report templates, with any others. Every value in them is escaped, and a missing one is an error."""
    pages = Environment(
        loader=FileSystemLoader([_TEMPLATES, *more_templates]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters |= {f.__name__: f for f in (in_words, facility_name, long_day, short_day, moment, month_name)}
    pages.filters |= {"counted": counted, "css_text": css_text, "number": "{:,}".format, "percent": "{:.0%}".format}
    pages.filters |= {"signed_at": signed_at, "correction_in_words": correction_in_words}
    pages.globals |= {"facility_page": facility_page, "note_page": note_page, "whose": WHOSE, "four_ms": FOUR_MS}
    # `root` leads to the top of the reports, and `live` describes the visitor of a page that is served.
    pages.globals |= {"root": "", "live": None, "days": timedelta, "months_between": months_between}
    # The one script that a static copy may run is named by its hash.
    script = (_TEMPLATES / "age.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    pages.globals |= {"age_script": Markup(script), "age_hash": Markup(f"'sha256-{script_hash}'")}
    return pages


_static = environment()


def render(template: str, **values: Any) -> str:
    """Render one of the report templates as a static copy."""
    return _static.get_template(template).render(**values)
