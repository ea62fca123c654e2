"""What a checklist's task file may say."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from chartsift.core.settings import Name, Probability, Settings, Words
from chartsift.tasks.schema import AdapterTraining, Label, SectionFilter
from chartsift.tasks.task import Task

Context = Literal["denied", "past", "resolved", "hypothetical", "advice", "family"]
RollUpRule = Literal["highest", "latest", "majority"]


def _compiles(pattern: str) -> str:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise ValueError(f"{error.msg}. Mend the expression") from None
    return pattern


def _distinct(options: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(options)) < len(options):
        raise ValueError("give each option once")
    return options


Patterns = tuple[Annotated[Words, AfterValidator(_compiles)], ...]
# The first is the answer when the text says nothing. Where sentences differ, a later option outranks an earlier one.
Options = Annotated[tuple[Words, ...], Field(min_length=2, max_length=26), AfterValidator(_distinct)]


class ChecklistItem(Label):
    """One question of a checklist, with the words that point to its answers."""

    subject: Words | None = None  # a short name for prompts, where the definition is long
    question: Words | None = None
    options: Options | None = None
    wording: dict[Words, Words] = Field(default_factory=dict)  # how a prompt says each option
    cues: tuple[Words, ...] = ()  # whole words and phrases, in any letter case, with or without -s, -ed or -ing
    patterns: Patterns = ()  # regular expressions, for what cues cannot say
    unless: Patterns = ()  # false friends: a cue inside one of these does not count
    signs: dict[Words, Patterns] = Field(default_factory=dict)  # by option: what points to it, in a cue's clause
    false_signs: dict[Words, Patterns] = Field(default_factory=dict)  # by option: a sign inside one does not count
    weak_signs: dict[Words, Patterns] = Field(default_factory=dict)  # by option: they count where no sign is found
    weak_signs_need: tuple[Words, ...] = ()  # items, of which the note must have one for weak signs to count
    weak_signs_unless: tuple[Words, ...] = ()  # items, of which the note must have none
    needs_sign: bool = False  # whether a cue without a sign says nothing, like an organ's name
    include: tuple[Words, ...] = ()  # rules in plain words, added to the prompt
    exclude: tuple[Words, ...] = ()


class Search(Settings):
    """The `search` key: which sentences without a cue are read because of their meaning."""

    similarity: Probability = 0.5  # of a sentence without a cue to the item
    similarity_without_cues: Probability = 0.25  # for an item that has none
    nearest: int = Field(default=2, ge=0)  # such sentences for an item in a section


class Weighing(Settings):
    """The `weighing` key: log odds that are added to the language model's. With all at 0, the model decides alone."""

    words: float = Field(default=4, ge=0)  # for what cues, signs and their context say
    no_cue: float = Field(default=3, ge=0)  # against a sentence that has none of the item's cues
    by_meaning: float = Field(default=1, ge=0)  # the same, for an item that has only its name to go by


class Screening(Settings):
    """The `reader` key: whether the small reader weighs sentences, and when it spares the language model."""

    enabled: bool = True
    sure: Probability = 0.7  # a sentence whose likeliest option has more than this is settled
    model_weight: float = Field(default=0.5, ge=0)  # of the language model's log odds, where the reader gave its own
    cues_only: bool = False  # whether an item that has cues does without the sentences that are found by meaning


class Strategy(Settings):
    """The `strategy` key: what the language model reads, and how it is asked."""

    read: Literal["sentences", "section"] = "sentences"
    form: Literal["binary", "mapped"] = "binary"  # ask about each item, or have the model list those that apply
    steps: Literal["one", "chained", "two_models"] = "one"  # the last two ask "mentioned?" before the status
    mention_model: str | None = None  # the first of two models; the untuned language model unless set
    examples: Literal["none", "random", "nearest", "errors"] = "none"
    shots: int = Field(default=5, ge=1)
    # Both suit the 512 tokens of the smallest models.
    window_characters: int = Field(default=900, ge=1)  # a longer section is read in parts
    prompt_characters: int = Field(default=1600, ge=1)  # worked examples that would pass this are left out
    rules: bool = True  # whether prompts carry `include` and `exclude`

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.form == "mapped" and (self.read, self.steps, self.examples) != ("section", "one", "none"):
            raise ValueError("`form: mapped` needs `read: section`, and takes neither `steps` nor `examples`")
        return self


class RollUp(Settings):
    """The `roll_up` key: how sections' answers make a note's, and notes' answers a patient's."""

    note: RollUpRule = "highest"
    patient: RollUpRule = "highest"


