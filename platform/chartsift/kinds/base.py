"""The interface of every kind of task. Code outside kinds/ calls this, and never asks which kind it has."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import polars as pl

from chartsift.core.errors import UserError
from chartsift.core.example import Example, Span
from chartsift.core.findings import Candidate, Finding, Outcome, Unit
from chartsift.learn.checkpoints import Checkpoint
from chartsift.learn.trainable import TaskT, Trainable
from chartsift.metrics.mistakes import LabelPair
from chartsift.metrics.tally import Measure, Tally
from chartsift.models.hub import adapter_in
from chartsift.models.runtime import Runtime
from chartsift.models.server_settings import is_served


class RevisedPool(NamedTuple):
    """Unlabelled passages, with what a gold checkpoint found in each if the kind needs that."""

    passages: Sequence[Example]
    candidates: Sequence[list[Candidate]] = ()
    outcomes: Sequence[Outcome] = ()


class SilverLabels(NamedTuple):
    """Machine-labelled examples, with a record of how the pool was narrowed down to them."""

    examples: list[Example]
    trail: list[dict[str, Any]]  # one row for each proposal, as in the warehouse's `silver_labels`
    funnel: dict[str, int]  # how many passages or proposals each step kept or dropped


class Kind(Trainable[TaskT]):
    """A task with everything that its kind does: learning, extraction, scoring, export and erasure."""

    baseline: ClassVar[str] = "tagger"  # what scores call the first stage's results
    has_reviser: ClassVar[bool] = False  # whether scores also say what revision did to the candidates
    silver_uses_revised_pool: ClassVar[bool] = True  # if not, `label_silver` needs no candidates and no outcomes
    drafts_rules: ClassVar[bool] = False  # whether checklist/error_themes.py can draft rules for its prompts
    shares_adapters: ClassVar[bool] = False  # whether several tasks can train the same weights
    text_files: ClassVar[tuple[str, ...]] = ()  # the files of a checkpoint that `scrub` takes note text out of
    demo_query: ClassVar[str] = "select note_id, label, text from entities"

    def skipped_notes(self, notes: pl.LazyFrame, index_dates: pl.DataFrame) -> dict[str, str]:
        """Return why the task leaves each of some notes unread, by note id."""
        return {}

    @abstractmethod
    def propose(self, checkpoint: Checkpoint, units: Sequence[Unit], runtime: Runtime) -> list[list[Candidate]]:
        """Run the first, cheap stage, and return each unit's candidates."""

    @abstractmethod
    def revise(
        self, checkpoint: Checkpoint, units: Sequence[Unit], candidates: Sequence[list[Candidate]], runtime: Runtime
    ) -> list[Outcome]:
        """Run the second stage, which turns each unit's candidates into its findings."""

    @abstractmethod
    def unrevised(self, checkpoint: Checkpoint, candidates: Sequence[list[Candidate]]) -> list[Outcome]:
        """Return the findings that the first stage gives by itself."""

    @abstractmethod
    def api_record(self, text: str, outcome: Outcome) -> dict[str, Any]:
        """Return a note's findings in the shape of gold JSON Lines, for the Python API."""

    def as_labels(self, findings: Sequence[Finding]) -> tuple[tuple[Span, ...], dict[str, str]]:
        """Return a note's findings as the spans and answers of a labelled example, for a person to correct."""
        return tuple(sorted({Span(*f[:3]) for f in findings if f.stands and f.evidence})), {}

    @property
    @abstractmethod
    def headline(self) -> Measure:
        """Return the measure whose F1 picks the champion."""

    @abstractmethod
    def tally(self, examples: Sequence[Example], outcomes: Sequence[Outcome], runtime: Runtime | None = None) -> Tally:
        """Count right and wrong findings. With a runtime, also count under the measures that a model judges."""

    @abstractmethod
    def pair_labels(self, examples: Sequence[Example], outcomes: Sequence[Outcome]) -> list[LabelPair]:
        """Set each gold label beside what was predicted in its place."""

    def judge_agreement(self, file: Path, runtime: Runtime) -> list[dict[str, Any]]:
        """Measure how well each judge agrees with the people's verdicts in a file."""
        raise UserError(f"`{self.task.name}` is no phrases task, so it has no judges.")

    @abstractmethod
    def doubt(self, candidates: Sequence[Candidate]) -> float:
        """Score how unsure the model is of a text with these candidates, and so how much labelling it would teach."""

    @abstractmethod
    def label_silver(self, checkpoint: Checkpoint, pool: RevisedPool, runtime: Runtime) -> SilverLabels:
        """Label the pool by machine. Callers outside kinds/ use `chartsift.kinds.pool.label_silver`."""

    @abstractmethod
    def describe_weights(self, checkpoint: Checkpoint) -> str:
        """Say what a checkpoint's weights are, for an export's README. Raise a UserError if it has none."""

    def scrub(self, folder: Path, others: Sequence[Example], theirs: Sequence[Example]) -> None:
        """Take forgotten notes (`theirs`) out of a checkpoint's files, by keeping only what comes from `others`."""


def describe_adapter(checkpoint: Checkpoint) -> str:
    """Do the work of `describe_weights` for a kind that trains an adapter on a language model."""
    name, base = checkpoint.card.task.name, checkpoint.card.models["base"].name
    if adapter_in(checkpoint.weights):
        return f"This is a LoRA adapter for {base}; the F1 is with the task's search and prompts."
    if is_served(base):
        raise UserError(f"`{name}` is answered by {base}, and no adapter is trained for a model on a server.")
    raise UserError(f"This version of `{name}` is the untuned model. Name an adapter's with --version.")


def join_sections(sections: Iterable[tuple[int, Outcome]]) -> Outcome:
    """Join sections' outcomes, each given with its start, into their note's. If one section fails, the note does."""
    parts = list(sections)
    if failed := next((outcome for _, outcome in parts if outcome.status == "failed"), None):
        return failed
    if parts and all(outcome.status == "skipped" for _, outcome in parts):
        return parts[0][1]
    return Outcome([finding.shifted(start) for start, outcome in parts for finding in outcome.findings])


def trail_row(passage: Example, span: Span | Finding, proposers: str, outcome: str, **scores: object) -> dict[str, Any]:
    """Make one row of `SilverLabels.trail`, with offsets into the passage's note."""
    extent = {"start_char": passage.offset + span.start, "end_char": passage.offset + span.end}
    return dict(note_id=passage.note_id, label=span.label, **extent, proposers=proposers, outcome=outcome, **scores)
