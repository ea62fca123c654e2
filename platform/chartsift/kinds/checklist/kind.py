"""The `checklist` kind: cues and embeddings find sentences, and the reader or a language model chooses an option."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from chartsift.core.example import Example, Span, labels_hash
from chartsift.core.findings import Candidate, Finding, Outcome, Unit
from chartsift.core.review_item import ReviewItem
from chartsift.kinds.base import Kind, RevisedPool, SilverLabels, describe_adapter
from chartsift.kinds.checklist import few_shot, note_filter, scoring, search, teacher
from chartsift.kinds.checklist.answerer import Answerer, answerer_for, as_served, checkpoint_answerer
from chartsift.kinds.checklist.prompts import PROMPTS
from chartsift.kinds.checklist.roll_up import note_answers, note_findings
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.checklist.screen import screen_revision
from chartsift.kinds.checklist.tuning import train_adapter, with_shots
from chartsift.learn.checkpoints import Checkpoint
from chartsift.learn.trainable import Fitting, Fold, Phase
from chartsift.metrics.mistakes import LabelPair
from chartsift.metrics.tally import Measure, Tally
from chartsift.models.hub import resolve
from chartsift.models.runtime import Runtime
from chartsift.models.server_settings import is_served
from chartsift.models.settings import ModelSettings
from chartsift.tasks.schema import AdapterRecipe

_NOT_IN_PROMPTS = {"description", "note_types", "window", "roll_up", "scores", "silver", "training", "reader"}
_CUED_DOUBT = 0.25


class ChecklistKind(Kind[ChecklistTask]):
    """Answers each item of a checklist for a text, with the sentence that the answer rests on."""

    baseline = "keywords"
    mixes_silver = True
    silver_uses_revised_pool = False  # its teacher reads by itself, and only as many texts as it needs
    drafts_rules = True
    shares_adapters = True
    text_files = (few_shot.SHOTS_FILE,)
    demo_query = "select note_id, item, answer, evidence from note_answers where evidence is not null"

    @property
    def headline(self) -> Measure:
        return scoring.headline(self.task)

    def models(self, settings: ModelSettings, trained: bool) -> dict[str, str]:
        mention = {"mention": name} if (name := self.task.strategy.mention_model) else {}
        return {"base": settings.language, "retriever": settings.retriever, **mention}

    def trains(self, phase: Phase, settings: ModelSettings) -> bool:
        return self._recipe(phase).epochs > 0 and super().trains(phase, settings)

    def training_key(self, phase: Phase, settings: ModelSettings) -> object:
        """Return the same key for every task that shares the adapter."""
        sets = self._training_sets(phase)
        training = sets[0][0].training
        tasks = [(task.model_dump(exclude=_NOT_IN_PROMPTS), labels_hash(examples)) for task, examples in sets]
        recipe = [self._recipe(phase).model_dump(), training.seed, training.rank]
        return [tasks, PROMPTS, recipe, settings.four_bit, resolve(settings.retriever).revision]

    def fitting_key(self) -> object:
        if self.task.uses_reader:
            return screen_revision(self.task.name)
        return self.task.strategy.examples != "none" and PROMPTS  # the model's answers pick the worked examples

    def train(self, start: Path, phase: Phase, tuning: Sequence[Example], folder: Path, runtime: Runtime) -> None:
        train_adapter(self._training_sets(phase), self._recipe(phase), start, folder, runtime)

    def fit(self, checkpoint: Checkpoint, fitting: Fitting, runtime: Runtime) -> None:
        few_shot.save_shots(with_shots(answerer_for(self.task, runtime), fitting.exemplars).shots, checkpoint.folder)

    def skipped_notes(self, notes: pl.LazyFrame, index_dates: pl.DataFrame) -> dict[str, str]:
        return note_filter.skipped_notes(self.task, notes, index_dates)

    def propose(self, checkpoint: Checkpoint, units: Sequence[Unit], runtime: Runtime) -> list[list[Candidate]]:
        retriever = runtime.retriever(**checkpoint.card.models["retriever"].model_dump())
        return search.find_evidence(as_served(self.task, checkpoint.weights), units, retriever)

    def revise(
        self, checkpoint: Checkpoint, units: Sequence[Unit], candidates: Sequence[list[Candidate]], runtime: Runtime
    ) -> list[Outcome]:
        return checkpoint_answerer(checkpoint, runtime).read(units, candidates)

    def unrevised(self, checkpoint: Checkpoint, candidates: Sequence[list[Candidate]]) -> list[Outcome]:
        """Answer as a keyword search would: any cue gives its item's last option."""

        def finding(item: str, row: list[Candidate]) -> Finding:
            cued = next((c for c in row if c.label == item and c.tagged), None)
            start, end = (cued.start, cued.end) if cued else (0, 0)
            return Finding(start, end, item, None, answer=self.task.options_of(item)[-1 if cued else 0])

        return [Outcome([finding(item, row) for item in self.task.items]) for row in candidates]

    def api_record(self, text: str, outcome: Outcome) -> dict[str, Any]:
        found = note_findings(self.task, outcome.findings)
        return {
            # A note that was not read has no answers, since the first option would say that nothing was found.
            "answers": note_answers(self.task, outcome.findings) if outcome.status == "ok" else {},
            "probabilities": {item: finding.score and round(finding.score, 4) for item, finding in found.items()},
            "evidence": [
                {"start": f.start, "end": f.end, "label": item, "text": text[f.start : f.end]}
                for item, f in found.items()
                if f.evidence
            ],
        }

    def as_labels(self, findings: Sequence[Finding]) -> tuple[tuple[Span, ...], dict[str, str]]:
        # The findings may come from a checkpoint that had other options than today's task file.
        options = self.task.item_options
        chosen = note_findings(self.task, [f for f in findings if f.answer in options.get(f.label, ())])
        spans, _ = super().as_labels(list(chosen.values()))
        return spans, {item: finding.answer for item, finding in chosen.items() if finding.answer}

    def tally(self, examples: Sequence[Example], outcomes: Sequence[Outcome], runtime: Runtime | None = None) -> Tally:
        return scoring.tally_answers(self.task, examples, outcomes)

    def pair_labels(self, examples: Sequence[Example], outcomes: Sequence[Outcome]) -> list[LabelPair]:
        return list(scoring.pair_answers(self.task, examples, outcomes))

    def doubt(self, candidates: Sequence[Candidate]) -> float:
        """Count most the items that were found by meaning alone, as no rule speaks for or against them."""
        cued = {candidate.label for candidate in candidates if candidate.tagged}
        return len({candidate.label for candidate in candidates} - cued) + _CUED_DOUBT * len(cued)

    def suspects(self, fold: Fold, runtime: Runtime) -> list[ReviewItem]:
        tuned = with_shots(answerer_for(self.task, runtime, adapter=fold.weights), fold.seen)
        answerers = [tuned, self._teacher(runtime)]
        return list(teacher.suspect_answers(answerers, fold.unseen))

    def label_silver(self, checkpoint: Checkpoint, pool: RevisedPool, runtime: Runtime) -> SilverLabels:
        if is_served(checkpoint.card.models["base"].name):
            return SilverLabels([], [], {"passages": len(pool.passages), "served_model_is_not_trained": 1})
        gold = sum(data.examples for data in checkpoint.card.data if data.name == "gold")
        return teacher.label_with_teacher(self._teacher(runtime), pool.passages, gold)

    def describe_weights(self, checkpoint: Checkpoint) -> str:
        return describe_adapter(checkpoint)

    def scrub(self, folder: Path, others: Sequence[Example], theirs: Sequence[Example]) -> None:
        if shots := few_shot.load_shots(folder):
            ids = {example.note_id for example in others}
            few_shot.save_shots([shot for shot in shots if shot.case.owner in ids], folder)

    def _teacher(self, runtime: Runtime) -> Answerer:
        return answerer_for(self.task.without_reader(), runtime, runtime.settings.teacher)

    def _training_sets(self, phase: Phase) -> list[tuple[ChecklistTask, Sequence[Example]]]:
        """Return each task that the adapter learns, with its examples, in the order of their names."""
        others = [(other, examples) for other, examples in phase.partners if isinstance(other, ChecklistTask)]
        return sorted([(self.task, phase.examples), *others], key=lambda pair: pair[0].name)

    def _recipe(self, phase: Phase) -> AdapterRecipe:
        """Return the recipe of the first of the tasks that share the adapter."""
        recipe: AdapterRecipe = getattr(self._training_sets(phase)[0][0].training, phase.recipe)
        return recipe
