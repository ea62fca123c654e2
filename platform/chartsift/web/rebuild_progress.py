"""Tells the review page how far a task's rebuild has come, and what it did to the score."""

import time
from pathlib import Path
from typing import Any

from chartsift.core.files import read_json, write_json
from chartsift.graph import staleness_of
from chartsift.metrics.tally import MICRO, WHOSE
from chartsift.pipeline.failures import open_failures
from chartsift.pipeline.jobs import LEARN, PUBLISH, SERVE
from chartsift.pipeline.stored import queue_request
from chartsift.pipeline.tables import CHAMPION, LAST_SCORES, REVIEW_QUEUE
from chartsift.project import Project

_STAGES = {LEARN: "training", SERVE: "reading", PUBLISH: "publishing"}  # by job, in order
_LEARNING = {"gold": "waiting", "evaluation": "scoring", "champion": "scoring"}  # the steps that are not training
_SITTING_SECONDS = 3600  # a longer pause between decisions starts a new comparison


def rebuild_of(project: Project, name: str) -> dict[str, Any]:
    """Say which stage a task's rebuild has reached, and give its score before and after this sitting's decisions."""
    state, queue = staleness_of(project), REVIEW_QUEUE.of(name)
    steps = [step for step in state.graph.steps if step.task in (name, "") and step.job in _STAGES]
    first = min(state.stale(steps), key=lambda step: list(_STAGES).index(step.job), default=None)
    problems = (message for step, message in open_failures(state).items() if step in steps or step.task == name)
    built, is_stale = state.find(queue), state.is_behind(state.graph.writer(queue))
    return {
        "stage": _LEARNING.get(first.name.removeprefix(f"{name}/"), _STAGES[first.job]) if first else "done",
        "months_read": len(state.months) - len(state.unread_months(name, state.champion(name))),
        "months": len(state.months),
        "problem": next(problems, None),
        "before": _sitting(project, name).get("before"),  # the score at this sitting's first decision
        "now": None if first and first.job == LEARN else _score(project, name),  # None until the decisions are learned
        "queue": {"built": bool(built), "stale": is_stale, "asked": is_stale and queue_request(project, name).exists()},
    }


def note_decision(project: Project, name: str) -> None:
    """Remember the score that a sitting's decisions are compared with."""
    sitting = _sitting(project, name) or {"before": _score(project, name)}
    write_json(_record(project, name), sitting | {"last": time.time()})


def _sitting(project: Project, name: str) -> dict[str, Any]:
    sitting = read_json(_record(project, name), {"last": 0})
    return sitting if time.time() - sitting["last"] < _SITTING_SECONDS else {}


def _record(project: Project, name: str) -> Path:
    return project.cache / "sittings" / f"{name}.json"


def _score(project: Project, name: str) -> dict[str, Any] | None:
    """Return the champion's headline F1 on test labels, or only its version if there are none."""
    if not (champion := project.store.find(CHAMPION.of(name))):
        return None
    version = champion.facts["version"]
    if metrics := project.store.find(LAST_SCORES.of(name, version)):
        headline = metrics.read().filter(split="test", system="revised", label=MICRO, metric="f1")
        for row in headline.select("value", "low", "high", "notes", "labels").iter_rows(named=True):
            return row | {"version": version, "on": WHOSE[row["labels"]]}
    return {"version": version, "value": None}
