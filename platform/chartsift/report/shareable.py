"""Writes one page of counts to send outside. Its template is given no text, no ids and no hidden count.

Two copies of the page must not differ by a few people. So it shows only finished quarters, and each table is counted
once, recorded, and shown from that record ever after.
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import duckdb
from pydantic import TypeAdapter, ValidationError

from chartsift.core.errors import UserError
from chartsift.core.files import write_json, write_text
from chartsift.report.data_summary import DataSummary, SiteState
from chartsift.report.quotes import QueryRow, grouped
from chartsift.report.rendering import FOUR_MS, render
from chartsift.report.small_cells import QuarterCounts, answers_shown, shown_part, table_shown
from chartsift.store.warehouse import records
from chartsift.surveillance.settings import Surveillance
from chartsift.surveillance.synthetic_scores import synthetic_scores

SharedTable = dict[str, Any]  # what the page shows for one task and quarter, as plain JSON
_RECORD = TypeAdapter(dict[str, dict[str, SharedTable]])  # by task, and then by quarter
_QUARTERS_SHOWN = 8
_ACCURACY = ("task", "model_version", "labels", "f1", "low", "high", "precision", "recall")

# Quarters and not months, so that fewer cells are small. Never both: one could be taken from the other.
_QUARTER_OF = """create or replace temp macro quarter_of(month) as
    if(month = 'undated', month, left(month, 4) || ' Q' || (try_cast(right(month, 2) as int) + 2) // 3)"""
# $2 is today, whose export may be partial. A facility whose exports have stopped holds no quarter back.
_FINISHED = """with covered as (
        select min(last_day) as day from facilities where not is_late
    )
    select quarter_of(month) as quarter from coverage join attributions using (note_id), covered
    where task = $1 group by quarter, day
    having count(*) filter (status = 'ok') > 0 and count(*) filter (reason = 'not read yet') = 0
        and (quarter = 'undated' or last_day(date_trunc('quarter', min(written_at)) + interval 2 months)
            <= if(day - $2::date in (0, 1), $2::date - 1, day))"""
_FOUR_MS = f"""with people as (
        select facility, quarter_of(month) as quarter, patient_id, sum(falls) as falls,
            [{", ".join(f"sum({m}) > 0" for m in FOUR_MS)}] as has
        from resident_months group by all
    ),
    counts as (
        select facility, quarter, count(*) as residents, count(*) filter (list_bool_and(has)) as with_all,
            [{", ".join(f"count(*) filter (has[{n + 1}])" for n in range(len(FOUR_MS)))}] as with_m,
            sum(falls)::bigint as falls
        from people group by all
    )
    from (
        select facility, quarter_of(month) as quarter, count(*) filter (status = 'whole') < 3 as partial
        from four_ms_months group by all
    )
    left join counts using (facility, quarter) order by facility"""
_LABELS = """with counted as (
        select note_id, quarter_of(month) as quarter, if(patient_id is null, [note_id], [facility, patient_id]) as who
        from coverage join attributions using (note_id)
        where task = $1 and status = 'ok' and left_out is null and (patient_id is not null or not $2)
    )
    from (select quarter, count(distinct who) as whole from counted group by all)
    left join (
        select quarter, label, count(distinct who) as n from entities join counted using (note_id)
        where task = $1 group by all
    ) using (quarter)
    order by label"""
_ANSWERS = """select quarter, item, answer, count(*) as n from {answers}
    where task = $1 group by all order by item"""
_NOTE_ANSWERS = "note_answers join (select note_id, quarter_of(month) as quarter from notes) using (note_id)"
# A patient's answer sums up all their notes, so they count in one quarter: that of the first.
_PATIENT_ANSWERS = """patient_answers join (
        select patient_id, quarter_of(min(month)) as quarter from notes group by patient_id
    ) using (patient_id)"""


def write_shareable(db: duckdb.DuckDBPyConnection, path: Path, settings: Surveillance, record: Path) -> None:
    """Write the shareable page at `path`. `record` is the file of the tables shared so far, which new ones join."""
    about, shared = DataSummary(db, SiteState(settings)), _read_record(record)
    db.execute(_QUARTER_OF)
    tables = []
    for task in about.tasks:
        name, by_quarter = task["task"], shared.setdefault(task["task"], {})
        finished = {row["quarter"] for row in records(db, _FINISHED, name, date.today())}
        counted = dict(_facility_tables(db) if name == settings.task else _task_tables(db, task))
        for quarter in _latest(counted.keys() & finished):
            model = {key: task[key] for key in _ACCURACY}
            if name == settings.task:  # never the site's own, from which a few missed falls could be worked out
                model["facts"] = synthetic_scores()
            by_quarter.setdefault(quarter, {"quarter": quarter, "model": model, **counted[quarter]})
        tables += [by_quarter[quarter] for quarter in _latest(set(by_quarter))]
    write_json(record, shared)  # first, so that no page can leave with figures that were not recorded
    late = [(name, row["last_day"]) for name, row in about.facilities.items() if row["is_late"] and about.as_of]
    models = {str(table["model"]): table["model"] | {"notes": None} for table in tables}
    write_text(path, render("shareable.html", late=late, models=list(models.values()), tables=tables))


def _read_record(path: Path) -> dict[str, dict[str, SharedTable]]:
    try:
        return _RECORD.validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise UserError(
            f"{path}, the record of the figures already shared, is damaged. Restore it from a backup. If you delete "
            "it, a new page may differ from earlier ones by a few people, and so give them away."
        ) from None


def _latest(quarters: set[str]) -> list[str]:
    """Return the quarters that the page has room for, the latest first, and then `undated`."""
    return [*sorted(quarters - {"undated"}, reverse=True)[:_QUARTERS_SHOWN], *quarters & {"undated"}]


def _facility_tables(db: duckdb.DuckDBPyConnection) -> Iterator[tuple[str, SharedTable]]:
    """Count the 4Ms and falls by facility, for each quarter in which any facility has residents."""
    for quarter, rows in grouped(records(db, _FOUR_MS), "quarter").items():
        if any(row["residents"] for row in rows):
            yield quarter, _facility_table(rows)


def _facility_table(rows: list[QueryRow]) -> SharedTable:
    """Return one quarter's counts by facility, with the small ones hidden."""
    known = [row for row in rows if row["residents"]]
    shown, total = table_shown([QuarterCounts(*(row[name] for name in QuarterCounts._fields)) for row in known])
    by_name = {row["facility"]: counts._asdict() for row, counts in zip(known, shown, strict=True)}
    return {
        "facilities": [(row["facility"], row["partial"], by_name.get(row["facility"])) for row in rows],
        "total": total._asdict() if total else None,
    }


def _task_tables(db: duckdb.DuckDBPyConnection, task: QueryRow) -> Iterator[tuple[str, SharedTable]]:
    """Count a task's labels by patient, since many notes may be one person's; or by note, if none names a patient."""
    [(by_patient,)] = db.execute("select count(patient_id) > 0 from attributions").fetchall()
    unit = "patients" if by_patient else "notes"
    if task["output"] == "answers":
        query = _ANSWERS.format(answers=_PATIENT_ANSWERS if by_patient else _NOTE_ANSWERS)
        for quarter, rows in grouped(records(db, query, task["task"]), "quarter").items():
            yield quarter, {"unit": "new patients" if by_patient else unit, "lines": list(_answer_lines(rows))}
    else:
        for quarter, rows in grouped(records(db, _LABELS, task["task"], by_patient), "quarter").items():
            # A hidden label is not listed, which would say that somebody has it.
            shown = [row for row in rows if shown_part(row["n"] or 0, row["whole"])]
            yield quarter, {"unit": unit, "lines": [(row["label"], None, row["n"], row["whole"]) for row in shown]}


def _answer_lines(rows: list[QueryRow]) -> Iterator[tuple[str, str | None, int | None, int | None]]:
    """Yield each item's answers that can be shown, with their count and its whole, and then the remainder."""
    for item, answers in grouped(rows, "item").items():
        counts = {row["answer"]: row["n"] for row in answers}
        whole, shown = sum(counts.values()), answers_shown(counts)
        yield from ((item, answer, n, whole) for answer, n in shown.items())
        yield (item, "any other answer", whole - sum(shown.values()), whole) if shown else (item, None, None, None)
