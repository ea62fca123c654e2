"""Picks and stores the worked examples of few-shot prompts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chartsift.core.files import read_json, write_json
from chartsift.core.grouping import group_by
from chartsift.core.hashing import unit_hash
from chartsift.kinds.checklist.prompts import ItemText, Shot, questions_about
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.models.retriever import Embedder

SHOTS_FILE = "shots.json"


def save_shots(shots: Sequence[Shot], folder: Path) -> None:
    write_json(folder / SHOTS_FILE, shots)


def load_shots(folder: Path) -> list[Shot]:
    return [Shot(ItemText(*case), answer) for case, answer in read_json(folder / SHOTS_FILE, [])]


def clusters(texts: Sequence[str], count: int, retriever: Embedder) -> list[list[int]]:
    """Group texts by k-means, the largest group first, each with the index of its most central text first."""
    from sklearn.cluster import KMeans

    vectors = retriever.embed(texts)
    means = KMeans(min(count, len(np.unique(vectors, axis=0))), n_init=4, random_state=0).fit(vectors)
    central_first: list[int] = np.argsort(means.transform(vectors).min(1), kind="stable").tolist()
    groups = group_by(central_first, lambda index: means.labels_[index])
    return sorted(groups.values(), key=len, reverse=True)


def pick_shots(
    task: ChecklistTask, bank: Sequence[Shot], cases: Sequence[ItemText], retriever: Embedder
) -> list[list[Shot]]:
    """Pick each case's worked examples: of its item, as many as fit, and never from its own note or text."""
    picked: list[list[Shot]] = [[] for _ in cases]
    for item in {case.item for case in cases} & {shot.case.item for shot in bank}:
        of_item = [shot for shot in bank if shot.case.item == item]
        of_item.sort(key=lambda shot: unit_hash("shot", task.training.seed, shot))
        positions = [position for position, case in enumerate(cases) if case.item == item]
        nearness: np.ndarray = np.zeros((len(positions), len(of_item)))
        if task.strategy.examples == "nearest":
            asked = retriever.embed([cases[p].text for p in positions], [cases[p].owner for p in positions])
            nearness = asked @ retriever.embed([shot.case.text for shot in of_item]).T
        for position, row in zip(positions, nearness, strict=True):
            case, room = cases[position], _room(task, cases[position], [])
            for shot in (of_item[index] for index in np.argsort(-row, kind="stable")):
                if len(picked[position]) == task.strategy.shots:
                    break
                if shot.case.owner != case.owner and shot.case.text != case.text and len(shot.case.text) < room:
                    if (left := _room(task, case, [*picked[position], shot])) >= 0:
                        picked[position].append(shot)
                        room = left
                    else:  # no text as long as this one fits
                        room = len(shot.case.text)
    return picked


def _room(task: ChecklistTask, case: ItemText, shots: Sequence[Shot]) -> int:
    """Return how many characters are left in the prompt. Each example repeats the question, so all is measured."""
    longest = max(len(question.prompt) for question in questions_about(task, case, shots))
    return task.strategy.prompt_characters - longest
