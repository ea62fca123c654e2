"""The second stage of a checklist, in which the small reader or a language model judges each candidate sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.core.example import Example, Span
from chartsift.core.findings import Candidate, Finding, Outcome, Unit
from chartsift.kinds.base import join_sections
from chartsift.kinds.checklist.cases import cases_of
from chartsift.kinds.checklist.cues import cue_log_odds
from chartsift.kinds.checklist.few_shot import load_shots, pick_shots
from chartsift.kinds.checklist.prompts import ItemText, Shot, entries, mapped_prompt, questions_about
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.checklist.screen import Screen, Screened, probabilities
from chartsift.kinds.checklist.search import find_evidence
from chartsift.learn.checkpoints import Checkpoint
from chartsift.models.hub import adapter_in
from chartsift.models.language import LanguageModel, Question, Request
from chartsift.models.retriever import Embedder
from chartsift.models.runtime import Runtime
from chartsift.text.sections import split_sections

OptionProbabilities = NDArray[np.float64]  # a probability for each of an item's options
_SKIPPED = Outcome([], "skipped", "the task reads none of its sections")
_FAILED = Outcome([], "failed", "the language model gave no usable reply")
_TOKENS_AN_ENTRY = 8
# What models put around a list.
_MARKS = " \n.-*•`\"'"
_NOTHING = re.compile(r"no|none( of [\w ]+ appl(y|ies)( to the patient)?( now)?| of (these|them|the above))?")
_LEAD_IN = re.compile(r"\A(?![^:]*\b(no|not|none|absent|den\w+)\b)[^:]*\b(answer|appl\w+|following|present)\b[^:]*:")
_BETWEEN = re.compile(r"[,;\n]|^\d+[.)]", re.MULTILINE)


class Judgement(NamedTuple):
    """The probability of each of a case's options, and whether the language model was asked."""

    shares: OptionProbabilities
    asked: bool


@dataclass(frozen=True)
class Answerer:
    """Answers a checklist's items. Its screen settles what it can, and a language model the rest."""

    task: ChecklistTask
    retriever: Embedder
    model: LanguageModel
    mention_model: LanguageModel
    screen: Screen
    shots: Sequence[Shot] = ()

    def read(self, units: Sequence[Unit], candidates: Sequence[list[Candidate]] | None = None) -> list[Outcome]:
        """Return each unit's answers. The candidates are searched for unless they are given."""
        rows = find_evidence(self.task, units, self.retriever) if candidates is None else candidates
        judged = iter(self.judge([case for row in cases_of(self.task, units, rows) for case in row]))
        outcomes = [_answer_items(self.task, row, list(islice(judged, len(row)))) for row in rows]
        return [o if self.task.reads(unit.section) else _SKIPPED for unit, o in zip(units, outcomes, strict=True)]

    def read_examples(self, examples: Sequence[Example]) -> list[Outcome]:
        """Answer the checklist for each labelled example."""
        sections = [_sections_of(example) for example in examples]
        outcomes = iter(self.read([unit for parts in sections for _, unit in parts]))
        return [join_sections((start, next(outcomes)) for start, _ in parts) for parts in sections]

    def evidence_of(self, examples: Sequence[Example]) -> list[list[tuple[Span, ItemText]]]:
        """Return each example's candidate sentences, with offsets into its whole text."""
        parts = [(n, start, unit) for n, example in enumerate(examples) for start, unit in _sections_of(example)]
        rows = find_evidence(self.task, units := [unit for _, _, unit in parts], self.retriever)
        evidence: list[list[tuple[Span, ItemText]]] = [[] for _ in examples]
        for (n, start, _), row, cases in zip(parts, rows, cases_of(self.task, units, rows), strict=True):
            spans = [Span(start + c.start, start + c.end, c.label) for c in row]
            evidence[n] += zip(spans, cases, strict=True)
        return evidence

    def questions(self, cases: Sequence[ItemText]) -> list[list[Question]]:
        """Return each case's questions, with its worked examples."""
        shots = pick_shots(self.task, self.shots, cases, self.retriever)
        return [questions_about(self.task, case, picked) for case, picked in zip(cases, shots, strict=True)]

    def prior(self, case: ItemText) -> NDArray[np.float64]:
        """Return the log odds of each option from the cue words in the text alone, before the model is asked.

        They are all zero if the task's strategy reads whole sections.
        """
        if self.task.strategy.read == "section":
            return np.zeros(len(self.task.options_of(case.item)))
        return cue_log_odds(self.task, case)

    def judge(self, cases: Sequence[ItemText]) -> list[Judgement | None]:
        """Return the probabilities of each case's options, or None where a call failed."""
        if self.task.strategy.form == "mapped":
            return [None if shares is None else Judgement(shares, True) for shares in self._listed(cases)]
        priors = (
            self.screen.weigh(self.task, cases) if self.task.uses_reader else [Screened(self.prior(c)) for c in cases]
        )
        replies = iter(self._ask([case for case, prior in zip(cases, priors, strict=True) if not prior.settled]))
        judged: list[Judgement | None] = []
        for odds, settled, model_weight in priors:
            if settled:
                judged.append(Judgement(probabilities(odds), False))
            elif (reply := next(replies)) is None:
                judged.append(None)
            else:
                judged.append(Judgement(probabilities(odds + model_weight * np.log(reply + 1e-9)), True))
        return judged

    def _ask(self, cases: Sequence[ItemText]) -> Iterator[NDArray[np.floating] | None]:
        """Yield the language model's own probabilities. With no case to ask about, it is not loaded."""
        questions = self.questions(cases)
        mentions = iter(self.mention_model.choose([asked[0] for asked in questions if len(asked) == 2]))
        for asked, reply in zip(questions, self.model.choose([asked[-1] for asked in questions]), strict=True):
            if len(asked) == 2:
                mention = next(mentions)
                reply = None if mention is None or reply is None else np.append(mention[0], mention[1] * reply)
            yield reply

    def _listed(self, cases: Sequence[ItemText]) -> list[OptionProbabilities | None]:
        """Judge cases by having the model list the entries that apply to each text."""
        known = entries(self.task)
        texts = list(dict.fromkeys((case.text, case.section, case.owner) for case in cases))
        limit = _TOKENS_AN_ENTRY * (len(known) + 1)
        requests = [Request(mapped_prompt(self.task, text, part), limit, None, owner) for text, part, owner in texts]
        replies = {text: _parse(known, r) for text, r in zip(texts, self.model.generate(requests), strict=True)}
        judged: list[OptionProbabilities | None] = []
        for case in cases:
            listed, options = replies[case.text, case.section, case.owner], self.task.options_of(case.item)
            index = options.index((listed or {}).get(case.item, options[0]))
            judged.append(None if listed is None else np.eye(len(options))[index])
        return judged


