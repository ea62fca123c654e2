"""Groups training errors into themes, drafts a rule for each, and measures a rule before a person adopts it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any, Literal, NamedTuple

from chartsift.core.example import Example
from chartsift.kinds.checklist.answerer import Answerer, answerer_for
from chartsift.kinds.checklist.few_shot import clusters
from chartsift.kinds.checklist.prompts import ItemText, render, subject
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.checklist.scoring import headline, tally_answers
from chartsift.kinds.checklist.tuning import judged_shots
from chartsift.metrics.tally import Counts, Difference, paired
from chartsift.models.runtime import Runtime
from chartsift.tasks.task import Task
from chartsift.text.words import WORD

_ERRORS_A_THEME = 4
_TELLING_WORDS = 3
_SENTENCES_SHOWN = 3


class PromptRule(NamedTuple):
    """A rule to add to the task file, under `items.<item>.<key>`."""

    item: str
    key: Literal["include", "exclude", "cues"]
    text: str


class Theme(NamedTuple):
    """Similar sentences that were misread in the same way, and a rule that might mend them."""

    gold: str
    predicted: str
    cases: list[ItemText]  # the most typical first
    rule: PromptRule


def error_report(
    answerer: Answerer, training: Sequence[Example], validation: Sequence[Example], most: int
) -> dict[str, Any]:
    """Report the largest themes and the labels that no cue finds. Without validation labels, no rule has an effect."""
    themes = [
        {
            "gold": theme.gold,
            "predicted": theme.predicted,
            "errors": len(theme.cases),
            "sentences": [case.text for case in theme.cases[:_SENTENCES_SHOWN]],
            "rule": theme.rule._asdict(),
            "effect": measure_rule(answerer, theme.rule, validation)._asdict() if validation else None,
        }
        for theme in find_themes(answerer, training)[:most]
    ]
    unfound = [{"note_id": note_id, "item": item} for note_id, item in never_found(answerer, training)]
    return {"validation": len(validation), "themes": themes, "never_found": unfound}


def with_error_rules(task: Task, training: Sequence[Example], most: int, runtime: Runtime) -> ChecklistTask:
    """Return the checklist with rules added to its prompts, to correct the untuned model's commonest errors.

    The errors on `training` are grouped into themes, and each of the `most` largest themes gives one rule.
    """
    checklist = ChecklistTask.model_validate(task)
    for theme in find_themes(answerer_for(checklist, runtime), training)[:most]:
        checklist = with_rule(checklist, theme.rule)
    return checklist


def find_themes(answerer: Answerer, training: Sequence[Example]) -> list[Theme]:
    """Cluster the training errors, largest theme first, and draft a rule from the words that set each apart."""
    errors: dict[tuple[str, str, str], list[ItemText]] = defaultdict(list)
    right: dict[str, Counter[str]] = defaultdict(Counter)
    for (case, gold), said in judged_shots(answerer, training):
        if said == gold:
            right[case.item].update(_words(case.text))
        else:
            errors[case.item, gold, said].append(case)
    themes = []
    for (item, gold, said), cases in errors.items():
        for group in clusters([case.text for case in cases], ceil(len(cases) / _ERRORS_A_THEME), answerer.retriever):
            members = [cases[index] for index in group]
            themes.append(Theme(gold, said, members, _draft(answerer.task, members, gold, right[item])))
    return sorted(themes, key=lambda theme: -len(theme.cases))


def never_found(answerer: Answerer, examples: Sequence[Example]) -> list[tuple[str, str]]:
    """Return the note ids and items that have a positive label and no candidate sentence, and so need a cue."""
    return [
        (example.note_id, item)
        for example, found in zip(examples, answerer.evidence_of(examples), strict=True)
        for item, answer in example.answers.items()
        if answer != answerer.task.options_of(item)[0] and all(span.label != item for span, _ in found)
    ]


def with_rule(task: ChecklistTask, rule: PromptRule) -> ChecklistTask:
    """Return the task with a rule added to one of its items."""
    item = task.items[rule.item]
    changed = item.model_copy(update={rule.key: (*getattr(item, rule.key), rule.text)})
    return task.model_copy(update={"items": task.items | {rule.item: changed}})


def measure_rule(answerer: Answerer, rule: PromptRule, validation: Sequence[Example]) -> Difference:
    """Return the gain in headline F1 that a rule brings. `validation` must hold at least one example."""

    def counts(task: ChecklistTask) -> Counts:
        outcomes = replace(answerer, task=task).read_examples(validation)
        return tally_answers(task, validation, outcomes)[headline(task)]

    return paired(
        counts(with_rule(answerer.task, rule)), counts(answerer.task), [example.group for example in validation]
    )


def _draft(task: ChecklistTask, cases: Sequence[ItemText], gold: str, right: Counter[str]) -> PromptRule:
    item, counts = cases[0].item, Counter(word for case in cases for word in _words(case.text))
    telling = sorted(counts, key=lambda word: (-counts[word] / (1 + right[word]), word))[:_TELLING_WORDS]
    words, about = ", ".join(f'"{word}"' for word in telling), subject(task, item)
    if gold == task.options_of(item)[0]:
        return PromptRule(item, "exclude", render("false_rule", words=words, subject=about))
    return PromptRule(item, "include", render("missed_rule", words=words, subject=about, answer=gold.replace("_", " ")))


def _words(text: str) -> set[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {word for word in WORD.findall(text.lower()) if word.isalpha() and word not in ENGLISH_STOP_WORDS}
