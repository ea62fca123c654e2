"""The parts of a task file that several kinds share: labels and training recipes."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from chartsift.core.settings import Name, Probability, Settings, Words
from chartsift.text.sections import BODY, SECTION_NAMES


class Label(Settings):
    """A label's definition, and the words that point to it."""

    definition: Words
    cues: tuple[Words, ...] = ()  # whole words and phrases, in any letter case
    patterns: tuple[Words, ...] = ()  # regular expressions, for what cues cannot say

    @property
    def has_cues(self) -> bool:
        return bool(self.cues or self.patterns)


class SectionFilter(Settings):
    """The `sections` key of the kinds that can leave parts of a note unread."""

    sections: tuple[Words, ...] = ()

    def reads(self, section: str) -> bool:
        """Tell whether the task reads a section. Text under no known header is always read."""
        return not self.sections or section == BODY or section in self.sections

    @model_validator(mode="after")
    def _check_sections(self) -> Self:
        if unknown := [name for name in self.sections if name not in SECTION_NAMES]:
            raise ValueError(f"`sections` names `{unknown[0]}`. Use one of {', '.join(SECTION_NAMES)}")
        return self


class Recipe(Settings):
    """The settings for one phase of tagger training."""

    rate: float = Field(default=2e-4, gt=0)
    epochs: int = Field(default=8, ge=1)
    min_steps: int = Field(default=300, ge=0)  # little data gets more epochs, up to `max_epochs`
    max_epochs: int = Field(default=30, ge=1)
    batch_tokens: int = Field(default=512, ge=16)
    batch_texts: int | None = Field(default=None, ge=1)
    keep: Literal["last", "best_recall"] = "last"
    swap: Probability = 0.2  # how often a span is swapped for another of its label
    word_dropout: Probability = 0.15
    dropout: Probability = 0.1
    outside_weight: float = Field(default=1, gt=0)  # in the loss, of a word outside every span; lower finds more
    new_head_factor: float = Field(default=10, gt=0)  # an untrained output layer learns at this multiple of `rate`


class Training(Settings):
    """The `training` key of a task that trains a tagger."""

    seed: int = 0
    # From a pretrained encoder. Most words lie outside spans, so an unweighted tagger leaves out what it is unsure of.
    first: Recipe = Recipe(rate=3e-4, epochs=4, word_dropout=0.05, dropout=0, outside_weight=0.25)
    # From starter or silver weights. A gentler recipe leaves a confident tagger unmoved by a few corrections.
    further: Recipe = Recipe(epochs=4, min_steps=100, max_epochs=8, swap=0, word_dropout=0.03, dropout=0)
    silver: Recipe = Recipe(epochs=5, min_steps=0, dropout=0)
    review: Recipe = Recipe(epochs=3, word_dropout=0.05, dropout=0)  # the queue's folds, in place of `first`
    replay: int = Field(default=300, ge=0)  # earlier examples mixed in, so that they are not forgotten
    adapter: ClassVar[None] = None  # not a setting: a tagger is never shared between tasks


class AdapterRecipe(Settings):
    """The settings for one phase of adapter training."""

    rate: float = Field(default=1e-3, gt=0)
    epochs: int = Field(default=2, ge=0)  # with none, gold gives worked examples only
    batch: int = Field(default=8, ge=1)
    keep: Literal["last"] = "last"


class AdapterTraining(Settings):
    """The `training` key of a task that trains an adapter on a language model."""

    seed: int = 0
    rank: int = Field(default=8, ge=1)
    first: AdapterRecipe = AdapterRecipe()
    further: AdapterRecipe = AdapterRecipe()
    silver: AdapterRecipe = AdapterRecipe()  # gold and silver together
    review: AdapterRecipe = AdapterRecipe(epochs=1)  # the queue's folds, in place of `first`
    replay: int = Field(default=300, ge=0)
    adapter: Name | None = None  # tasks that give the same name train one adapter together
