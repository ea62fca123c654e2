"""What the kinds that mark entities with a tagger, `spans` and `phrases`, have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.findings import Candidate, Finding, Outcome, Unit, as_tagged
from chartsift.kinds.base import Kind
from chartsift.learn.checkpoints import Checkpoint
from chartsift.learn.trainable import Phase, TaskT
from chartsift.metrics.mistakes import LabelPair, pair_spans
from chartsift.models.runtime import Runtime
from chartsift.models.settings import AUTO, PROFILES, ModelSettings
from chartsift.models.shipped import ready_made
from chartsift.models.tagger import Tagger
from chartsift.tasks.load import as_shipped, starter_examples
from chartsift.tasks.task import Task

# Starter data is plentiful and must train in minutes. Gold alone is scarce, and twice the layers make more of it.
QUICK_ENCODER, _DEEPER_ENCODER = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
_CLINICAL_ENCODER = "emilyalsentzer/Bio_ClinicalBERT"
# e5's top layers serve sentence search and tag no better, and its lowest need not change for a task.
_LEARNING_LAYERS = {_DEEPER_ENCODER: range(3, 9)}


class EntityKind(Kind[TaskT]):
    """A kind whose findings are labelled stretches of text."""

    @abstractmethod
    def tag(self, tagger: Tagger, units: Sequence[Unit]) -> list[list[Candidate]]:
        """Return the tagger's candidates for each unit."""

    def encoder(self, settings: ModelSettings) -> str:
        """Return the name of the pretrained encoder that the tagger starts from."""
        if settings.tagger != AUTO:
            return settings.tagger
        # Whoever changes the starter's recipe wants a starter that was trained with it.
        if (ready := ready_made(self.task.name)) and self._learns_as(as_shipped(self.task)):
            return ready
        if settings.device == "cuda":
            return _CLINICAL_ENCODER
        return QUICK_ENCODER if starter_examples(self.task.name) else _DEEPER_ENCODER

    def _learns_as(self, shipped: Task | None) -> bool:
        """Tell whether the task asks of its tagger what the built-in one of its name does."""
        return shipped is not None and self.task.training.first == shipped.training.first

    def needs_second_opinion(self, settings: ModelSettings) -> bool:
        """Tell whether a language model is asked about doubts. The default one adds nothing to a ready-made tagger."""
        is_default = not settings.reviser and settings.language == PROFILES["cpu"]["language"]
        return not (is_default and self.encoder(settings) == ready_made(self.task.name))

    def tunes_on_validation(self, settings: ModelSettings) -> bool:
        training = self.task.training
        return any(recipe.keep != "last" for recipe in (training.first, training.further, training.silver))

    def train_tagger(
        self,
        start: Path,
        phase: Phase,
        swaps: Mapping[str, Sequence[str]],
        tuning: Sequence[Example],
        folder: Path,
        runtime: Runtime,
    ) -> None:
        """Train a tagger on a phase whose examples are passages. `swaps` may stand in for each label's spans."""
        from chartsift.models.tagger_training import TaggerTrainingSet, train_tagger

        def recall(tagger: Tagger) -> float:
            outcomes = as_tagged(self.tag(tagger, [Unit(example.text) for example in tuning]))
            credit, _, gold = self.tally(tuning, outcomes)[self.headline].sum(0)
            return float(credit / gold) if gold else 0.0

        training, layers = self.task.training, _LEARNING_LAYERS.get(self.encoder(runtime.settings))
        training_set = TaggerTrainingSet(phase.examples, swaps, getattr(training, phase.recipe), training.seed, layers)
        train_tagger(start, sorted(self.task.labels), training_set, folder, runtime.settings.device, recall)

    def doubt(self, candidates: Sequence[Candidate]) -> float:
        return sum(1 - abs(2 * candidate.score - 1) for candidate in candidates if candidate.score is not None)

    def pair_labels(self, examples: Sequence[Example], outcomes: Sequence[Outcome]) -> list[LabelPair]:
        return [pair for both in zip(examples, outcomes, strict=True) for pair in pair_spans(*both)]

    def api_record(self, text: str, outcome: Outcome) -> dict[str, Any]:
        return {"spans": [_span_record(finding, text) for finding in outcome.kept]}

    def describe_weights(self, checkpoint: Checkpoint) -> str:
        if not checkpoint.weights:
            name = self.task.name
            raise UserError(f"`{name}` has no trained weights yet. Add gold to gold/{name}/, then `chartsift run`.")
        return "These are the weights alone; the F1 is with revision."


def known_stretches(doubts: Iterable[tuple[int, int]], length: int) -> tuple[tuple[int, int], ...] | None:
    """Return the stretches of a text that lie outside every doubt, as `Example.known`. With no doubts, that is None."""
    known, position, doubts = [], 0, sorted(doubts)
    for start, end in [*doubts, (length, length)]:
        if start > position:
            known.append((position, start))
        position = max(position, end)
    return (tuple(known) or ((0, 0),)) if doubts else None


def _span_record(finding: Finding, text: str) -> dict[str, Any]:
    start, end, label, score = finding[:4]
    proposed = {
        "start": finding.proposed_start,
        "end": finding.proposed_end,
        "label": finding.proposed_label,
        "score": finding.proposed_score and round(finding.proposed_score, 4),
    }
    span = {"start": start, "end": end, "label": label, "text": text[start:end], "score": score and round(score, 4)}
    return span | {"revision": finding.action, "proposed": proposed if finding.proposed_label else None}
