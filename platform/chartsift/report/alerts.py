"""Gathers urgent events and decline alerts as one list, and says which of them are still open."""

from collections.abc import Sequence

import duckdb

from chartsift.report.data_summary import DataSummary
from chartsift.report.events import ALERTS, URGENT
from chartsift.report.people import JOIN_WHO
from chartsift.report.quotes import QueryRow, with_messages
from chartsift.store.warehouse import records

_LISTED = f"""with listed as (
        select alerts.*, coalesce(declines.is_recent, urgent.is_recent) as is_recent, rank,
            coalesce(raised_at, written_at) as listed_at
        from {ALERTS} as alerts
        left join decline_alerts as declines on declines.alert_id = alerts.alert_id
        left join (select coalesce(episode_id, entity_id) as urgent_id, * from urgent_events) as urgent
            on urgent_id = alerts.alert_id and urgent.event = alerts.event
    )
    from listed order by is_recent desc, if(is_recent, coalesce(rank, 0), 0), listed_at desc, alert_id, event"""
_DETAILS = f"""select * from (
        select facility, patient_id, alert_id, alert_raised_at as written_at, list(entity_id) as mark_ids,
            list_sort(list(distinct domain)) as domains, list_sort(list(distinct (domain, item))) as problems,
            list((written_at, domain, item) order by written_at) as onsets
        from new_problems where alert_id in (select unnest($1::text[])) group by all
        union all by name
        select * exclude (is_recent) from {URGENT} where alert_id in (select unnest($1::text[]))
    ) {JOIN_WHO}"""


def every_alert(db: duckdb.DuckDBPyConnection, about: DataSummary) -> list[QueryRow]:
    """List the alerts: recent urgent events, recent declines by rank, and then earlier ones by date.

    An alert `is_open` until it is acknowledged, and a decline opens again when a later message adds a problem.
    """
    alerts = records(db, _LISTED)
    for alert in alerts:
        through = max((one.through for one in about.seen.get(alert["alert_id"], [])), default=None)
        alert |= {"through": through, "is_open": not through or (not alert["event"] and alert["last_at"] > through)}
    return alerts


def with_evidence(db: duckdb.DuckDBPyConnection, alerts: Sequence[QueryRow]) -> list[QueryRow]:
    """Add to each alert its resident, its messages, and the problems that are new since it was acknowledged."""
    rows = (
        with_messages(db, _DETAILS, [alert["alert_id"] for alert in alerts], most=20, keeps_events=True)
        if alerts
        else []
    )
    details = {(row["alert_id"], row["event"]): row for row in rows}
    whole = [details[alert["alert_id"], alert["event"]] | alert for alert in alerts]
    for alert in whole:
        later = [onset[1:] for onset in alert["onsets"] or [] if alert["through"] and onset[0] > alert["through"]]
        alert["new_since"] = list(dict.fromkeys(later))
    return whole
