"""Uses a second model to make silver labels for a checklist, and to find likely errors in its gold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from chartsift.core.example import Example, Span
from chartsift.core.hashing import unit_hash
from chartsift.core.review_item import ReviewItem
from chartsift.kinds.base import SilverLabels, trail_row
from chartsift.kinds.checklist.answerer import Answerer
from chartsift.kinds.checklist.roll_up import note_findings
from chartsift.labels.label_names import answer_label


def label_with_teacher(teacher: Answerer, pool: Sequence[Example], gold_count: int) -> SilverLabels:
    """Label texts in a seeded order until there are `silver.ratio` for each gold one, and read no more than that.

    An answer that the teacher is unsure of stays unlabelled, and a text that it was never asked about is left out.
    """
    task, wanted = teacher.task, round(teacher.task.silver.ratio * gold_count)
    waiting = sorted(pool, key=lambda example: unit_hash("silver", task.training.seed, example.content))
    examples: list[Example] = []
    trail: list[dict[str, Any]] = []
    while waiting and (missing := wanted - len(examples)):
        batch, waiting = waiting[:missing], waiting[missing:]
        for example, outcome in zip(batch, teacher.read_examples(batch), strict=True):
            findings = list(note_findings(task, outcome.findings).values())
            sure = [finding for finding in findings if (finding.score or 0) >= task.silver.confidence]
            trail += [
                trail_row(example, f, "teacher", "kept" if f in sure else "unsure", adjudicator_score=f.score)
                for f in findings
                if f.evidence
            ]
            if any(finding.asked for finding in sure):
                spans = tuple(sorted(Span(f.start, f.end, f.label) for f in sure if f.evidence))
                examples.append(replace(example, spans=spans, answers={f.label: f.answer for f in sure if f.answer}))
    return SilverLabels(
        examples, trail, {"passages": len(pool), "read": len(pool) - len(waiting), "kept": len(examples)}
    )


def suspect_answers(answerers: Sequence[Answerer], examples: Sequence[Example]) -> Iterator[ReviewItem]:
    """Yield a review item wherever all the answerers give the same answer, and it is not the label."""
    for example, *outcomes in zip(examples, *(answerer.read_examples(examples) for answerer in answerers), strict=True):
        opinions = [note_findings(answerers[0].task, outcome.findings) for outcome in outcomes]
        for item, label in example.answers.items():
            found = [opinion[item] for opinion in opinions if item in opinion]
            if len(found) == len(answerers) and len({f.answer for f in found}) == 1 and found[0].answer != label:
                # Finding no sentence is the weakest evidence against a label.
                priority = min(f.score or 0 for f in found) if any(f.asked for f in found) else 0.5
                start, end = found[0].evidence or (None, None)
                now, better = answer_label(item, label), answer_label(item, found[0].answer or "")
                yield ReviewItem("likely_error", priority, example.note_id, example.text, start, end, now, better)
