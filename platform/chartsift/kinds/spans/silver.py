"""Makes silver spans from the proposals that pass an adjudicator, a skeptic and the balance filter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np

from chartsift.core.example import Example, Span, overlap
from chartsift.core.findings import Outcome
from chartsift.core.grouping import group_by
from chartsift.kinds.base import SilverLabels, trail_row
from chartsift.kinds.entity_kind import known_stretches
from chartsift.kinds.spans.calibration import CalibrationSet
from chartsift.kinds.spans.exemplars import MarkedWords
from chartsift.kinds.spans.logistic import FloatArray, Logistic, logit
from chartsift.kinds.spans.prompts import definition, question, render
from chartsift.kinds.spans.proposals import PROPOSERS, Proposal, propose
from chartsift.kinds.spans.schema import SpansTask
from chartsift.models.language import LanguageModel, Question
from chartsift.models.retriever import Embedder
from chartsift.text.words import WORD

_CALIBRATION_PASSAGES = 200
_LEAST_PROPOSALS = 20
_UNSURE = 0.2  # a proposal that fails but is likelier than this is taught as neither entity nor outside


@dataclass(frozen=True)
class SilverLabeller:
    """Labels a pool with three language models, which may be the same one."""

    task: SpansTask
    retriever: Embedder
    teacher: LanguageModel  # proposes spans
    adjudicator: LanguageModel  # says which label a phrase has
    skeptic: LanguageModel  # checks that claim
    long_prompts: bool

    def label(self, pool: CalibrationSet, revised: Sequence[Outcome], sets: Sequence[CalibrationSet]) -> SilverLabels:
        """Propose and judge spans for the pool. The judges are calibrated on `sets`, so that their thresholds hold."""
        funnel = Counter({"passages": len(pool.passages)})
        fitted = self._fit_judges(sets, min(_CALIBRATION_PASSAGES, max(50, len(pool.passages))))
        if fitted is None or not pool.passages:
            return SilverLabels([], [], dict(funnel) | {"too_little_gold_to_calibrate": fitted is None})
        proposals, table = self._signals(pool, funnel)
        labels = np.array([proposal.span.label for proposal in proposals])
        odds = fitted[0].probabilities(table[:, :-1], labels).tolist(), fitted[1].probabilities(table, labels).tolist()
        judged = [p._replace(adjudicator=a, skeptic=s) for p, a, s in zip(proposals, *odds, strict=True)]
        examples, trail = [], []
        for n, row in group_by(judged, lambda proposal: proposal.passage).items():
            passage = pool.passages[n]
            sifted = filter_proposals(self.task, passage.text, row)
            funnel.update(proposal.outcome for proposal in sifted)
            trail += [_trail(passage, proposal) for proposal in sifted]
            if spans := sorted(proposal.span for proposal in sifted if proposal.outcome == "kept"):
                unsure = [p.span for p in sifted if p.skeptic > _UNSURE] + [Span(*f[:3]) for f in revised[n].kept]
                known = known_stretches([span[:2] for span in unsure if span not in spans], len(passage.text))
                examples.append(replace(passage, spans=tuple(spans), known=known, annotator="silver"))
        return SilverLabels(examples, trail, dict(funnel) | {"proposals": len(judged), "passages_kept": len(examples)})

    def _fit_judges(self, sets: Sequence[CalibrationSet], most: int) -> tuple[Logistic, Logistic] | None:
        """Calibrate both judges, or return None with too little data. Only the second weighs the skeptic's answer."""
        share = min(1.0, most / max(1, sum(len(each.passages) for each in sets)))
        rows, labels, right = [], [], []
        for passages, candidates, exemplars in sets:
            size = round(share * len(passages))
            proposals, table = self._signals(CalibrationSet(passages[:size], candidates[:size], exemplars), Counter())
            rows += table.tolist()
            for n, span, *_ in proposals:
                labels.append(span.label)
                right.append(any(gold.label == span.label and overlap(gold, span) for gold in passages[n].spans))
        if len(rows) < _LEAST_PROPOSALS:
            return None
        table, names, truth = np.array(rows), np.array(labels), np.array(right)
        return Logistic.fit(table[:, :-1], names, truth), Logistic.fit(table, names, truth)

    def _signals(self, pool: CalibrationSet, funnel: Counter[str]) -> tuple[list[Proposal], FloatArray]:
        """Return the proposals and their features, of which the last two are the judges' log odds."""
        proposals = propose(self.task, pool, self.teacher, funnel)
        mentions = [
            MarkedWords(pool.passages[n].text, *span[:2], pool.passages[n].note_id) for n, span, *_ in proposals
        ]
        similarities = pool.exemplars.compare(mentions, self.retriever, 0)
        claims = [(proposal.span.label, mention) for proposal, mention in zip(proposals, mentions, strict=True)]
        choices = self.adjudicator.choose([self._which_label(*claim) for claim in claims])
        checks = self.skeptic.choose([question("doubt", self.task, *claim) for claim in claims])
        answered, rows = [], []
        for proposal, similarity, which, upheld in zip(proposals, similarities, choices, checks, strict=True):
            if which is None or upheld is None:
                funnel["dropped_unanswered"] += 1
                continue
            label, votes = proposal.span.label, [proposer in proposal.proposers for proposer in PROPOSERS]
            judges = logit(which[self._options(label).index(label)]), logit(upheld[0])
            answered.append(proposal)
            rows.append([logit(proposal.tagger_score), *votes, *similarity.features(label), *judges])
        return answered, np.array(rows, float).reshape(-1, len(PROPOSERS) + 9)

    def _options(self, label: str) -> list[str]:
        """Return the labels to offer in a multiple-choice question about a span.

        Each option needs a letter, so a task with 20 or more labels offers only its first 19, and `label`.
        """
        names = list(self.task.labels)
        return names if len(names) < 20 else sorted({*names[:19], label})

    def _which_label(self, label: str, mention: MarkedWords) -> Question:
        meanings = [*(definition(self.task, name) for name in self._options(label)), "none of these"]
        letters = tuple(ascii_uppercase[: len(meanings)])
        options = "\n".join(f"({letter}) {meaning}" for letter, meaning in zip(letters, meanings, strict=True))
        context = mention.context(160 if self.long_prompts else 20)
        prompt = render("adjudicate", context=context, phrase=mention.phrase, options=options)
        return Question(prompt, letters, mention.owner)


