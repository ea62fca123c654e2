"""The `phrases` kind: finds the anchor first and then each of its slots, with a tagger or with prompts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from chartsift.core.errors import UserError
from chartsift.core.example import ADJUDICATION, Example, Span
from chartsift.core.findings import Candidate, Outcome, Unit, as_tagged
from chartsift.core.review_item import ReviewItem
from chartsift.kinds.base import RevisedPool, SilverLabels
from chartsift.kinds.entity_kind import EntityKind
from chartsift.kinds.phrases import few_shot, judges, scoring, silver, tagging
from chartsift.kinds.phrases.prompting import Prompter
from chartsift.kinds.phrases.schema import PhrasesTask, Prompt
from chartsift.kinds.phrases.second_opinion import revise_anchors
from chartsift.kinds.spans.label_errors import confirmed_by_teacher, suspect_spans
from chartsift.learn.checkpoints import Checkpoint
from chartsift.learn.trainable import Fitting, Fold, Phase
from chartsift.metrics.tally import Tally
from chartsift.models.runtime import Runtime
from chartsift.models.settings import ModelSettings
from chartsift.models.tagger import Tagger
from chartsift.tasks.task import Task
from chartsift.text.passages import cut
from chartsift.text.sections import split_sections

_UNREAD = Outcome([], "skipped", "the note has none of the task's sections")
_ONE_STAGE = Outcome([], "skipped", "this strategy has no tagger to answer alone")


class PhrasesKind(EntityKind[PhrasesTask]):
    """Finds an anchor, such as a chief complaint, and the phrases that describe it."""

    headline = scoring.HEADLINE
    text_files = (few_shot.WORKED_FILE,)

    def models(self, settings: ModelSettings, trained: bool) -> dict[str, str]:
        strategy = self._strategy(settings.long_prompts, trained)
        if strategy == "tagger":
            asks = self.task.sure and self.needs_second_opinion(settings)
            reviser = {"reviser": settings.reviser_names(settings.language)[0]} if asks else {}
            return {"base": self.encoder(settings), **reviser}
        return {"base": settings.language if strategy == "questions" else settings.writer}

    def trains(self, phase: Phase, settings: ModelSettings) -> bool:
        return self._strategy(settings.long_prompts) == "tagger"  # prompts learn through their worked examples

    def training_key(self, phase: Phase, settings: ModelSettings) -> object:
        task = self.task
        about = [task.anchor, list(task.labels), task.sections]
        return [about, getattr(task.training, phase.recipe).model_dump(), task.training.seed]

    def _learns_as(self, shipped: Task | None) -> bool:
        return super()._learns_as(shipped) and isinstance(shipped, PhrasesTask) and shipped.anchor == self.task.anchor

    def learned_wording(self) -> object:
        return list(self.task.labels)

    def pieces(self, example: Example) -> list[Example]:
        """Return the note's history in one piece, since a slot needs its anchor. Unread sections are blanked."""
        sections = split_sections(example.text)
        if not (read := [section for section in sections if self.task.reads(section.name)]):
            return []
        text = "".join(example.text[s.start : s.end] if s in read else " " * (s.end - s.start) for s in sections)
        spans = tuple(span for span in example.spans if text[span.start : span.end].strip())
        return [cut(replace(example, text=text, spans=spans), read[0].start, read[-1].end)]

    def tag(self, tagger: Tagger, units: Sequence[Unit]) -> list[list[Candidate]]:
        return tagging.tag_phrases(self.task, tagger, units)

    def train(self, start: Path, phase: Phase, tuning: Sequence[Example], folder: Path, runtime: Runtime) -> None:
        earlier = Tagger(start, runtime.settings.device) if phase.recipe == "further" else None

        def guess_anchor(example: Example) -> Span | None:
            if example.annotator != ADJUDICATION or not earlier or not (pieces := self.pieces(example)):
                return None
            [found], by = self.tag(earlier, [Unit(pieces[0].text)]), pieces[0].offset - example.offset
            return next((Span(c.start + by, c.end + by, c.label) for c in found if c.label == self.task.anchor), None)

        passages = [p for e in phase.examples for p in tagging.training_passages(self.task, e, guess_anchor(e))]
        self.train_tagger(start, phase._replace(examples=passages), {}, tuning, folder, runtime)

    def fit(self, checkpoint: Checkpoint, fitting: Fitting, runtime: Runtime) -> None:
        if self._strategy_of(checkpoint) != "tagger":
            few_shot.save_worked(few_shot.pick_worked(self.task, fitting.exemplars), checkpoint.folder)

    def propose(self, checkpoint: Checkpoint, units: Sequence[Unit], runtime: Runtime) -> list[list[Candidate]]:
        if checkpoint.weights and self._strategy_of(checkpoint) == "tagger":
            return self.tag(runtime.tagger(checkpoint.weights), units)
        return [[] for _ in units]

    def revise(
        self, checkpoint: Checkpoint, units: Sequence[Unit], candidates: Sequence[list[Candidate]], runtime: Runtime
    ) -> list[Outcome]:
        if (strategy := self._strategy_of(checkpoint)) == "tagger":
            outcomes = as_tagged(candidates)
            if checkpoint.weights and (reviser := checkpoint.card.models.get("reviser")):
                model = runtime.language(reviser.name, revision=reviser.revision)
                outcomes = revise_anchors(self.task, units, candidates, runtime.tagger(checkpoint.weights), model)
        else:
            base = checkpoint.card.models["base"]
            model = runtime.language(base.name, revision=base.revision)
            outcomes = Prompter(self.task, strategy, model, few_shot.load_worked(checkpoint.folder)).read(units)
        return [o if self.task.reads(unit.section) else _UNREAD for unit, o in zip(units, outcomes, strict=True)]

    def unrevised(self, checkpoint: Checkpoint, candidates: Sequence[list[Candidate]]) -> list[Outcome]:
        return as_tagged(candidates) if self._strategy_of(checkpoint) == "tagger" else [_ONE_STAGE] * len(candidates)

    def api_record(self, text: str, outcome: Outcome) -> dict[str, Any]:
        return super().api_record(text, outcome) | {
            key: [{"label": f.label, "text": f.answer} for f in outcome.findings if f.action == action]
            for key, action in (("ungrounded", "ungrounded"), ("reasoning", "reasoned"))
        }

    def tally(self, examples: Sequence[Example], outcomes: Sequence[Outcome], runtime: Runtime | None = None) -> Tally:
        by_name = judges.judges_for(self.task, self.task.judges, runtime) if runtime else {}
        return scoring.tally_phrases(self.task, examples, outcomes, by_name)

    def judge_agreement(self, file: Path, runtime: Runtime) -> list[dict[str, Any]]:
        return judges.agreement(self.task, file, runtime)

    def suspects(self, fold: Fold, runtime: Runtime) -> list[ReviewItem]:
        task, settings = self.task, runtime.settings
        pieces = [(example, piece) for example in fold.unseen for piece in self.pieces(example)]
        units = [Unit(piece.text, piece.note_id) for _, piece in pieces]
        found: Sequence[list[Candidate] | None]
        if (strategy := self._strategy(settings.long_prompts)) == "tagger":
            found = self.tag(Tagger(fold.weights, settings.device), units)
        else:
            model = runtime.language(self.models(settings, True)["base"])
            worked = few_shot.pick_worked(task, [piece for example in fold.seen for piece in self.pieces(example)])
            outcomes = Prompter(task, strategy, model, worked).read(units)
            found = [[Candidate(*f[:3], 0.9) for f in o.kept] if o.status == "ok" else None for o in outcomes]
        items = []
        for (example, piece), candidates in zip(pieces, found, strict=True):
            by = piece.offset - example.offset
            for item in [] if candidates is None else suspect_spans(piece, candidates):
                items.append(item._replace(text=example.text, start=(item.start or 0) + by, end=(item.end or 0) + by))
        return confirmed_by_teacher(task, items, runtime.language(settings.teacher_name))

    def label_silver(self, checkpoint: Checkpoint, pool: RevisedPool, runtime: Runtime) -> SilverLabels:
        teacher = runtime.language(runtime.settings.teacher_name)
        return silver.label_confirmed_phrases(self.task, pool.passages, pool.outcomes, teacher)

    def describe_weights(self, checkpoint: Checkpoint) -> str:
        if self._strategy_of(checkpoint) != "tagger":
            raise UserError(f"This version of `{self.task.name}` answers by prompts, so it has no weights of its own.")
        return super().describe_weights(checkpoint)

    def scrub(self, folder: Path, others: Sequence[Example], theirs: Sequence[Example]) -> None:
        few_shot.scrub_worked(folder, others)

    def _strategy(self, long_prompts: bool, trained: bool = True) -> Literal["tagger"] | Prompt:
        """Return how the task is answered. With no labels at all there is no tagger, and plain questions stand in."""
        strategy = self.task.strategy if self.task.strategy != "auto" else "reasoning" if long_prompts else "tagger"
        return "questions" if strategy == "tagger" and not trained else strategy

    def _strategy_of(self, checkpoint: Checkpoint) -> Literal["tagger"] | Prompt:
        return self._strategy(checkpoint.card.long_prompts, bool(checkpoint.weights))
