"""The default reviser, which weighs exemplars and a language model's answers on the candidates that are in doubt."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from chartsift.core.example import overlap
from chartsift.core.findings import Candidate, Finding, Outcome, Unit
from chartsift.core.settings import Settings
from chartsift.kinds.spans.exemplars import Exemplars, MarkedWords, Similarity
from chartsift.kinds.spans.logistic import FloatArray, Logistic, logit
from chartsift.kinds.spans.prompts import definition, question, render
from chartsift.kinds.spans.schema import SpansTask
from chartsift.models.language import LanguageModel, Question
from chartsift.models.retriever import Embedder

# F1 is highest when a span is kept at a little under even odds.
_KEEP_AT = 0.42
_RIVAL = 0.15  # the score from which a candidate's second label is weighed too
_SURE_TO_MEND = 0.6
_CONTEXT_CHARS = 160
FAILED = Outcome([], "failed", "the language model gave no usable answer")


class Calibration(Settings):
    """The reviser's fitted weights, and the labels that it is used for. With none, the tagger's spans stand."""

    revised: tuple[str, ...] = ()  # the labels that revision helps
    asked: tuple[str, ...] = ()  # of those, the ones where the language model adds to the exemplars
    reach: float | None = None  # the model is asked only about calls that are this close, in log odds
    mends: bool = False
    routes: dict[str, int] = Field(default_factory=dict)  # each label's reviser, by its index; else the first
    with_model: Logistic | None = None
    with_others: tuple[Logistic | None, ...] = ()  # the same for each further reviser
    without_model: Logistic | None = None


class Hypothesis(NamedTuple):
    """The claim that a candidate is an entity with a given label, which is its own or its rival."""

    unit: int
    candidate: Candidate
    label: str
    features: list[float]  # the logistic model's inputs
    question: Question  # the claim, as it is put to a language model


@dataclass(frozen=True)
class Advisers:
    """What the reviser consults: the exemplars, and one or more language models."""

    task: SpansTask
    exemplars: Exemplars
    retriever: Embedder
    models: Sequence[LanguageModel]
    long_prompts: bool

    def compare(self, mentions: Sequence[MarkedWords]) -> list[Similarity]:
        return self.exemplars.compare(mentions, self.retriever, self.task.reviser.exemplars if self.long_prompts else 0)


def is_anchor(task: SpansTask, candidate: Candidate) -> bool:
    """Tell whether the tagger is so sure of a candidate that it is not revised."""
    return candidate.tagged and (candidate.score or 0) > task.reviser.anchor


def hypotheses(
    units: Sequence[Unit], candidates: Sequence[list[Candidate]], labels: Collection[str], advisers: Advisers
) -> list[Hypothesis]:
    """List what must be weighed among `labels`: each doubtful candidate's label, and its rival if that is likely."""
    task, claims = advisers.task, []
    for n, row in enumerate(candidates):
        for index, candidate in enumerate(row):
            if candidate.label in labels and not is_anchor(task, candidate):
                rivals = [candidate.rival] if candidate.rival and candidate.rival_score >= _RIVAL else []
                neighbours = row[max(index - 1, 0) : index + 2]
                claims += [(n, candidate, label, neighbours) for label in [candidate.label, *rivals] if label in labels]
    mentions = [MarkedWords(units[n].text, c.start, c.end, units[n].owner) for n, c, _, _ in claims]
    template, found = "phrase_in_context" if advisers.long_prompts else "phrase", []
    for claim, mention, similarity in zip(claims, mentions, advisers.compare(mentions), strict=True):
        n, candidate, label, neighbours = claim
        features = _tagger_features(candidate, label, neighbours) + similarity.features(label)
        shown = {"context": mention.context(_CONTEXT_CHARS), "exemplars": "; ".join(similarity.nearest.get(label, []))}
        found.append(Hypothesis(n, candidate, label, features, question(template, task, label, mention, **shown)))
    return found


def _tagger_features(candidate: Candidate, label: str, neighbours: list[Candidate]) -> list[float]:
    is_own_label = label == candidate.label
    score, peak = (candidate.score or 0, candidate.peak) if is_own_label else (candidate.rival_score,) * 2
    # A stronger span of the label that is a word or less away makes this one look like a fragment.
    stronger = [c for c in neighbours if c.label == label and (c.score or 0) > (candidate.score or 0)]
    beside = any(max(c.start - candidate.end, candidate.start - c.end) <= 5 for c in stronger)
    length = math.log(candidate.end - candidate.start)
    return [logit(score), logit(peak), candidate.tagged and is_own_label, beside, length]


def log_odds(model: LanguageModel, doubts: Iterable[Hypothesis]) -> FloatArray:
    """Return the model's log odds for each hypothesis, or NaN where a call failed."""
    answers = model.choose([doubt.question for doubt in doubts])
    return np.array([math.nan if answer is None else logit(answer[0]) for answer in answers])


def close_calls(probabilities: FloatArray, reach: float | None) -> NDArray[np.bool_]:
    """Mark the probabilities that lie within `reach` of the threshold, in log odds."""
    return np.array([reach is None or abs(logit(p) - logit(_KEEP_AT)) <= reach for p in probabilities.tolist()], bool)


