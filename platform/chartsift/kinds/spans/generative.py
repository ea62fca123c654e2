"""A `spans` task that says `generative`: the `writer` model, untuned or with an adapter, writes the spans as JSON."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from chartsift.core.example import Example, Span, overlap
from chartsift.core.findings import Candidate, Finding, Outcome, Unit
from chartsift.core.review_item import ReviewItem
from chartsift.kinds.base import RevisedPool, SilverLabels, describe_adapter, join_sections, trail_row
from chartsift.kinds.spans.json_reviser import read_reply, spans_schema
from chartsift.kinds.spans.kind import SpansKind
from chartsift.kinds.spans.label_errors import confirmed_by_teacher, suspect_spans
from chartsift.kinds.spans.reviser import FAILED
from chartsift.kinds.spans.schema import Generative, SpansTask
from chartsift.learn.checkpoints import Checkpoint
from chartsift.learn.trainable import Fitting, Fold, Phase
from chartsift.models.hub import adapter_in, resolve
from chartsift.models.language import AdapterTrainingSet, GenerationItem, LanguageModel, Request
from chartsift.models.runtime import Runtime
from chartsift.models.settings import ModelSettings
from chartsift.tasks.schema import AdapterRecipe
from chartsift.text.passages import one_line, split_passages
from chartsift.text.words import find_quote

_TOKENS_A_SPAN = 50
_PROMPT = """\
Find the entities in a clinical text. The labels are:
{definitions}

Copy each entity exactly, in whole words, as short as it can be while complete. A denied or normal mention counts. \
List at most {most}, or none.
Reply in JSON, with a list of spans, each with its text and its label.

Text: """


class GenerativeSpansKind(SpansKind):
    """Finds spans with a language model alone. Its first stage is the task's cues, which serve only as a baseline."""

    baseline = "keywords"
    has_reviser = False

    @property
    def _settings(self) -> Generative:
        return self.task.generative or Generative()

    def models(self, settings: ModelSettings, trained: bool) -> dict[str, str]:
        return {"base": settings.writer}

    def trains(self, phase: Phase, settings: ModelSettings) -> bool:
        # Starter data would take hours here, so the starter checkpoint is the untuned model.
        return phase.name != "starter" and super().trains(phase, settings)

    def training_key(self, phase: Phase, settings: ModelSettings) -> object:
        prompt = _instructions(self.task, self._settings.max_spans)
        return [prompt, self._settings.model_dump(), self.task.training.seed, settings.four_bit]

    def fitting_key(self) -> object:
        return None

    def tunes_on_validation(self, settings: ModelSettings) -> bool:
        return False

    def train(self, start: Path, phase: Phase, tuning: Sequence[Example], folder: Path, runtime: Runtime) -> None:
        from chartsift.models.lora import AdapterTrainer

        settings, models = self._settings, runtime.settings
        # A reply lists the spans of a whole passage, so a passage that was labelled in part cannot teach one.
        passages = [p for e in phase.examples for p in self.pieces(e) if p.known in (None, ((0, len(p.text)),))]
        items = [_training_item(self.task, settings.max_spans, passage) for passage in passages]
        recipe = AdapterRecipe(rate=settings.rate, epochs=settings.epochs, batch=settings.batch)
        data = AdapterTrainingSet(items, recipe, self.task.training.seed, settings.rank)
        AdapterTrainer(resolve(models.writer), models.device, models.four_bit, data, adapter_in(start)).train(folder)

    def fit(self, checkpoint: Checkpoint, fitting: Fitting, runtime: Runtime) -> None:
        """Do nothing, since the adapter is the whole checkpoint."""

    def propose(self, checkpoint: Checkpoint, units: Sequence[Unit], runtime: Runtime) -> list[list[Candidate]]:
        return super().propose(checkpoint._replace(weights=None), units, runtime)

    def revise(
        self, checkpoint: Checkpoint, units: Sequence[Unit], candidates: Sequence[list[Candidate]], runtime: Runtime
    ) -> list[Outcome]:
        base = checkpoint.card.models["base"]
        model = runtime.language(base.name, adapter_in(checkpoint.weights), base.revision)
        return write_spans(self.task, self._settings.max_spans, units, model)

    def suspects(self, fold: Fold, runtime: Runtime) -> list[ReviewItem]:
        units = [Unit(example.text, example.note_id) for example in fold.unseen]
        model = runtime.language(runtime.settings.writer, adapter_in(fold.weights))
        outcomes = write_spans(self.task, self._settings.max_spans, units, model)
        rows = [(e, outcome.kept) for e, outcome in zip(fold.unseen, outcomes, strict=True) if outcome.status == "ok"]
        items = [item for e, kept in rows for item in suspect_spans(e, [Candidate(*f[:3], 1.0) for f in kept])]
        return confirmed_by_teacher(self.task, items, runtime.language(runtime.settings.teacher_name))

    def label_silver(self, checkpoint: Checkpoint, pool: RevisedPool, runtime: Runtime) -> SilverLabels:
        """Keep the passages that have a span, and in which the teacher agrees with every span."""
        rows = zip(pool.passages, pool.outcomes, strict=True)
        found = [replace(passage, spans=tuple(Span(*f[:3]) for f in outcome.kept)) for passage, outcome in rows]
        asked = [
            [ReviewItem("likely_error", 0, p.note_id, p.text, a, b, None, label) for a, b, label in p.spans]
            for p in found
        ]
        teacher = runtime.language(runtime.settings.teacher_name)
        agreed = set(confirmed_by_teacher(self.task, [item for row in asked for item in row], teacher))
        kept = [replace(p, annotator="silver") for p, row in zip(found, asked, strict=True) if row and agreed >= {*row}]
        trail = [trail_row(passage, span, "model", "kept") for passage in kept for span in passage.spans]
        return SilverLabels(kept, trail, {"passages": len(found), "passages_kept": len(kept)})

    def describe_weights(self, checkpoint: Checkpoint) -> str:
        return describe_adapter(checkpoint)


