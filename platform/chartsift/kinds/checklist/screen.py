"""Weighs each candidate sentence with the small reader, and settles those that need no language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.core.files import read_json
from chartsift.core.hashing import digest, file_hash
from chartsift.kinds.checklist.cues import CueReading, cue_log_odds, read_cues, verdict_of
from chartsift.kinds.checklist.features import Features, option_features
from chartsift.kinds.checklist.prompts import ItemText
from chartsift.kinds.checklist.schema import ChecklistTask, Weighing
from chartsift.models.reader import Reader, WordMeanings
from chartsift.models.shipped import MEANINGS, SHIPPED, shipped_revision
from chartsift.tasks.load import BUILTIN
from chartsift.text.sections import BODY, OTHER

WEIGHTS_FILE = "weights.json"
GENERAL_WEIGHTS = Path(__file__).with_name(WEIGHTS_FILE)


class Screened(NamedTuple):
    """The log odds of each of a case's options, and whether they stand without the language model's."""

    log_odds: NDArray[np.float64]
    settled: bool = False
    model_weight: float = 1  # of the language model's log odds, which are added unless the case is settled


@dataclass(frozen=True)
class Screen:
    """A logistic model over what the rules and the reader say of a cue. The reader loads when it is first needed."""

    reader: Callable[[], Reader]

    def weigh(self, task: ChecklistTask, cases: Sequence[ItemText]) -> list[Screened]:
        """Return the log odds of each case's options. A sentence without a cue is left to the language model."""
        cues = {case: cue for case in cases if (cue := read_cues(task, case))}
        weighed = {
            case: _weigh(task, case, cue, meanings)
            for (case, cue), meanings in zip(cues.items(), self.meanings(list(cues)), strict=True)
        }
        return [weighed.get(case) or Screened(cue_log_odds(task, case)) for case in cases]

    def meanings(self, cases: Sequence[ItemText]) -> list[WordMeanings]:
        """Return what the reader says of each case's words. A sentence that several items share is read once."""
        if not (asks := list(dict.fromkeys((case.text, case.section, case.owner) for case in cases))):
            return []
        texts, sections, owners = zip(*asks, strict=True)
        headings = ["" if section in (BODY, OTHER) else section.replace("_", " ") for section in sections]
        read = dict(zip(asks, self.reader().read(texts, headings, owners), strict=True))
        return [read[case.text, case.section, case.owner] for case in cases]


def _weigh(task: ChecklistTask, case: ItemText, cue: CueReading, meanings: WordMeanings) -> Screened:
    odds = log_odds(option_features(task, case, cue, meanings), weights_of(task.name))
    odds *= task.weighing.words / Weighing().words
    is_sure = bool(probabilities(odds).max() > task.reader.sure)
    return Screened(odds, is_sure and _may_settle(task, case, cue, int(odds.argmax())), task.reader.model_weight)


def _may_settle(task: ChecklistTask, case: ItemText, cue: CueReading, option: int) -> bool:
    """Tell whether a sure choice of an option can do without the language model."""
    spec = task.items[case.item]
    if spec.question or (task.strategy.rules and (spec.include or spec.exclude or task.include or task.exclude)):
        return False  # only the language model reads a question or a rule in plain words
    if option and not spec.has_cues:
        return False  # the item's name was found, and that may be broader than its definition
    verdict = verdict_of(case, cue)
    return option > 0 if verdict is None else option == verdict  # the rules agree


def log_odds(options: Sequence[Features], weights: Features) -> NDArray[np.float64]:
    return np.array([sum(weights.get(name, 0) * value for name, value in row.items()) for row in options], float)


def probabilities(odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn log odds into probabilities that add up to 1."""
    shares = np.exp(odds - odds.max())
    return np.asarray(shares / shares.sum())


@cache
def weights_of(task: str) -> Features:
    """Return a built-in task's own weights, or else those fitted on all the built-in tasks together."""
    own = BUILTIN / task / WEIGHTS_FILE
    return dict(read_json(own if own.exists() else GENERAL_WEIGHTS))


def screen_revision(task: str) -> str:
    """Return a hash of the shipped files that a task's screen rests on."""
    return digest(weights_of(task), shipped_revision("four_ms"), file_hash(SHIPPED / f"{MEANINGS}.safetensors"))