def revise(
    units: Sequence[Unit], candidates: Sequence[list[Candidate]], calibration: Calibration, advisers: Advisers
) -> list[Outcome]:
    """Settle each unit's doubtful candidates as the calibration says. A unit fails if a call about it does."""
    doubts = hypotheses(units, candidates, calibration.revised, advisers)
    table, labels = np.array([doubt.features for doubt in doubts]), np.array([doubt.label for doubt in doubts])
    routes = np.array([calibration.routes.get(doubt.label, 0) for doubt in doubts])
    unaided = calibration.without_model
    probabilities = unaided.probabilities(table, labels) if doubts and unaided else np.zeros(0)
    asked = close_calls(probabilities, calibration.reach) & np.isin(labels, calibration.asked)
    for index, aided in enumerate([calibration.with_model, *calibration.with_others]):
        if aided and (rows := asked & (routes == index)).any():
            odds = log_odds(advisers.models[index], compress(doubts, rows))
            probabilities[rows] = aided.probabilities(np.column_stack([table[rows], odds]), labels[rows])
    # A failed call leaves NaN as the probability.
    failed = {doubt.unit for doubt in compress(doubts, np.isnan(probabilities))}
    findings = decide(advisers.task, candidates, doubts, probabilities, compress(doubts, asked))
    if calibration.mends:
        findings, unanswered = mend(units, candidates, findings, calibration.routes, advisers)
        failed |= unanswered
    return [FAILED if n in failed else Outcome(row) for n, row in enumerate(findings)]


def decide(
    task: SpansTask,
    candidates: Sequence[list[Candidate]],
    doubts: Sequence[Hypothesis],
    probabilities: FloatArray,
    asked: Iterable[Hypothesis] = (),
) -> list[list[Finding]]:
    """Turn candidates into findings, given the probability of each hypothesis that was weighed."""
    options, seen = defaultdict(list), {(doubt.unit, doubt.candidate) for doubt in asked}
    for doubt, probability in zip(doubts, probabilities.tolist(), strict=True):
        options[doubt.unit, doubt.candidate].append((probability, doubt.label))
    findings: list[list[Finding]] = [[] for _ in candidates]
    for n, row in enumerate(candidates):
        for candidate in row:
            if (n, candidate) not in options:
                if candidate.tagged:
                    findings[n].append(Finding.of(candidate, "anchored" if is_anchor(task, candidate) else "unrevised"))
                continue
            probability, label = max(options[n, candidate])
            if probability < _KEEP_AT:
                action, label = "rejected" if candidate.tagged else "left_out", candidate.label
            elif not candidate.tagged:
                action = "added"
            else:
                action = "accepted" if label == candidate.label else "relabelled"
            finding = Finding.of(candidate, action)
            findings[n].append(finding._replace(label=label, score=probability, asked=(n, candidate) in seen))
    return findings


def mend(
    units: Sequence[Unit],
    candidates: Sequence[list[Candidate]],
    findings: Sequence[list[Finding]],
    routes: Mapping[str, int],
    advisers: Advisers,
) -> tuple[list[list[Finding]], set[int]]:
    """Let the model choose between each accepted span and its next likeliest extent. Also return the failed units."""
    doubts = []
    questions: dict[int, list[Question]] = defaultdict(list)  # by reviser
    for n, row in enumerate(findings):
        open_edges = {candidate.start: candidate for candidate in candidates[n] if candidate.other_end is not None}
        for index, finding in enumerate(row):
            if finding.action == "accepted" and (c := open_edges.get(finding.start)):
                moved = finding._replace(start=c.other_start or 0, end=c.other_end or 0, action="mended", asked=True)
                doubts.append((n, index, moved))
                questions[routes.get(c.label, 0)] += _edge_questions(advisers.task, units[n], finding, moved)
    answers = {reviser: iter(advisers.models[reviser].choose(asked)) for reviser, asked in questions.items()}
    mended, failed = [list(row) for row in findings], set()
    for n, index, moved in doubts:
        row = mended[n]
        row[index] = row[index]._replace(asked=True)
        neighbours = [f for f in row[max(index - 1, 0) : index + 2] if f is not row[index] and f.stands]
        as_a, as_b = islice(answers[routes.get(moved.label, 0)], 2)
        if as_a is None or as_b is None:
            failed.add(n)
        elif as_a[0] + as_b[1] > 2 * _SURE_TO_MEND and not any(overlap(moved, other) for other in neighbours):
            row[index] = moved
    return mended, failed


def _edge_questions(task: SpansTask, unit: Unit, finding: Finding, moved: Finding) -> list[Question]:
    """Ask which extent is better, with the moved one as A and then as B, because a small model favours one letter."""
    old, new = (MarkedWords(unit.text, f.start, f.end) for f in (finding, moved))
    shared = {"context": old.context(60), "definition": definition(task, finding.label)}
    prompts = [render("edge", first=a.phrase, second=b.phrase, **shared) for a, b in ((new, old), (old, new))]
    return [Question(prompt, ("A", "B"), unit.owner) for prompt in prompts]
