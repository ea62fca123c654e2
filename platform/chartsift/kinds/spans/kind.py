"""The `spans` kind: a tagger proposes spans, and a reviser settles those that it is unsure of."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from chartsift.core.example import Example
from chartsift.core.files import write_text
from chartsift.core.findings import Candidate, Outcome, Unit, as_tagged
from chartsift.core.review_item import ReviewItem
from chartsift.kinds.base import RevisedPool, SilverLabels
from chartsift.kinds.candidates import tag
from chartsift.kinds.entity_kind import EntityKind
from chartsift.kinds.spans import calibration
from chartsift.kinds.spans.calibration import CalibrationSet
from chartsift.kinds.spans.exemplars import Exemplars, scrub_exemplars
from chartsift.kinds.spans.json_reviser import revise_by_json
from chartsift.kinds.spans.label_errors import confirmed_by_teacher, suspect_spans
from chartsift.kinds.spans.lexicon import Lexicon
from chartsift.kinds.spans.prompts import reviser_templates
from chartsift.kinds.spans.reviser import Advisers, Calibration, decide, revise
from chartsift.kinds.spans.schema import SpansTask
from chartsift.kinds.spans.silver import SilverLabeller
from chartsift.learn.checkpoints import Checkpoint, ModelRevision
from chartsift.learn.trainable import Fitting, Fold, Phase
from chartsift.metrics.spans import HEADLINE, tally_spans
from chartsift.metrics.tally import Tally
from chartsift.models.retriever import Embedder
from chartsift.models.runtime import Runtime
from chartsift.models.settings import PROFILES, ModelSettings
from chartsift.models.shipped import ready_made
from chartsift.models.tagger import Tagger
from chartsift.text.passages import as_passages
from chartsift.text.sentences import unwrapped

log = logging.getLogger(__name__)
_ENOUGH_SPANS = 300  # to calibrate on the site's validation data alone
_MOST_PASSAGES = 1500
_NOTHING_TO_GO_BY = Outcome([], "skipped", "the task has no labels and no cues yet")
_load_exemplars = lru_cache(maxsize=3)(Exemplars.load)


class SpansKind(EntityKind[SpansTask]):
    """Finds labelled spans with a tagger, or with the task's cues until there are labels to train one on."""

    headline = HEADLINE
    has_reviser = True
    text_files = ("exemplars.json", "exemplars.npy", "trials.json")
    demo_query = (
        "select written_at, label, e.text from entities e join notes using (note_id) "
        "where patient_id = 'R007' order by 1"
    )

    def models(self, settings: ModelSettings, trained: bool) -> dict[str, str]:
        if not trained:
            return {}
        base, mode = self.encoder(settings), self.task.reviser.mode
        asks = mode == "json" or (
            mode == "choose" and (self.task.reviser.always or self.needs_second_opinion(settings))
        )
        names = settings.reviser_names(settings.writer if mode == "json" else settings.language) if asks else ()
        revisers = {f"reviser_{n}" if n > 1 else "reviser": name for n, name in enumerate(names, 1)}
        # With no retriever, the shipped word vectors compare a ready-made tagger's spans with exemplars.
        has_retriever = base != ready_made(self.task.name) or settings.retriever != PROFILES["cpu"]["retriever"]
        return {"base": base, **({"retriever": settings.retriever} if has_retriever else {}), **revisers}

    def training_key(self, phase: Phase, settings: ModelSettings) -> object:
        training = self.task.training
        return [self.learned_wording(), getattr(training, phase.recipe).model_dump(), training.seed]

    def fitting_key(self) -> object:
        return reviser_templates(self.task.reviser.mode)

    def learned_wording(self) -> dict[str, tuple[str, ...]]:
        """Return each label's cues, which training swaps in for that label's spans."""
        return {label: spec.cues for label, spec in self.task.labels.items()}

    def tunes_on_validation(self, settings: ModelSettings) -> bool:
        return self._is_calibrated(settings) or super().tunes_on_validation(settings)

    def _is_calibrated(self, settings: ModelSettings) -> bool:
        """Tell whether labels decide how to weigh the reviser's answers, or which of several revisers to ask."""
        return self.task.reviser.mode == "choose" or "reviser_2" in self.models(settings, True)

    def pieces(self, example: Example) -> list[Example]:
        return as_passages(example)

    def tag(self, tagger: Tagger, units: Sequence[Unit]) -> list[list[Candidate]]:
        return tag(tagger, units)

    def train(self, start: Path, phase: Phase, tuning: Sequence[Example], folder: Path, runtime: Runtime) -> None:
        passages = phase._replace(examples=_passages([replace(e, text=unwrapped(e.text)) for e in phase.examples]))
        self.train_tagger(start, passages, self.learned_wording(), tuning, folder, runtime)

    def fit(self, checkpoint: Checkpoint, fitting: Fitting, runtime: Runtime) -> None:
        if not checkpoint.weights:
            return
        retriever = _retriever(checkpoint, runtime)
        exemplars = Exemplars.of(fitting.exemplars, retriever)
        exemplars.save(checkpoint.folder)

        def tagged(weights: Path, examples: Sequence[Example], bank: Exemplars) -> CalibrationSet:
            passages = [p for p in _passages(examples) if p.known is None][:_MOST_PASSAGES]
            units = [Unit(passage.text, passage.note_id) for passage in passages]
            return CalibrationSet(passages, tag(runtime.tagger(weights), units), bank)

        log.info("%s: calibrating the reviser", self.task.name)
        scarce = sum(len(example.spans) for example in fitting.tuning) < _ENOUGH_SPANS
        sets = [tagged(checkpoint.weights, [*fitting.tuning, *(fitting.spare if scarce else [])], exemplars)]
        calibrated = self._is_calibrated(runtime.settings)
        if scarce and not fitting.spare and calibrated:
            with fitting.folds() as folds:
                sets += [tagged(f.weights, f.unseen, Exemplars.of(_passages(f.seen), retriever)) for f in folds]
        calibration.save_sets(sets, checkpoint.folder)
        if calibrated:
            fit = calibration.calibrate if self.task.reviser.mode == "choose" else calibration.route_writers
            fitted = fit(sets, self._advisers(checkpoint, exemplars, runtime))
            write_text(checkpoint.folder / "calibration.json", fitted.model_dump_json(indent=1))
            if len(revisers := _revisers(checkpoint)) > 1:
                routes = ", ".join(f"{label} to {revisers[n].name}" for label, n in fitted.routes.items())
                log.info("%s: routed %s", self.task.name, routes or "no label to a language model")

    def propose(self, checkpoint: Checkpoint, units: Sequence[Unit], runtime: Runtime) -> list[list[Candidate]]:
        if checkpoint.weights:
            return tag(runtime.tagger(checkpoint.weights), units)
        lexicon = Lexicon(self.task)
        return [[Candidate(*span, score=None) for span in lexicon.find(unit.text)] for unit in units]

    def revise(
        self, checkpoint: Checkpoint, units: Sequence[Unit], candidates: Sequence[list[Candidate]], runtime: Runtime
    ) -> list[Outcome]:
        mode = self.task.reviser.mode
        if mode == "off" or not checkpoint.weights:
            return self.unrevised(checkpoint, candidates)
        if not (checkpoint.folder / "exemplars.json").exists():  # a ready-made tagger, as it ships
            return [Outcome(row) for row in decide(self.task, candidates, [], np.zeros(0))]
        advisers = self._advisers(checkpoint, _load_exemplars(checkpoint.folder), runtime)
        if mode == "json" and len(advisers.models) == 1:
            return revise_by_json(units, candidates, {}, advisers)
        fitted = Calibration.model_validate_json((checkpoint.folder / "calibration.json").read_bytes())
        if mode == "json":
            return revise_by_json(units, candidates, fitted.routes, advisers)
        return revise(units, candidates, fitted, advisers)

    def unrevised(self, checkpoint: Checkpoint, candidates: Sequence[list[Candidate]]) -> list[Outcome]:
        if checkpoint.weights or any(label.cues or label.patterns for label in self.task.labels.values()):
            return as_tagged(candidates)
        return [_NOTHING_TO_GO_BY] * len(candidates)

    def tally(self, examples: Sequence[Example], outcomes: Sequence[Outcome], runtime: Runtime | None = None) -> Tally:
        return tally_spans([e.spans for e in examples], [outcome.kept for outcome in outcomes], list(self.task.labels))

    def suspects(self, fold: Fold, runtime: Runtime) -> list[ReviewItem]:
        # Not through the runtime: a fold's weights are used once, so its calls would only fill the cache.
        tagger = Tagger(fold.weights, runtime.settings.device)
        rows = zip(fold.unseen, tag(tagger, [Unit(example.text) for example in fold.unseen]), strict=True)
        items = [item for example, candidates in rows for item in suspect_spans(example, candidates)]
        return confirmed_by_teacher(self.task, items, runtime.language(runtime.settings.teacher_name))

    def label_silver(self, checkpoint: Checkpoint, pool: RevisedPool, runtime: Runtime) -> SilverLabels:
        settings, exemplars = runtime.settings, _load_exemplars(checkpoint.folder)
        roles = settings.teacher_name, settings.adjudicator_name, settings.skeptic_name
        teacher, adjudicator, skeptic = map(runtime.language, roles)
        retriever = _retriever(checkpoint, runtime)
        labeller = SilverLabeller(self.task, retriever, teacher, adjudicator, skeptic, settings.long_prompts)
        sets = calibration.load_sets(checkpoint.folder, exemplars)
        return labeller.label(CalibrationSet(pool.passages, pool.candidates, exemplars), pool.outcomes, sets)

    def scrub(self, folder: Path, others: Sequence[Example], theirs: Sequence[Example]) -> None:
        scrub_exemplars(folder, others, theirs)
        calibration.scrub_sets(folder, {example.note_id for example in others})

    def _advisers(self, checkpoint: Checkpoint, exemplars: Exemplars, runtime: Runtime) -> Advisers:
        models = [runtime.language(model.name, revision=model.revision) for model in _revisers(checkpoint)]
        retriever = _retriever(checkpoint, runtime)
        # The published reviser always shows exemplars.
        long_prompts = checkpoint.card.long_prompts or self.task.reviser.mode == "json"
        return Advisers(self.task, exemplars, retriever, models, long_prompts)


def _passages(examples: Sequence[Example]) -> list[Example]:
    return [passage for example in examples for passage in as_passages(example)]


def _retriever(checkpoint: Checkpoint, runtime: Runtime) -> Embedder:
    model = checkpoint.card.models.get("retriever")
    return runtime.retriever(model.name, model.revision) if model else runtime.word_vectors()


def _revisers(checkpoint: Checkpoint) -> list[ModelRevision]:
    return [model for role, model in checkpoint.card.models.items() if role.startswith("reviser")]
