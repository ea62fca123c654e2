"""Gathers a facility's psychotropic review: starts, dose changes, PRN doses, and PRN orders that pass 14 days."""

from datetime import date

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.people import JOIN_WHO
from chartsift.report.periods import PERIODS, create_periods
from chartsift.report.quotes import FacilityPages, grouped, with_messages

_DAYS = 30
PRN_DAYS = 14  # the longest that a PRN order for a psychotropic may run without a prescriber's review, in the US
_OLDEST_ORDER_DAYS = 60  # an older order with no dose in the period has most likely lapsed unremarked

_DRUGS = f"""select facility, who, ingredient, psychotropic_class, list(entity_id) as mark_ids,
        coalesce(list((occurred_on, action, is_prn) order by occurred_on, written_at) filter (action != 'prn dose'), [])
            as orders,
        coalesce(list(occurred_on order by written_at) filter (action = 'prn dose'), []) as doses
    from psychotropic_actions {PERIODS} {JOIN_WHO}
    where occurred_on between starts and ends
    group by facility, who, ingredient, psychotropic_class order by who.unit, who.name, who.id, ingredient"""
# An order runs until the next order or stop. Doses with no order before them count from the first of them.
_PRN_ORDERS = f"""with numbered as (
        select *, action in ('started', 'changed', 'renewed') as is_order,
            count(*) filter (action = 'stopped' or (is_order and is_prn)) over (
                partition by facility, patient_id, ingredient
                order by written_at, action = 'prn dose', action != 'stopped'
            ) as nth
        from psychotropic_actions {PERIODS}
        where occurred_on <= ends
    ),
    orders as (
        select facility, patient_id, ingredient, psychotropic_class, starts, ends, nth,
            min(occurred_on) as ordered_on, bool_or(is_order) as is_order_charted,
            list(occurred_on order by written_at) filter (action = 'prn dose') as doses,
            list_append(list(entity_id order by written_at desc)[:2], arg_min(entity_id, written_at)) as mark_ids
        from numbered where is_prn and action not in ('stopped', 'held') group by all
    ),
    judged as (
        select *, ends - ordered_on as days,
            coalesce(list_filter(doses, lambda day: day - ordered_on > {PRN_DAYS} and day >= starts), []) as late_doses,
            (facility, patient_id, ingredient, nth) in (
                select (facility, patient_id, ingredient, max(nth)) from numbered
                group by facility, patient_id, ingredient
            ) as is_open
        from orders
    )
    select judged.*, who from judged {JOIN_WHO} join residents using (facility, patient_id)
    where len(late_doses) > 0 or (
        is_open and is_order_charted and days between {PRN_DAYS + 1} and {_OLDEST_ORDER_DAYS}
        and coalesce(discharged >= ends, true)
    )
    order by len(late_doses) = 0, days desc, who.id, ingredient"""


def psychotropic_reviews(db: duckdb.DuckDBPyConnection, about: DataSummary, month: date | None = None) -> FacilityPages:
    """Return each facility's values for the review's template, for a month or for its last 30 days."""
    periods = create_periods(db, month, _DAYS)
    drugs, orders = (grouped(with_messages(db, query, most=most)) for query, most in ((_DRUGS, 20), (_PRN_ORDERS, 3)))
    return {
        name: periods[name] | {"drugs": drugs[name], "prn_orders": orders[name], "prn_days": PRN_DAYS}
        for name in about.facilities
    }