def filter_proposals(task: SpansTask, text: str, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Apply the judges' thresholds, keep the surer of overlapping spans, and then apply the balance filter."""
    sifted: list[Proposal] = []
    words = Counter[bool]()  # those kept, by whether their label is a minority
    for proposal in sorted(proposals, key=lambda proposal: (-proposal.skeptic, proposal.span)):
        if proposal.adjudicator < task.silver.adjudicator:
            proposal = proposal._replace(outcome="dropped_by_adjudicator")
        elif proposal.skeptic < task.silver.skeptic:
            proposal = proposal._replace(outcome="dropped_by_skeptic")
        elif any(other.outcome == "kept" and overlap(other.span, proposal.span) for other in sifted):
            proposal = proposal._replace(outcome="dropped_for_overlap")
        else:
            start, end, label = proposal.span
            words[label in task.silver.minority] += len(WORD.findall(text[start:end]))
        sifted.append(proposal)
    if words[True] < words[False]:
        return sifted
    return [p._replace(outcome="dropped_for_balance") if p.outcome == "kept" else p for p in sifted]


def _trail(passage: Example, proposal: Proposal) -> dict[str, object]:
    _, span, proposers, tagger, adjudicator, skeptic, outcome = proposal
    scores = {"tagger_score": tagger, "adjudicator_score": adjudicator, "skeptic_score": skeptic}
    return trail_row(passage, span, ", ".join(proposers), outcome, **scores)
