"""Says which days a fall log or a psychotropic review covers: one month, or the last days with data."""

from datetime import date

import duckdb

from chartsift.report.quotes import QueryRow
from chartsift.store.warehouse import records

PERIODS = "join report_periods using (facility)"  # adds the columns `starts` and `ends`
_PERIODS = """create or replace temp table report_periods as
    select facility, coalesce($1::date, greatest(first_day, last_day - $2::int + 1)) as starts,
        least(last_day($1::date), last_day) as ends
    from facilities"""


def create_periods(db: duckdb.DuckDBPyConnection, month: date | None, days: int) -> dict[str, QueryRow]:
    """Create the temporary table `report_periods`, and return each facility's `starts`, `ends` and `month`."""
    db.execute(_PERIODS, [month, days])
    return {row.pop("facility"): row | {"month": month} for row in records(db, "from report_periods")}
