"""The published reviser: the model writes each passage's final spans as JSON."""

import json
import re
from collections.abc import Sequence
from typing import Any

from chartsift.extract.exemplars import Likeness, Mention
from chartsift.extract.findings import Candidate, Finding, Outcome, Unit
from chartsift.extract.passages import one_line, split_passages
from chartsift.extract.prompts import render
from chartsift.extract.reviser import FAILED, Advisers, is_anchor
from chartsift.extract.words import find_quote
from chartsift.gold.example import Span, overlap
from chartsift.models.language import Request
from chartsift.tasks.schema import SpansTask

_TOKENS_A_SPAN = 40
_DUPLICATE = 0.5  # intersection over union


def revise_by_json(units: Sequence[Unit], candidates: Sequence[list[Candidate]], advisers: Advisers) -> list[Outcome]:
    """Only passages with a candidate go to the model."""
    task, places = advisers.task, []
    for n, unit in enumerate(units):
        for start, end in split_passages(unit.text):
            if own := [c for c in candidates[n] if c.tagged and start <= c.start < end]:
                places.append((n, start, end, own))
    mentions = [Mention(units[n].text, c.start, c.end, units[n].owner) for n, _, _, own in places for c in own]
    likenesses = iter(advisers.compare(mentions))
    requests = [_request(task, units[n], a, b, [(c, next(likenesses)) for c in own]) for n, a, b, own in places]
    outcomes = [Outcome([]) for _ in units]
    for (n, start, end, own), reply in zip(places, advisers.model.generate(requests), strict=True):
        quotes = None if reply is None else read_reply(reply, task)
        if quotes is None:
            outcomes[n] = FAILED
        elif outcomes[n] is not FAILED:
            outcomes[n].findings.extend(reconcile(task, units[n].text, (start, end), own, quotes))
    return outcomes


def _request(task: SpansTask, unit: Unit, start: int, end: int, own: list[tuple[Candidate, Likeness]]) -> Request:
    exemplars = {f"- {c.label}: {phrase}": None for c, like in own for phrase in like.nearest.get(c.label, [])}
    lines = [f"- {c.label}: {one_line(unit.text[c.start : c.end])}" + " (anchor)" * is_anchor(task, c) for c, _ in own]
    prompt = render(
        "revise",
        definitions="\n".join(f"- {name}: {label.definition}" for name, label in task.labels.items()),
        exemplars="\n".join(exemplars),
        candidates="\n".join(lines),
        text=one_line(unit.text[start:end]),
    )
    most = len(own) + 2
    return Request(prompt, _TOKENS_A_SPAN * most, spans_schema(task, most), unit.owner)


def spans_schema(task: SpansTask, most: int) -> dict[str, Any]:
    def record(**fields: object) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    span = record(text={"type": "string", "maxLength": 100}, label={"enum": list(task.labels)})
    return record(spans={"type": "array", "items": span, "maxItems": most})


def read_reply(reply: str, task: SpansTask) -> list[tuple[str, str]] | None:
    """Quotes with their labels, or None for a reply that is not what was asked: that is never "nothing found"."""
    answer = re.sub(r"\A.*</think>", "", reply, flags=re.DOTALL)
    try:
        parsed, _ = json.JSONDecoder().raw_decode(answer, answer.index("{"))
        quotes = [(span["text"], span["label"]) for span in parsed["spans"]]
        return quotes if all(isinstance(text, str) and label in task.labels for text, label in quotes) else None
    except (ValueError, KeyError, TypeError):
        return None


def reconcile(
    task: SpansTask, text: str, passage: tuple[int, int], candidates: list[Candidate], quotes: list[tuple[str, str]]
) -> list[Finding]:
    """Grounds the model's quotes in the passage, and records what became of each candidate."""
    offset, written = passage[0], set()
    for quote, label in quotes:
        places = [Span(offset + a, offset + b, label) for a, b in find_quote(text[slice(*passage)], quote)]
        # A repeated phrase is meant wherever the tagger saw it; failing that, where it first stands.
        written.update([place for place in places if any(overlap(place, c) for c in candidates)] or places[:1])
    spans: list[Span] = []
    for span in sorted(written, key=lambda span: (span.end - span.start, span)):
        twin = next((c for c in candidates if _shared(span, Span(*c[:3])) > _DUPLICATE), span)
        span = Span(twin.start, twin.end, span.label)
        if not any(overlap(span, other) for other in spans):
            spans.append(span)
    spans += [Span(*c[:3]) for c in candidates if is_anchor(task, c) and not any(overlap(c, s) for s in spans)]
    findings, used = [], set()
    for span in _joined(text, spans):
        source = next((c for c in candidates if overlap(c, span)), None)
        if source is None:
            findings.append(Finding(*span, None, "added", True))
            continue
        used.add(source)
        action = "relabelled" if span.label != source.label else "accepted" if span == source[:3] else "mended"
        findings.append(
            Finding.of(source, action)._replace(start=span.start, end=span.end, label=span.label, asked=True)
        )
    findings += [Finding.of(c, "rejected")._replace(asked=True) for c in candidates if c not in used]
    return sorted(findings, key=lambda finding: finding[:3])


def _shared(a: Span, b: Span) -> float:
    return (min(a.end, b.end) - max(a.start, b.start)) / (max(a.end, b.end) - min(a.start, b.start))


def _joined(text: str, spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and joined[-1].label == span.label and not text[joined[-1].end : span.start].strip():
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    return joined