class DayWindow(Settings):
    """The `window` key: the days around a patient's index date to read, both ends included. Negative is before."""

    first_day: int | None = None
    last_day: int | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.first_day is not None and self.last_day is not None and self.first_day > self.last_day:
            raise ValueError("`first_day` is after `last_day`. Days before the index date are negative")
        return self


class Scheme(Settings):
    """One way to score answers."""

    items: tuple[Words, ...] = ("*",)
    positive: tuple[Words, ...] = ()  # every option but the first, unless set
    among: tuple[Words, ...] = ()  # if set, only where the gold is one of these
    exact: bool = True  # whether one positive option in place of another is wrong

    def covers(self, item: str) -> bool:
        return any(fnmatchcase(item, pattern) for pattern in self.items)


class ChecklistSilver(Settings):
    """The `silver` key: how sure the teacher must be, and how many texts it labels."""

    confidence: Probability = 0.8
    ratio: float = Field(default=1, ge=0)  # machine-labelled texts for each gold one


class ChecklistTask(SectionFilter, Task):
    """A task that answers each of a list of items with one of its options."""

    output = "answers"

    kind: Literal["checklist"] = "checklist"
    options: Options = ("absent", "present")
    items: dict[Name, ChecklistItem] = Field(min_length=1)
    wording: dict[Words, Words] = Field(default_factory=dict)
    signs: dict[Words, Patterns] = Field(default_factory=dict)  # for every item, beside its own
    false_signs: dict[Words, Patterns] = Field(default_factory=dict)
    unless: Patterns = ()
    continues: Patterns = ()  # a sentence that starts with one of these is read with the one before it
    sign_reach: Literal["clause", "sentence"] = "clause"  # how far after its cue a sign may stand
    denied_sign: Words | None = None  # the option that a denied sign points to: "no trouble walking"
    ignore: tuple[Context, ...] = ("denied", "past", "resolved", "hypothetical", "family")
    include: tuple[Words, ...] = ()
    exclude: tuple[Words, ...] = ()
    note_types: tuple[Words, ...] = ()
    window: DayWindow | None = None
    roll_up: RollUp = RollUp()
    scores: dict[Name, Scheme] = Field(default={"answer": Scheme()}, min_length=1)  # the first picks the champion
    search: Search = Search()
    weighing: Weighing = Weighing()
    reader: Screening = Screening()
    strategy: Strategy = Strategy()
    training: AdapterTraining = AdapterTraining()
    silver: ChecklistSilver = ChecklistSilver()

    @property
    def labels(self) -> dict[str, ChecklistItem]:
        """Return the items, since a span of evidence is labelled with its item."""
        return self.items

    @property
    def item_options(self) -> dict[str, tuple[str, ...]]:
        return {item: self.options_of(item) for item in self.items}

    @property
    def reads_index_dates(self) -> bool:
        return self.window is not None

    @property
    def uses_reader(self) -> bool:
        """Tell whether the small reader takes part. The published strategies are the language model's alone."""
        is_plain = (self.strategy.read, self.strategy.steps, self.strategy.examples) == ("sentences", "one", "none")
        return self.reader.enabled and is_plain and self.weighing.words > 0

    def without_reader(self) -> Self:
        """Return the task as a tuned or a teaching model answers it, which is by reading every candidate itself."""
        return self.model_copy(update={"reader": Screening(enabled=False)})

    def options_of(self, item: str) -> tuple[str, ...]:
        return self.items[item].options or self.options

    @model_validator(mode="after")
    def _check(self) -> Self:
        every = sorted({option for item in self.items for option in self.options_of(item)})
        named: list[tuple[str, Iterable[str], list[str]]] = [
            ("wording", self.wording, every),
            ("signs", self.signs, every),
            ("false_signs", self.false_signs, every),
            ("denied_sign", [self.denied_sign] if self.denied_sign else [], every),
            *((f"scores.{name}", [*s.positive, *s.among], every) for name, s in self.scores.items()),
        ]
        for name, item in self.items.items():
            given = [*item.signs, *item.false_signs, *item.weak_signs, *item.wording]
            named.append((f"items.{name}", given, list(self.options_of(name))))
            for pattern in (*item.weak_signs_need, *item.weak_signs_unless):
                if not any(fnmatchcase(other, pattern) for other in self.items):
                    raise ValueError(f"`items.{name}` names `{pattern}`, which matches no item")
        for key, names, known in named:
            if unknown := [name for name in names if name not in known]:
                raise ValueError(f"`{key}` names `{unknown[0]}`. Use one of {', '.join(known)}")
        for name, scheme in self.scores.items():
            if not any(map(scheme.covers, self.items)):
                raise ValueError(f"`scores.{name}.items` matches no item")
        return self
