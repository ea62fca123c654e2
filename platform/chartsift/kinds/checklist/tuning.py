"""Teaches an answerer from labels, with worked examples for its prompts and an adapter for its model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from chartsift.core.example import Example, overlap
from chartsift.core.grouping import group_by
from chartsift.kinds.checklist.answerer import Answerer, answerer_for
from chartsift.kinds.checklist.few_shot import clusters
from chartsift.kinds.checklist.prompts import ItemText, Shot, mapped_prompt, mapped_reply
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.models.hub import adapter_in, resolve
from chartsift.models.language import AdapterTrainingSet, ChoiceItem, GenerationItem, TrainingItem
from chartsift.models.runtime import Runtime
from chartsift.tasks.schema import AdapterRecipe

_LARGEST_BAG = 4


class Bag(NamedTuple):
    """Sentences of which at least one has this answer, as in multiple-instance learning."""

    cases: list[ItemText]
    answer: str


def bags_of(answerer: Answerer, examples: Sequence[Example]) -> Iterator[Bag]:
    """Group the examples' candidate sentences into bags, by what their labels say."""
    for example, found in zip(examples, answerer.evidence_of(examples), strict=True):
        for item, answer in example.answers.items():
            of_item = [(span, case) for span, case in found if span.label == item]
            if answer == answerer.task.options_of(item)[0]:
                yield from (Bag([case], answer) for _, case in of_item)
            elif evidence := [span for span in example.spans if span.label == item]:
                yield from (Bag([case], answer) for span, case in of_item if any(overlap(span, e) for e in evidence))
            elif of_item:
                yield Bag([case for _, case in of_item], answer)


def with_shots(answerer: Answerer, examples: Sequence[Example]) -> Answerer:
    """Return the answerer with the bank of worked examples that the task's strategy draws from."""
    strategy = answerer.task.strategy
    if strategy.examples == "none":
        return answerer
    judged = judged_shots(replace(answerer, shots=()), examples)
    if strategy.examples != "errors":
        return replace(answerer, shots=[shot for shot, _ in judged])
    errors, typical = [shot for shot, said in judged if said != shot.answer], []
    for shots in group_by(errors, lambda shot: shot.case.item).values():
        groups = clusters([shot.case.text for shot in shots], strategy.shots, answerer.retriever)
        typical += [shots[group[0]] for group in groups]
    return replace(answerer, shots=typical)


def judged_shots(answerer: Answerer, examples: Sequence[Example]) -> list[tuple[Shot, str]]:
    """Pick worked examples from labelled texts, and return each with the answer that the answerer gives it.

    A label may not say which sentence it rests on. So from each group of candidates (a `Bag`), this takes the one that
    the answerer finds likeliest to have the labelled answer.
    """
    bags = list(bags_of(answerer, examples))
    shares, judged = iter(answerer.judge([case for bag in bags for case in bag.cases])), []
    for cases, answer in bags:
        options = answerer.task.options_of(cases[0].item)
        answered = [(case, s.shares) for case, s in zip(cases, islice(shares, len(cases)), strict=True) if s]
        if answered:
            best, share = max(answered, key=lambda pair: pair[1][options.index(answer)])
            judged.append((Shot(best, answer), options[share.argmax()]))
    return judged


def training_items_of(answerer: Answerer, examples: Sequence[Example]) -> list[TrainingItem]:
    """Pair the very prompts that the answerer serves with the answers that the labels call for."""
    if answerer.task.strategy.form == "mapped":
        return _list_items(answerer, examples)
    bags = [_likeliest(answerer, bag) for bag in bags_of(answerer, examples)]
    asked = iter(answerer.questions([case for bag in bags for case in bag.cases]))
    items: list[TrainingItem] = []
    for cases, answer in bags:
        questions = list(islice(asked, len(cases)))
        # Of two models, the second is tuned, and it never gives the first option.
        skipped = len(questions[0]) - 1
        index = answerer.task.options_of(cases[0].item).index(answer) - skipped
        if index >= 0:
            priors = [answerer.prior(case)[skipped:].tolist() for case in cases]
            items.append(ChoiceItem([about_case[-1] for about_case in questions], priors, index))
    return items


def train_adapter(
    training_sets: Sequence[tuple[ChecklistTask, Sequence[Example]]],
    recipe: AdapterRecipe,
    start: Path | None,
    folder: Path,
    runtime: Runtime,
) -> None:
    """Train one adapter for one task or several, shuffled together, with the first task's seed and rank.

    It goes on from `start` if that holds an adapter.
    """
    from chartsift.models.lora import AdapterTrainer

    items = []
    for task, examples in training_sets:
        items += training_items_of(with_shots(answerer_for(task.without_reader(), runtime), examples), examples)
    training, settings = training_sets[0][0].training, runtime.settings
    data = AdapterTrainingSet(items, recipe, training.seed, training.rank)
    trainer = AdapterTrainer(resolve(settings.language), settings.device, settings.four_bit, data, adapter_in(start))
    trainer.train(folder)


def _likeliest(answerer: Answerer, bag: Bag) -> Bag:
    """Cut a bag down to the few cases whose words most favour its answer."""
    index = answerer.task.options_of(bag.cases[0].item).index(bag.answer)
    ranked = sorted(bag.cases, key=lambda case: answerer.prior(case)[0] - answerer.prior(case)[index])
    return Bag(ranked[:_LARGEST_BAG], bag.answer)


def _list_items(answerer: Answerer, examples: Sequence[Example]) -> list[TrainingItem]:
    """Make the training items of the `mapped` form, from the texts whose every answer is known."""
    known: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for (case, *others), answer in bags_of(answerer, examples):
        if not others:
            known[case.text, case.section, case.owner][case.item] = answer
    return [
        GenerationItem(mapped_prompt(answerer.task, text, section), mapped_reply(answerer.task, answers))
        for (text, section, _), answers in known.items()
        if answers.keys() == answerer.task.items.keys()
    ]