def answerer_for(
    task: ChecklistTask, runtime: Runtime, model: str | None = None, adapter: Path | None = None
) -> Answerer:
    """Make an answerer from the settings' models, with no worked examples."""
    name = model or runtime.settings.language
    retriever, mention = runtime.retriever(runtime.settings.retriever), task.strategy.mention_model or name
    language = runtime.language(name, adapter_in(adapter))
    return Answerer(as_served(task, adapter), retriever, language, runtime.language(mention), Screen(runtime.reader))


def checkpoint_answerer(checkpoint: Checkpoint, runtime: Runtime) -> Answerer:
    """Make the answerer that a checkpoint describes, with its own models, adapter and worked examples."""
    models, task = checkpoint.card.models, ChecklistTask.model_validate(checkpoint.card.task)
    if "reader" not in task.model_fields_set:  # a card from before there was a reader, which may be pinned
        task = task.without_reader()
    base, mention = models["base"], models.get("mention", models["base"])
    return Answerer(
        as_served(task, checkpoint.weights),
        runtime.retriever(**models["retriever"].model_dump()),
        runtime.language(base.name, adapter_in(checkpoint.weights), base.revision),
        runtime.language(mention.name, revision=mention.revision),
        Screen(runtime.reader),
        load_shots(checkpoint.folder),
    )


def as_served(task: ChecklistTask, weights: Path | None) -> ChecklistTask:
    """Return the task without the reader if there is an adapter, which must be free to overrule any sentence."""
    return task.without_reader() if adapter_in(weights) else task


def _sections_of(example: Example) -> list[tuple[int, Unit]]:
    """Return the sections that an example's answers are about, each with its start."""
    every = split_sections(example.text)
    chosen = [section for section in every if section.name == example.section] or every
    return [(s.start, Unit(example.text[s.start : s.end], example.note_id, s.name, n)) for n, s in enumerate(chosen)]


def _answer_items(
    task: ChecklistTask, candidates: Sequence[Candidate], judgements: Sequence[Judgement | None]
) -> Outcome:
    """Give each item the highest option that any sentence supports, with its surest sentence as evidence."""
    judged = [(c, judgement) for c, judgement in zip(candidates, judgements, strict=True) if judgement]
    if len(judged) < len(candidates):
        return _FAILED
    findings = []
    for item in task.items:
        options = task.options_of(item)
        votes = [(int(j.shares.argmax()), float(j.shares.max()), c, j.asked) for c, j in judged if c.label == item]
        if not votes:
            findings.append(Finding(0, 0, item, 1.0, answer=options[0]))
            continue
        # The first option is only as sure as its most doubtful sentence.
        index, score, best, asked = max(votes, key=lambda vote: (vote[0], vote[1] if vote[0] else -vote[1]))
        start, end = (best.start, best.end) if index else (0, 0)
        findings.append(Finding(start, end, item, score, "accepted", asked, answer=options[index]))
    return Outcome(findings)


def _parse(known: dict[str, tuple[str, str]], reply: str | None) -> dict[str, str] | None:
    """Read a listed reply as answers by item. One that lists anything unknown gives None, and not an empty list."""
    said = re.sub(r"<think>.*?</think>", "", reply or "", flags=re.DOTALL).lower().replace("_", " ")
    said = _LEAD_IN.sub("", said)
    if _NOTHING.fullmatch(said.strip(_MARKS)):
        return {}
    parts = [part.strip(_MARKS) for part in _BETWEEN.split(said)]
    # An entry may have "and" in it, so that word parts only what is not one already.
    parts = [piece for part in parts for piece in ([part] if part in known else re.split(r"\band\b", part))]
    parts = [words for part in parts if (words := part.strip(_MARKS))]
    return dict(known[part] for part in parts) if parts and all(part in known for part in parts) else None
