"""Reads what the pages show of a project beside its warehouse: who has seen which alert, and which steps failed."""

import logging
from pathlib import Path

from chartsift.core.errors import UserError
from chartsift.pipeline.failures import open_failures
from chartsift.pipeline.jobs import INGEST, SECTION, SERVE
from chartsift.pipeline.staleness import Staleness
from chartsift.review.acknowledgements import Acknowledgement, read_acknowledgements

log = logging.getLogger(__name__)
_MISSING = {
    "raw_notes": "New notes could not be taken in.",
    "roster": "The roster could not be read, so who is here, their rooms and the rates may be out of date.",
    "known_events": "The incident log could not be read, so its newest rows are not compared.",
    "vocabulary": "The site's vocabulary could not be read, so its changes are not in use.",
    "corrections": "The file of corrections could not be read, so the newest corrections are not applied.",
    "warehouse": "The tables could not be brought up to date.",
}
_UNREAD = "Some notes could not be read."


def seen_alerts(root: Path) -> list[Acknowledgement]:
    """Read who has seen which alert. A slip in that file only warns, so that it cannot hold back new alerts."""
    try:
        return read_acknowledgements(root)
    except UserError as error:
        log.warning("Alerts are shown as not yet seen. %s", error)
        return []


def missing_data(state: Staleness) -> dict[str, str]:
    """Say what the pages lack because a step failed, each with that step's message."""
    steps = [step for step in state.graph.steps if step.job in (INGEST, SECTION, SERVE) or step.name in _MISSING]
    return {_MISSING.get(step.name, _UNREAD): message for step, message in open_failures(state, steps).items()}
