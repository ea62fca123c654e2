"""Checklist scores on a labelled JSON Lines file.

python benchmarks/checklists.py score symptoms_treatment GOLD [--no-reader] [--no-cues] [--strategy JSON]
python benchmarks/checklists.py qlora symptoms_treatment GOLD [--model NAME] [--model-alone]
python benchmarks/checklists.py ratios symptoms_treatment GOLD --pool NOTES [--teacher NAME]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chartsift.config import default_config
from chartsift.core.example import Example
from chartsift.core.findings import Outcome
from chartsift.kinds import load_task
from chartsift.kinds.checklist.answerer import Answerer, answerer_for
from chartsift.kinds.checklist.roll_up import note_findings
from chartsift.kinds.checklist.schema import ChecklistSilver, ChecklistTask, Strategy, Weighing
from chartsift.kinds.checklist.scoring import headline, tally_answers
from chartsift.kinds.checklist.teacher import label_with_teacher
from chartsift.kinds.checklist.tuning import train_adapter, with_shots
from chartsift.labels.split import HeldOut, assign_splits
from chartsift.metrics.tally import MICRO, Counts, f1, paired, scores
from chartsift.models.call_cache import CallCache
from chartsift.models.runtime import Runtime


def read(path: Path) -> list[Example]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Example(row["note_id"], row["text"], answers=row.get("answers", {})) for row in rows]


def calibration(task: ChecklistTask, gold: Sequence[Example], outcomes: Sequence[Outcome]) -> str:
    """Compare answers' probabilities with whether they are right, leaving out those that are certain and right.

    Nearly all of those are items that a text never mentions, and they would hide the rest.
    """
    pairs = [
        (finding.score, finding.answer == example.answers[item])
        for example, outcome in zip(gold, outcomes, strict=True)
        for item, finding in note_findings(task, outcome.findings).items()
        if item in example.answers
    ]
    said, right = np.array([pair for pair in pairs if pair != (1, True)], float).reshape(-1, 2).T
    error = np.abs(np.bincount((said * 10).astype(int), said - right)).sum() / len(said)
    return f"Brier score {np.mean((said - right) ** 2):.3f}, expected calibration error {error:.3f}, n={len(said)}"


def score(answerer: Answerer, gold: Sequence[Example]) -> None:
    task, began = answerer.task, time.process_time()
    outcomes = answerer.read_examples(gold)
    seconds, failed = time.process_time() - began, sum(outcome.status == "failed" for outcome in outcomes)
    print(f"{len(gold)} texts, {failed} failed, {seconds:.1f} processor seconds")
    found = answerer.evidence_of(gold)
    hits = [
        any(span.label == item for span, _ in row)
        for example, row in zip(gold, found, strict=True)
        for item, answer in example.answers.items()
        if answer != task.options_of(item)[0]
    ]
    judged = answerer.judge([case for row in found for _, case in row])
    asked = sum(not judgement or judgement.asked for judgement in judged)
    print(f"search recall {sum(hits)}/{len(hits)}, {len(judged)} cases, of which the language model read {asked}")
    print(calibration(task, gold, outcomes))
    tally = {m: c for m, c in tally_answers(task, gold, outcomes).items() if m.label == MICRO and "/note" in m.scheme}
    for row in scores(tally, [example.group for example in gold]):
        if row.value is not None:
            interval = "" if row.low is None else f" ({row.low:.2f} to {row.high:.2f})"
            print(f"{row.scheme} {row.metric} {row.value:.3f}{interval}, n={row.support}")


def counts(answerer: Answerer, test: Sequence[Example]) -> Counts:
    return tally_answers(answerer.task, test, answerer.read_examples(test))[headline(answerer.task)]


def tuned(task: ChecklistTask, train: Sequence[Example], test: Sequence[Example], runtime: Runtime) -> Counts:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch) / "adapter").mkdir()
        train_adapter([(task, train)], task.training.first, None, folder, runtime)
        return counts(with_shots(answerer_for(task, runtime, adapter=folder), train), test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["score", "qlora", "ratios"])
    parser.add_argument("task")
    parser.add_argument("gold", type=Path)
    parser.add_argument("--no-reader", action="store_true", help="ask the language model about every sentence")
    parser.add_argument("--cache", type=Path, help="a file that keeps model calls between runs")
    parser.add_argument("--model", default=default_config().models.language)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--strategy", default="{}", help="the task file's `strategy`, as JSON")
    parser.add_argument("--no-cues", action="store_true", help="keep only each item's definition and options")
    parser.add_argument("--model-alone", action="store_true", help="give cues and their context no weight")
    parser.add_argument("--pool", type=Path, help="unlabelled notes for the teacher")
    parser.add_argument("--teacher", default="google/flan-t5-large")
    parser.add_argument("--ratios", type=float, nargs="+", default=[0, 0.4, 0.6, 0.8, 1, 2, 3])
    parser.add_argument("--draws", type=int, default=1)
    given = parser.parse_args()
    if given.measure == "ratios" and not given.pool:
        parser.error("ratios needs --pool")

    file = load_task(given.task).model_dump()
    if given.no_cues:
        kept = ("definition", "subject", "options", "wording")
        file["items"] = {name: {key: item[key] for key in kept if key in item} for name, item in file["items"].items()}
    file["strategy"] = Strategy.model_validate_json(given.strategy)
    full = ChecklistTask.model_validate(file)
    if given.no_reader or given.measure != "score":
        full = full.without_reader()
    task = (
        full.model_copy(update={"weighing": Weighing(words=0, no_cue=0, by_meaning=0)}) if given.model_alone else full
    )
    changes = {"language": given.model, "device": given.device, "four_bit": given.measure != "score"}
    scratch = tempfile.TemporaryDirectory()  # for a cache, so that counting the questions does not ask them again
    calls = CallCache(given.cache or Path(scratch.name) / "calls.sqlite")
    runtime = Runtime(default_config().models.model_copy(update=changes), calls)
    gold = assign_splits(read(given.gold))
    train, test = [e for e in gold if e.split == "train"], [e for e in gold if e.split != "train"]

    if given.measure == "score":
        score(with_shots(answerer_for(task, runtime), train), gold if task.strategy.examples == "none" else test)
    elif given.measure == "qlora":
        before, after = counts(with_shots(answerer_for(task, runtime), train), test), tuned(task, train, test, runtime)
        gain = paired(after, before, [example.group for example in test])
        print(
            f"{len(train)} training and {len(test)} held-out texts: F1 {f1(before):.3f} untuned, {f1(after):.3f} tuned"
        )
        print(f"gain {gain.gain:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})")
    else:
        held_out = HeldOut(gold)
        pool = [example for example in read(given.pool) if not held_out.holds(example)]
        for ratio in given.ratios:
            for seed in range(given.draws):
                training = task.training.model_copy(update={"seed": seed})
                drawn = {"silver": ChecklistSilver(ratio=ratio), "training": training}
                teacher = answerer_for(full.model_copy(update=drawn), runtime, given.teacher)
                silver = label_with_teacher(teacher, pool, len(train)).examples
                result = tuned(task.model_copy(update=drawn), [*train, *silver], test, runtime)
                print(f"ratio {ratio}, draw {seed}: {len(silver)} silver texts, F1 {f1(result):.3f}", flush=True)


if __name__ == "__main__":
    main()
