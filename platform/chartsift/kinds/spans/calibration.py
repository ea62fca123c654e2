"""Fits the reviser on labels that the tagger did not train on, and keeps it only where it helps."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from chartsift.core.example import Example, overlap
from chartsift.core.files import read_json, write_json
from chartsift.core.findings import Candidate, Finding, Outcome, Unit, as_tagged
from chartsift.kinds.spans import reviser
from chartsift.kinds.spans.exemplars import Exemplars
from chartsift.kinds.spans.json_reviser import rewrite
from chartsift.kinds.spans.logistic import FEW_EXAMPLES, FloatArray, Logistic, cross_fitted
from chartsift.kinds.spans.reviser import Advisers, Calibration, Hypothesis
from chartsift.kinds.spans.schema import SpansTask
from chartsift.metrics.spans import HEADLINE, tally_spans
from chartsift.metrics.tally import MICRO, Counts, Measure, Tally, f1, paired

_LEAST_DOUBTS = 20
_MOST_FAILED = 0.1  # of its calls, for a reviser to be given any label
_HELPS = 0.7  # the share of paired resamples in which revision must beat the tagger
# A question costs as much as tagging twenty messages, so the model must earn it: by this share of the log loss,
_TRUER = 0.02
_REACHES, _SPARED_F1 = (0.5, 1.0, 2.0), 0.002  # and it skips the clear calls while that costs no more than this


class CalibrationSet(NamedTuple):
    """Passages, the candidates of a tagger that never saw them, and exemplars that leave them out."""

    passages: Sequence[Example]
    candidates: Sequence[list[Candidate]]
    exemplars: Exemplars

    @property
    def units(self) -> list[Unit]:
        return [Unit(passage.text, passage.note_id) for passage in self.passages]


_SAVED = TypeAdapter(list[tuple[list[Example], list[list[Candidate]]]])


def save_sets(sets: Sequence[CalibrationSet], folder: Path) -> None:
    """Save the sets with a checkpoint, so that silver labels can be calibrated on them with no further training."""
    (folder / "trials.json").write_bytes(_SAVED.dump_json([(list(t.passages), list(t.candidates)) for t in sets]))
    for number, each in enumerate(sets[1:], 1):
        (folder / f"fold-{number}").mkdir()
        each.exemplars.save(folder / f"fold-{number}")


def load_sets(folder: Path, exemplars: Exemplars) -> list[CalibrationSet]:
    """Load a checkpoint's sets. The first goes with the checkpoint's own exemplars, and each fold's with the fold's."""
    saved = enumerate(_SAVED.validate_json((folder / "trials.json").read_bytes()))
    return [CalibrationSet(*each, Exemplars.load(folder / f"fold-{n}") if n else exemplars) for n, each in saved]


def scrub_sets(folder: Path, note_ids: Collection[str]) -> None:
    """Keep only the saved passages that come from these notes."""
    if saved := read_json(folder / "trials.json"):
        kept = [[pair for pair in zip(*each, strict=True) if pair[0]["note_id"] in note_ids] for each in saved]
        write_json(folder / "trials.json", [([p for p, _ in pairs], [c for _, c in pairs]) for pairs in kept])


def calibrate(sets: Sequence[CalibrationSet], advisers: Advisers) -> Calibration:
    """Fit the logistic models of the `choose` reviser, and decide for which labels it revises and asks a model."""
    task, always = advisers.task, advisers.task.reviser.always
    passages = [passage for each in sets for passage in each.passages]
    candidates = [row for each in sets for row in each.candidates]
    doubts, odds = _answered_hypotheses(sets, advisers)
    if len(doubts) < _LEAST_DOUBTS:
        return Calibration()
    table, labels = np.array([doubt.features for doubt in doubts]), np.array([doubt.label for doubt in doubts])
    right = np.array([_is_right(doubt, passages[doubt.unit], candidates[doubt.unit]) for doubt in doubts])
    groups = [passages[doubt.unit].group for doubt in doubts]
    unaided = cross_fitted(table, labels, right, groups)
    tables = {n: np.column_stack([table, column]) for n, column in odds.items()}  # n is an index of `advisers.models`
    aided = {n: cross_fitted(columns, labels, right, groups) for n, columns in tables.items()}
    decided = partial(reviser.decide, task, candidates, doubts)

    def tally(findings: Sequence[list[Finding]]) -> Tally:
        return _tally(task, passages, [Outcome(row) for row in findings])

    def wins(new: Tally, old: Tally, scheme: str, names: Sequence[str]) -> float:
        return paired(_summed(new, names, scheme), _summed(old, names, scheme), [p.group for p in passages]).wins

    def loss(probabilities: FloatArray, pool: Sequence[str]) -> float:
        return float(-np.log(np.where(right, probabilities, 1 - probabilities) + 1e-9)[np.isin(labels, pool)].sum())

    pools, tallies = _pools(task, passages), {n: tally(decided(values)) for n, values in aided.items()}
    routes: dict[str, int] = {}
    probabilities = unaided
    for pool in pools:
        # A model is asked where it makes the probabilities truer, which shows on far less data than a change in F1.
        if helpful := [n for n in aided if always or loss(aided[n], pool) < (1 - _TRUER) * loss(unaided, pool)]:
            *_, best = min((-f1(_summed(tallies[n], pool)), loss(aided[n], pool), n) for n in helpful)
            routes |= dict.fromkeys(pool, best)
            probabilities = np.where(np.isin(labels, pool), aided[best], probabilities)

    def within(reach: float | None) -> list[list[Finding]]:
        return decided(np.where(reviser.close_calls(unaided, reach), probabilities, unaided))

    enough = f1(tally(within(None))[HEADLINE]) - _SPARED_F1
    reach = next((reach for reach in _REACHES if f1(tally(within(reach))[HEADLINE]) >= enough), None)
    findings = within(reach)
    before, after = _tally(task, passages, as_tagged(candidates)), tally(findings)
    # One label's counts are few, so a label needs only to be ahead, and the bar is on those labels together.
    revised = [name for pool in pools if always or wins(after, before, "ent_type", pool) > 0.5 for name in pool]
    if not always and (not revised or wins(after, before, "ent_type", revised) < _HELPS):
        return Calibration()
    units = [unit for each in sets for unit in each.units]
    mended = tally(reviser.mend(units, candidates, findings, routes, advisers)[0]) if advisers.models else after
    routes = {name: n for name, n in routes.items() if name in revised}
    fitted = {n: Logistic.fit(tables[n], labels, right) for n in set(routes.values())}
    return Calibration(
        revised=tuple(revised),
        asked=tuple(routes),
        reach=reach,
        mends=mended is not after
        and wins(mended, after, "strict", [MICRO]) >= _HELPS > wins(after, mended, "ent_type", [MICRO]),
        routes=routes,
        with_model=fitted.get(0),
        with_others=tuple(fitted.get(n) for n in range(1, len(advisers.models))),
        without_model=Logistic.fit(table, labels, right),
    )


def route_writers(sets: Sequence[CalibrationSet], advisers: Advisers) -> Calibration:
    """Give each label to the JSON reviser with the best F1 on it, or of equals the first."""
    passages, tallies = [passage for each in sets for passage in each.passages], []
    if not passages:
        return Calibration()
    for model in advisers.models:
        outcomes = [rewrite(s.units, s.candidates, model, replace(advisers, exemplars=s.exemplars)) for s in sets]
        tallies.append(_tally(advisers.task, passages, [outcome for row in outcomes for outcome in row]))
    routes: dict[str, int] = {}
    for pool in _pools(advisers.task, passages):
        routes |= dict.fromkeys(pool, int(np.argmax([f1(_summed(tally, pool)) for tally in tallies])))
    return Calibration(routes=routes)


def _tally(task: SpansTask, passages: Sequence[Example], outcomes: Sequence[Outcome]) -> Tally:
    return tally_spans([p.spans for p in passages], [outcome.kept for outcome in outcomes], list(task.labels))


def _summed(tally: Tally, names: Sequence[str], scheme: str = "ent_type") -> Counts:
    return np.asarray(np.sum([tally[Measure(scheme, name)] for name in names], 0))


def _answered_hypotheses(
    sets: Sequence[CalibrationSet], advisers: Advisers
) -> tuple[list[Hypothesis], dict[int, FloatArray]]:
    """Return the sets' hypotheses, and the log odds from each model that seldom fails. Unanswered ones are left out."""
    doubts, offset = [], 0
    for each in sets:
        own = replace(advisers, exemplars=each.exemplars)
        found = reviser.hypotheses(each.units, each.candidates, advisers.task.labels, own)
        doubts += [doubt._replace(unit=doubt.unit + offset) for doubt in found]
        offset += len(each.passages)
    answers = enumerate(reviser.log_odds(model, doubts) for model in advisers.models)
    odds = {n: column for n, column in answers if np.isnan(column).sum() <= _MOST_FAILED * len(column)}
    rows = [row for row in range(len(doubts)) if not any(np.isnan(column[row]) for column in odds.values())]
    return [doubts[row] for row in rows], {n: column[rows] for n, column in odds.items()}


def _is_right(doubt: Hypothesis, passage: Example, candidates: list[Candidate]) -> bool:
    """Tell whether a hypothesis matches the gold. A fragment beside a stronger match does not."""
    candidate = doubt.candidate
    stronger = [c for c in candidates if c.label == doubt.label and (c.score or 0) > (candidate.score or 0)]
    matches = [span for span in passage.spans if span.label == doubt.label and overlap(span, candidate)]
    return any(not any(overlap(span, other) for other in stronger) for span in matches)


def _pools(task: SpansTask, passages: Sequence[Example]) -> list[list[str]]:
    """Group the labels for calibration: each by itself, but those with few examples together."""
    counts = Counter(span.label for passage in passages for span in passage.spans)
    rare = [label for label in task.labels if counts[label] < FEW_EXAMPLES]
    return [[label] for label in task.labels if label not in rare] + ([rare] if rare else [])
