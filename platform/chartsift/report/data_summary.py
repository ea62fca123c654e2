"""Gathers what every page says about its data: its dates, its gaps, and its models' accuracy."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import duckdb

from chartsift.kinds import SCHEMAS
from chartsift.report.events import ALERTS
from chartsift.report.fact_accuracy import fact_accuracy
from chartsift.report.quotes import QueryRow, grouped
from chartsift.report.rendering import counted
from chartsift.review.acknowledgements import Acknowledgement, by_alert
from chartsift.store.warehouse import records
from chartsift.surveillance.settings import Surveillance
from chartsift.tasks.task import Task

# One row of scores for each model version. Its first scheme is the one that picks champions.
HEADLINE_SCORES = """select
        model_version, labels, split, notes, value as f1, low, high, precision, recall
    from (
        select *, rowid as row_order,
            max(value) filter (metric = 'precision') over scoring as precision,
            max(value) filter (metric = 'recall') over scoring as recall
        from metrics where split in ('test', 'audit') and system = 'revised' and label = 'micro'
        window scoring as (partition by model_version, labels, split, scheme)
    )
    where metric = 'f1'
    qualify row_number() over (partition by model_version order by labels != 'site', split != 'test', row_order) = 1"""

_TASKS = f"""from tasks left join ({HEADLINE_SCORES}) using (model_version)
    where model_version is not null order by task != ?, task"""
_UNREAD = """select facility, task, sum(notes - notes_read)::int as notes from data_quality
    where notes > notes_read and task in (select task from tasks where model_version is not null)
    group by all order by all"""
_FACILITIES = """with holes as (
        select facility, first_day, last_day from data_gaps
        union all select facility, date_trunc('month', first_day)::date, first_day - 1 from facilities
        union all select facility, last_day + 1, last_day(last_day) from facilities
    ),
    partial as (
        select facility, list_sort(list(distinct strftime(day, '%Y-%m'))) as partial_months
        from (select facility, unnest([first_day, last_day]) as day from holes where first_day <= last_day)
        join facilities using (facility)
        where date_trunc('month', day) <= last_day
        group by all
    ),
    gaps as (
        select facility, list((first_day, last_day) order by first_day) as gaps
        from data_gaps where not is_ongoing group by all
    )
    select facilities.*, coalesce(partial_months, []) as partial_months, coalesce(gaps, []) as gaps
    from facilities left join partial using (facility) left join gaps using (facility) order by facility"""

_MOST_FILES = 3
_REJECTED = """with files as (
        select source_file, list(distinct attributions.facility) as facilities
        from notes join attributions using (note_id) semi join rejected using (source_file) group by all
    )
    select source_file, facilities, count(row_number) as rows, arg_min(reason, coalesce(row_number, 0)) as reason
    from rejected left join files using (source_file) group by all order by source_file"""


class SiteState(NamedTuple):
    """What the pages show of a project beside its warehouse."""

    settings: Surveillance
    acknowledgements: Sequence[Acknowledgement] = ()
    failures: Mapping[str, str] = {}  # by what is missing because a step failed, that step's message
    time_zone: str | None = None
    corrections: Sequence[QueryRow] | None = None  # those of the site's file, where it may be ahead of the tables


class DataSummary:
    """The published tasks and facilities, what is missing from their data, and what people have said of it."""

    def __init__(self, db: duckdb.DuckDBPyConnection, site: SiteState) -> None:
        self._db, self.site, self.settings = db, site, (settings := site.settings)
        tasks = records(db, _TASKS, settings.task)
        self.tasks = [task | {"output": SCHEMAS.get(task["kind"], Task).output} for task in tasks]
        self.has_four_ms = any(task["task"] == settings.task for task in self.tasks)
        self.facts = fact_accuracy(db)
        self.person = "resident" if self.has_four_ms else "patient"
        self.facilities = {row["facility"]: row for row in records(db, _FACILITIES)}
        self.as_of = next((row["as_of"] for row in self.facilities.values()), None)
        self.undated = dict(
            db.execute("select facility, count(*) - count(written_at) from attributions group by 1").fetchall()
        )
        self.unread = grouped(records(db, _UNREAD))
        self._rejected = records(db, _REJECTED)

    @cached_property
    def seen(self) -> dict[str, list[Acknowledgement]]:
        """Return each alert's acknowledgements, by its id."""
        alerts = records(self._db, f"from {ALERTS}") if self.site.acknowledgements else []
        return by_alert(self.site.acknowledgements, alerts, self.settings.window_days)

    @cached_property
    def corrections(self) -> Mapping[str, list[QueryRow]]:
        """Return people's corrections by note. The rows that one person made at once have the same `step`."""
        rows = self.site.corrections
        if rows is None:
            rows = records(self._db, "from fact_corrections where fault is null order by row_number")
        steps = [(row["decided_by"], row["decided_at"] or number) for number, row in enumerate(rows)]
        return dict(grouped((row | {"step": step} for row, step in zip(rows, steps, strict=True)), "note_id"))

    def missing(self, facility: str | None = None) -> list[str]:
        """Say what the pages of a facility, or of all, lack because a step failed or a file or row was refused."""
        lacking = [f"{what} {why}".strip() for what, why in self.site.failures.items()]
        files = [row for row in self._rejected if not facility or facility in (row["facilities"] or [facility])]
        for row in files[:_MOST_FILES]:
            if not row["source_file"]:
                lacking.append("Some notes were refused, so they are in no count. Whoever runs chartsift can see why.")
            else:
                what = f"{counted(row['rows'], 'row')} of {row['source_file']}" if row["rows"] else row["source_file"]
                lacking.append(f"No count includes {what}, which could not be read: {row['reason'].rstrip('.')}.")
        if more := len(files[_MOST_FILES:]):
            lacking.append(f"{counted(more, 'more file')} could not be read in full. `chartsift status` lists them.")
        return lacking
