"""Asks a language model for the anchor and then for each slot. Its quotes count only if the text holds them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chartsift.core.findings import Finding, Outcome, Unit
from chartsift.kinds.phrases.few_shot import WorkedExample
from chartsift.kinds.phrases.history import Stretch, find_anchors, histories
from chartsift.kinds.phrases.schema import PhrasesTask, Prompt
from chartsift.kinds.phrases.templates import escape_marks, render_prompt
from chartsift.kinds.prompt_file import YES_NO
from chartsift.models.language import LanguageModel, Question, Request, Sampling, answer_of
from chartsift.text.negation import contexts
from chartsift.text.passages import around, one_line
from chartsift.text.words import find_quote

_CHARS = 1400  # with a question, within the 512 tokens of the smallest models
_NOTHING = re.compile(r"none|unanswerable|n/?a|unknown|not (mentioned|stated|specified|given)|", re.IGNORECASE)
_FAILED = Outcome([], "failed", "the model's reply was cut off, or not in the form asked for")
_UNGROUNDED = Outcome([], "failed", "the model's anchor is ungrounded: the text does not hold its words")


class _Ask(NamedTuple):
    """One label to ask for in one stretch."""

    stretch: Stretch
    label: str
    anchor: str
    anchored_at: int = 0  # where the anchor starts, if in this stretch's section


@dataclass(frozen=True)
class Prompter:
    """Reads histories with a language model and one of the prompt templates."""

    task: PhrasesTask
    prompt: Prompt
    model: LanguageModel
    worked: Mapping[str, Sequence[WorkedExample]]

    def read(self, units: Sequence[Unit]) -> list[Outcome]:
        """Return each unit's anchor and slots."""
        outcomes = [Outcome([]) for _ in units]
        every = histories(self.task, units, _CHARS)

        def search(stretches: list[Stretch], _position: int) -> list[list[Finding] | None]:
            return self._ask([_Ask(stretch, self.task.anchor, "") for stretch in stretches], units, outcomes)

        slots = [
            _Ask(stretch, slot, units[at.unit].text[start:end], start if stretch.unit == at.unit else 0)
            for history, at, (start, end, *_) in find_anchors(every, search)
            for stretch in history
            for slot in self.task.slots
        ]
        self._ask(slots, units, outcomes)
        for history in every:
            # A complaint that the model saw and did not quote is not "no complaint".
            said = [finding for unit in {stretch.unit for stretch in history} for finding in outcomes[unit].findings]
            if any(f.action == "ungrounded" for f in said) and not any(f.evidence for f in said):
                outcomes[history[0].unit] = _UNGROUNDED
        return [o._replace(findings=sorted(o.findings, key=lambda finding: finding[:3])) for o in outcomes]

    def _ask(self, asks: Sequence[_Ask], units: Sequence[Unit], outcomes: list[Outcome]) -> list[list[Finding] | None]:
        """Prompt the model once for each request, and return the phrases that it found, or None where it failed.

        The findings are also added to `outcomes`.
        """
        task, requests, marked = self.task, [], False
        sampling = Sampling(**task.sampling.model_dump(), seed=task.training.seed) if task.sampling else None
        for (unit, start, end), label, anchor, _ in asks:
            history, examples = escape_marks(one_line(units[unit].text[start:end])), self.worked.get(label, ())
            prompt = render_prompt(self.prompt, task, label, anchor, history=history, examples=examples)
            marked, most = prompt.marked, task.reply_tokens or prompt.most_tokens
            text = str(prompt).strip()
            prefix = text[: text.rfind("\n\n") + 1] if marked else ""  # the rules and the worked examples
            requests.append(Request(text, most, None, units[unit].owner, sampling, prefix))
        found: list[list[Finding] | None] = []
        for ask, reply in zip(asks, self.model.generate(requests), strict=True):
            if reply is None or (quotes := read_quotes(reply, marked)) is None:
                found.append(None)
                continue
            grounded = [_grounded(units[ask.stretch.unit].text, ask, quote) for quote in quotes]
            if ask.label == task.anchor:
                grounded = [f for f in grounded if f.stands][:1] or grounded
            reasoning = [_aside(ask, "reasoned", reply)] if marked else []
            found.append([*dict.fromkeys(grounded), *reasoning])
        if self.prompt == "questions" and task.check:
            self._check(asks, units, found)
        for ask, row in zip(asks, found, strict=True):
            if row is None:
                outcomes[ask.stretch.unit] = _FAILED
            elif outcomes[ask.stretch.unit] is not _FAILED:
                outcomes[ask.stretch.unit].findings.extend(row)
        return [row and [finding for finding in row if finding.stands] for row in found]

    def _check(self, asks: Sequence[_Ask], units: Sequence[Unit], found: list[list[Finding] | None]) -> None:
        """Put each phrase back to the model as a yes-or-no question, and update `found` with the answers."""
        standing = [(n, k, f) for n, row in enumerate(found) for k, f in enumerate(row or ()) if f.stands]
        questions = [check_question(self.task, units[asks[n].stretch.unit], f, asks[n].anchor) for n, _, f in standing]
        for (n, k, finding), answer in zip(standing, self.model.choose(questions), strict=True):
            if answer is None:
                found[n] = None
            elif row := found[n]:
                row[k] = finding._replace(score=float(answer[0]), action="accepted" if answer[0] >= 0.5 else "rejected")