def write_spans(task: SpansTask, most: int, units: Sequence[Unit], model: LanguageModel) -> list[Outcome]:
    """Ask the model for up to `most` spans in each passage, and find its quotes in the text."""
    prompt, limit, schema = _instructions(task, most), _TOKENS_A_SPAN * (most + 1), spans_schema(task, most)
    passages = [
        (n, start, unit.text[start:end]) for n, unit in enumerate(units) for start, end in split_passages(unit.text)
    ]
    requests = [
        Request(prompt + one_line(text), limit, schema, units[n].owner, prefix=prompt) for n, _, text in passages
    ]
    parts: list[list[tuple[int, Outcome]]] = [[] for _ in units]
    for (n, start, text), reply in zip(passages, model.generate(requests), strict=True):
        quotes = read_reply(reply, task)
        parts[n].append((start, FAILED if quotes is None else _grounded(text, quotes[:most])))
    return [join_sections(row) for row in parts]


def _training_item(task: SpansTask, most: int, passage: Example) -> GenerationItem:
    """Pair the prompt that is served with the reply that the gold calls for, laid out as constrained decoding does."""
    quotes = dict.fromkeys((one_line(passage.text[start:end]).strip(), label) for start, end, label in passage.spans)
    spans = [{"text": text, "label": label} for text, label in quotes][:most]
    reply = json.dumps({"spans": spans}, ensure_ascii=False)
    return GenerationItem(_instructions(task, most) + one_line(passage.text), reply)


def _instructions(task: SpansTask, most: int) -> str:
    """Return the prompt up to the text of the passage."""
    definitions = "\n".join(f"- {name}: {label.definition}" for name, label in task.labels.items())
    return _PROMPT.format(definitions=definitions, most=most)


def _grounded(text: str, quotes: list[tuple[str, str]]) -> Outcome:
    """Mark each quote wherever it stands, unless a longer one is there. One that stands nowhere is `ungrounded`."""
    spans: list[Span] = []
    ungrounded = []
    for quote, label in sorted(dict.fromkeys(quotes), key=lambda pair: -len(pair[0])):
        matches = [Span(start, end, label) for start, end in find_quote(text, quote)]
        for match in matches:
            if not any(overlap(match, span) for span in spans):
                spans.append(match)
        if not matches:
            ungrounded.append(Finding(0, 0, label, None, "ungrounded", True, answer=quote))
    return Outcome([Finding(*span, None, "added", True) for span in sorted(spans)] + ungrounded)
