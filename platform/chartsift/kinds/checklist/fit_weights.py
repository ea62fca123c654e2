"""Fits the screen's weights on the built-in checklists' examples: `python -m chartsift.kinds.checklist.fit_weights`.

Run it after any change to the reader, the rules, or a task's cues, signs or examples.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from chartsift.core.example import Example
from chartsift.core.files import write_json
from chartsift.kinds.checklist.answerer import Answerer
from chartsift.kinds.checklist.cues import read_cues
from chartsift.kinds.checklist.features import Features, option_features
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.checklist.screen import GENERAL_WEIGHTS, WEIGHTS_FILE, Screen
from chartsift.kinds.checklist.tuning import bags_of
from chartsift.models.call_cache import CallCache
from chartsift.models.reader import Reader
from chartsift.models.runtime import MissingModel
from chartsift.models.word_vectors import WordVectors
from chartsift.tasks.load import BUILTIN, load_task

_PENALTY = 1.0  # on the squared distance of the weights from where they start
# Where the general weights start. With no examples, the rules would decide.
_RULES = {"any choice of the rules": 2.0, "any share of an open cue": 1.0, "first bare cue": -2.0}


class LabelledOptions(NamedTuple):
    """The features of each option of a case, and the index of the right one."""

    options: list[Features]
    answer: int


def read_examples(task: ChecklistTask, path: Path) -> list[Example]:
    """Read lines of `item=option` pairs, a tab and a text. An item that a line leaves out has its first option."""
    examples, unsaid = [], {item: task.options_of(item)[0] for item in task.items}
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line.startswith("#"):
            labels, text = line.split("\t")
            answers = dict(label.split("=") for label in labels.split())
            examples.append(Example(str(number), text.replace("⏎", "\n"), answers=unsaid | answers))
    return examples


def labelled_options(task: ChecklistTask, examples: Sequence[Example], screen: Screen) -> Iterator[LabelledOptions]:
    """Yield each cued case. Of several that may bear a text's answer, the one that the rules favour is taken."""
    for cases, answer in bags_of(Answerer(task, WordVectors(), MissingModel(""), MissingModel(""), screen), examples):
        index = task.options_of(cases[0].item).index(answer)
        if cued := [(case, cue) for case in cases if (cue := read_cues(task, case))]:
            ranked = sorted(cued, key=lambda pair: (pair[1].verdict == index, not pair[0].taken_back, pair[1].rank))
            case, cue = ranked[-1]
            yield LabelledOptions(option_features(task, case, cue, screen.meanings([case])[0]), index)


def fit(cases: Sequence[LabelledOptions], start: Features) -> Features:
    """Fit a conditional logit model, whose weights a ridge penalty draws towards `start`."""
    vectorizer = DictVectorizer(sparse=False).fit([start, *(row for case in cases for row in case.options)])
    rows, centre = vectorizer.transform([row for case in cases for row in case.options]), vectorizer.transform(start)[0]
    sizes = [len(case.options) for case in cases]
    firsts = np.cumsum([0, *sizes[:-1]])
    right = firsts + [case.answer for case in cases]

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds, moved = rows @ weights, weights - centre
        log_shares = odds - np.repeat(np.logaddexp.reduceat(odds, firsts), sizes)
        gradient = np.exp(log_shares) @ rows - rows[right].sum(axis=0) + _PENALTY * moved
        return _PENALTY / 2 * moved @ moved - log_shares[right].sum(), gradient

    fitted = minimize(loss, centre, jac=True, method="L-BFGS-B").x.round(2).tolist()
    return {name: weight for name, weight in zip(vectorizer.feature_names_, fitted, strict=True) if weight}


def fit_weights() -> None:
    """Write the general weights, and then each task's own, which start from those."""
    reader = Reader(CallCache(), WordVectors())
    screen, by_task = Screen(lambda: reader), {}
    for path in sorted(BUILTIN.glob("*/examples.txt")):
        task = ChecklistTask.model_validate(load_task(path.parent.name))
        by_task[path.parent] = list(labelled_options(task, read_examples(task, path), screen))
    general = fit([_in_general(case) for cases in by_task.values() for case in cases], _RULES)
    write_json(GENERAL_WEIGHTS, general)
    for folder, cases in by_task.items():
        write_json(folder / WEIGHTS_FILE, fit(cases, general))
        print(f"{folder.name}: fitted on {len(cases)} cases")


def _in_general(case: LabelledOptions) -> LabelledOptions:
    """Return a case without the features that name one task's options."""
    kept = [{name: value for name, value in row.items() if not name.startswith("option ")} for row in case.options]
    return case._replace(options=kept)


if __name__ == "__main__":
    fit_weights()