def check_question(task: PhrasesTask, unit: Unit, finding: Finding, anchor: str) -> Question:
    """Make the yes-or-no question of whether a phrase has the label that it was found with."""
    before, phrase, after = around(unit.text, finding.start, finding.end)
    prompt = render_prompt("check", task, finding.label, anchor, history=before + phrase + after, phrase=phrase)
    return Question(str(prompt), YES_NO, unit.owner)


def read_quotes(reply: str, marked: bool) -> list[str] | None:
    """Return the phrases that a reply quotes, or None if it has no answer, which is never "nothing found"."""
    answer = re.split(r"(?i)\banswer(?:\W{0,2}:| is\b)", answer_of(reply))[-1]
    if marked:
        marks = re.split("@+", answer)
        quotes = [quote for quote in marks[1::2] if quote.strip()] if len(marks) % 2 else []
    else:
        lines = (re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line) for line in answer.splitlines())
        quotes = [line for line in lines if line.strip() and not line.startswith("```")]
    bare = [quote.strip().strip("\"“”'`*").removesuffix(".").strip('"“” ') for quote in quotes]
    return [quote for quote in bare if not _NOTHING.fullmatch(quote)] if quotes else None


def _grounded(text: str, ask: _Ask, quote: str) -> Finding:
    """Return a finding at the place where the model's quote is in the text, or an "ungrounded" one if it is not.

    Of several matches, prefer one that is not denied, then one that is not in a sentence before the anchor phrase's,
    then the nearest to the anchor.
    """
    _, first, last = ask.stretch
    found = find_quote(escape_marks(text[first:last]), escape_marks(quote))
    matches = [(first + start, first + end) for start, end in found]
    if not matches:
        return _aside(ask, "ungrounded", quote)

    def denied(match: tuple[int, int]) -> bool:
        before, phrase, after = around(text, *match)
        before, after = re.split(r"[.!?] ", before)[-1], re.split(r"[.!?] ", after)[0]
        return "denied" in contexts(before + phrase + after, len(before), len(before + phrase))

    def sentence_before(match: tuple[int, int]) -> bool:
        return bool(re.search(r"[.!?]\s", text[match[1] : ask.anchored_at]))

    start, end = min(matches, key=lambda at: (denied(at), sentence_before(at), abs(at[0] - ask.anchored_at)))
    return Finding(start, end, ask.label, None, "accepted", True, start, end, ask.label)


def _aside(ask: _Ask, action: str, words: str) -> Finding:
    """Return a finding that keeps the model's reasoning, or a quote not found in the text, for later review.

    It covers no characters, and is not an entity.
    """
    return Finding(ask.stretch.start, ask.stretch.start, ask.label, None, action, True, answer=words)
