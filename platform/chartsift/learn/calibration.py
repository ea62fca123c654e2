"""Fits the reviser on labels that the tagger did not train on, and keeps it only where it helps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from chartsift.evaluate.spans import tally_spans
from chartsift.evaluate.tally import MICRO, Measure, Tally, paired
from chartsift.extract.exemplars import Exemplars
from chartsift.extract.findings import Candidate, Finding, Outcome, Unit
from chartsift.extract.logistic import FEW_EXAMPLES, Logistic, Matrix, cross_fitted
from chartsift.extract.reviser import Advisers, Calibration, Hypothesis, decide, features, hypotheses, mend
from chartsift.gold.example import Example, overlap
from chartsift.tasks.schema import SpansTask

_LEAST_DOUBTS = 20
_HELPS = 0.7  # the share of paired resamples in which revision must beat the tagger


class Trial(NamedTuple):
    """Labelled passages, the candidates of a tagger that never saw them, and exemplars that leave them out."""

    passages: Sequence[Example]
    candidates: Sequence[list[Candidate]]
    exemplars: Exemplars

    @property
    def units(self) -> list[Unit]:
        return [Unit(passage.text, passage.note_id) for passage in self.passages]


_SAVED = TypeAdapter(list[tuple[list[Example], list[list[Candidate]]]])


def save_trials(trials: Sequence[Trial], folder: Path) -> None:
    """Kept with the checkpoint, so that silver labels are calibrated on them with no further training."""
    (folder / "trials.json").write_bytes(_SAVED.dump_json([(list(t.passages), list(t.candidates)) for t in trials]))
    for number, trial in enumerate(trials[1:], 1):
        (folder / f"fold-{number}").mkdir()
        trial.exemplars.save(folder / f"fold-{number}")


def load_trials(folder: Path, exemplars: Exemplars) -> list[Trial]:
    saved = enumerate(_SAVED.validate_json((folder / "trials.json").read_bytes()))
    return [
        Trial(*trial, Exemplars.load(folder / f"fold-{number}") if number else exemplars) for number, trial in saved
    ]


def calibrate(trials: Sequence[Trial], advisers: Advisers) -> Calibration:
    task = advisers.task
    passages = [passage for trial in trials for passage in trial.passages]
    candidates = [row for trial in trials for row in trial.candidates]
    doubts, table = _gather(trials, advisers)
    if len(doubts) < _LEAST_DOUBTS:
        return Calibration()
    labels, groups = [doubt.label for doubt in doubts], [passages[doubt.unit].group for doubt in doubts]
    right = np.array([_is_right(doubt, passages[doubt.unit], candidates[doubt.unit]) for doubt in doubts])
    unaided, aided = (cross_fitted(columns, labels, right, groups) for columns in (table[:, :-1], table))

    def tally(findings: Sequence[list[Finding]]) -> Tally:
        return tally_spans([p.spans for p in passages], [Outcome(row).kept for row in findings], list(task.labels))

    def wins(new: Tally, old: Tally, scheme: str, names: Sequence[str]) -> float:
        after, before = (np.sum([counts[Measure(scheme, name)] for name in names], 0) for counts in (new, old))
        return paired(after, before, [passage.group for passage in passages]).wins

    pools = _pools(task, passages)
    # The model is asked where it makes the probabilities truer, which shows on far less data than a change in F1.
    losses = [-np.log(np.where(right, p, 1 - p) + 1e-9) for p in (unaided, aided)]
    asked = [name for pool in pools if (losses[0] - losses[1])[np.isin(labels, pool)].sum() > 0 for name in pool]
    weighed = list(zip(doubts, np.where(np.isin(labels, asked), aided, unaided).tolist(), strict=True))
    findings = decide(task, candidates, weighed)
    before, after = tally(decide(task, candidates, [])), tally(findings)
    # One label's counts are few, so a label needs only to be ahead, and the bar is on those labels together.
    revised = [name for pool in pools if wins(after, before, "ent_type", pool) > 0.5 for name in pool]
    if not revised or wins(after, before, "ent_type", revised) < _HELPS:
        return Calibration()
    mended = tally(mend([unit for trial in trials for unit in trial.units], candidates, findings, advisers))
    return Calibration(
        revised=tuple(revised),
        asked=tuple(name for name in asked if name in revised),
        mends=wins(mended, after, "strict", [MICRO]) >= _HELPS > wins(after, mended, "ent_type", [MICRO]),
        with_model=Logistic.fit(table, labels, right),
        without_model=Logistic.fit(table[:, :-1], labels, right),
    )


def _gather(trials: Sequence[Trial], advisers: Advisers) -> tuple[list[Hypothesis], Matrix]:
    """Every trial's hypotheses, with their features and, last, the model's log odds."""
    doubts, rows, offset = [], [], 0
    for trial in trials:
        own = hypotheses(advisers.task, trial.units, trial.candidates)
        likenesses = replace(advisers, exemplars=trial.exemplars).compare([doubt.mention for doubt in own])
        answers = advisers.ask(list(zip(own, likenesses, strict=True)))
        for doubt, row, answer in zip(own, features(own, likenesses), answers, strict=True):
            if answer is not None:
                doubts.append(doubt._replace(unit=doubt.unit + offset))
                rows.append([*row, answer])
        offset += len(trial.passages)
    return doubts, np.array(rows)


def _is_right(doubt: Hypothesis, passage: Example, candidates: list[Candidate]) -> bool:
    """A gold span earns one credit, so a fragment beside a stronger candidate is wrong."""
    own = doubt.candidate
    stronger = [c for c in candidates if c.label == doubt.label and c != own and (c.score or 0) > (own.score or 0)]
    matches = [span for span in passage.spans if span.label == doubt.label and overlap(span, own)]
    return any(not any(overlap(span, other) for other in stronger) for span in matches)


def _pools(task: SpansTask, passages: Sequence[Example]) -> list[list[str]]:
    """Each label alone, but those with few examples together."""
    counts = Counter(span.label for passage in passages for span in passage.spans)
    rare = [label for label in task.labels if counts[label] < FEW_EXAMPLES]
    return [[label] for label in task.labels if label not in rare] + ([rare] if rare else [])
