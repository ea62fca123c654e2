"""Describes each option of a case by named numbers: what the rules and the reader say for and against it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chartsift.kinds.checklist.cues import CueReading, verdict_of
from chartsift.kinds.checklist.prompts import ItemText
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.models.heads import COLUMNS, HEADS
from chartsift.models.reader import WordMeanings
from chartsift.text.negation import clause

Features = dict[str, float]
# The context, as a task's `ignore` names it, that each of the reader's assertions stands for.
_CONTEXTS = {"negated": "denied", "past": "past", "possible": "hypothetical", "other": "family"}
_REQUESTS = ("indication", "hpi")
_LEAST = 0.02  # the reader's probabilities are not trusted beyond this
_LIKELY_CONCEPT = 0.1


def option_features(task: ChecklistTask, case: ItemText, cue: CueReading, meanings: WordMeanings) -> list[Features]:
    """Return the features of each of an item's options.

    A name that starts with `option` is one task's own. The others mean the same in every task.
    """
    options, shared = task.options_of(case.item), dict(_case_features(task, case, cue, meanings))
    concepts = dict(_concepts(case, cue, meanings)) if task.denied_sign else {}
    rows = []
    for index, option in enumerate(options):
        row = {f"any {name}": value for name, value in _support(task, case, cue, meanings, index)}
        if not index:
            row |= {f"first {name}": value for name, value in shared.items()}
        if len(options) > 2:
            row |= {f"option {option}, {name}": value for name, value in ({cue.basis: 1.0} | concepts).items()}
        rows.append(row)
    return rows


def _case_features(
    task: ChecklistTask, case: ItemText, cue: CueReading, meanings: WordMeanings
) -> Iterator[tuple[str, float]]:
    """Yield what speaks for or against a cue's counting at all."""
    yield cue.basis, 1
    yield from ((f"rules say {context}", 1) for context in cue.ignored)
    yield "rules ignore it", bool(cue.ignored)
    yield "taken back", case.taken_back
    assertions = _assertions(meanings, cue.start, cue.end)
    ignored = {name: share for name, share in assertions.items() if _CONTEXTS.get(name) in task.ignore}
    yield from ((f"reader says {name}", share) for name, share in ignored.items())
    share = np.clip(sum(ignored.values()), _LEAST, 1 - _LEAST)
    yield "reader ignores it", np.log(share / (1 - share)) / np.log(1 / _LEAST)
    if cue.basis == "weak sign":
        yield "weak sign, left out later", case.left_out_later
        yield "weak sign in the request", case.section in _REQUESTS


def _support(
    task: ChecklistTask, case: ItemText, cue: CueReading, meanings: WordMeanings, index: int
) -> Iterator[tuple[str, float]]:
    """Yield what points to one option."""
    options = task.options_of(case.item)
    if cue.option is None and index:
        yield "share of an open cue", -np.log(len(options) - 1)
    yield f"choice by {cue.basis}", cue.option == index
    yield "choice of the rules", verdict_of(case, cue) == index
    if not cue.signs:
        return
    when_denied = options.index(task.denied_sign) if task.denied_sign in options else 0
    denial = {sign: _assertions(meanings, sign.start, sign.end)["negated"] for sign in cue.signs}
    own = [sign for sign in cue.signs if sign.option == index]
    yield "sign", any(not sign.denied for sign in own)
    yield "sign that the reader affirms", max((1 - denial[sign] for sign in own), default=0)
    if index == when_denied:
        yield "denial of a sign by the reader", max((p for s, p in denial.items() if s.option > index), default=0)
    nearest = min(cue.signs, key=lambda sign: max(sign.start - cue.end, cue.start - sign.end))
    yield "nearest sign", index == (when_denied if nearest.denied else nearest.option)


def _concepts(case: ItemText, cue: CueReading, meanings: WordMeanings) -> Iterator[tuple[str, float]]:
    """Yield the probability of each concept that the reader affirms or denies in a cue's clause."""
    rows = _rows(meanings, *clause(case.text, cue.start, cue.end))
    for assertion in ("affirmed", "negated"):
        asserted = rows[:, COLUMNS["assertion"]][:, [HEADS["assertion"].index(assertion)]]
        likeliest = (rows[:, COLUMNS["concept"]] * asserted).max(axis=0)
        for concept, probability in zip(HEADS["concept"][1:], likeliest[1:].tolist(), strict=True):
            if probability > _LIKELY_CONCEPT:
                yield f"{concept} {assertion}", probability


def _assertions(meanings: WordMeanings, start: int, end: int) -> dict[str, float]:
    shares = _rows(meanings, start, end)[:, COLUMNS["assertion"]].mean(axis=0)
    return dict(zip(HEADS["assertion"], shares.tolist(), strict=True))


def _rows(meanings: WordMeanings, start: int, end: int) -> NDArray[np.float32]:
    """Return the scores of the words that overlap a stretch, or one row of zeros if it has no word."""
    rows = meanings.scores[[n for n, (a, b) in enumerate(meanings.words) if a < end and start < b]]
    return rows if len(rows) else np.zeros((1, meanings.scores.shape[1]), np.float32)
