"""Reads the vocabulary of concepts and drugs, with a site's changes, and finds the site's own words in text."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, field_validator

from chartsift.core.errors import UserError
from chartsift.core.settings import Name, Settings, read_settings_text, validate
from chartsift.surveillance.drug_names import DrugNames
from chartsift.text.patterns import read_data_file, whole_words

VOCABULARY_FILE = "vocabulary.yaml"
NO_DOMAIN = "event"  # the label of a concept that is none of the 4Ms


class CuePatterns(Settings):
    """Whole words and regular expressions to look for, in any letter case."""

    words: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()

    @field_validator("patterns")
    @classmethod
    def _valid(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        try:
            whole_words(patterns)
        except re.error as error:
            raise ValueError(f"not a regular expression ({error.msg})") from None
        return patterns

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return whole_words([*self.patterns, *(re.escape(word.strip()) for word in self.words if word.strip())])


class Concept(CuePatterns):
    """Something that a span can be about, such as a fall, and how it counts towards alerts."""

    label: Name = NO_DOMAIN
    problem: bool = False
    wish: bool = False  # records what the resident wants
    event: bool = False  # each episode is a new problem, even for someone who often has them
    urgent: bool = False  # an event that needs attention by itself
    relatives: bool = False  # a relative who says it speaks for the resident
    level: int | None = Field(default=None, ge=0)  # of help needed to move about
    episode_hours: int = Field(default=168, ge=1, le=100_000)


class LeaveOut(Settings):
    """The note types and sentences that a site does not want counted. Letter case and punctuation may differ."""

    note_types: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()

    @cached_property
    def _sentences(self) -> re.Pattern[str]:
        return whole_words(r"[\W_]+".join(words) for sentence in self.sentences if (words := _words(sentence)))

    def has_type(self, note_type: str) -> bool:
        return _words(note_type) in map(_words, self.note_types)

    def sentences_in(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each left-out sentence of a note."""
        return [match.span() for match in self._sentences.finditer(text)] if self.sentences else []


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class Vocabulary(Settings):
    """The concepts, drugs and high-risk classes, and the words that mark automated and broadcast messages."""

    concepts: dict[Name, Concept]
    messages: dict[str, CuePatterns]
    drug_labels: tuple[Name, ...]
    drugs: dict[str, tuple[str, ...]]
    other_drugs: tuple[str, ...]
    high_risk: dict[Name, tuple[str, ...]]
    psychotropic: dict[Name, tuple[str, ...]]
    leave_out: LeaveOut = LeaveOut()

    @cached_property
    def drug_names(self) -> DrugNames:
        return DrugNames(self.drugs, self.other_drugs, self.high_risk)

    @property
    def drug_classes(self) -> dict[str, str]:
        """Map each high-risk ingredient to the first class that lists it. A site's classes come first."""
        return self.drug_names.classes

    @cached_property
    def psychotropic_classes(self) -> dict[str, str]:
        """Map each psychotropic ingredient to the first class that lists it, by name or by its high-risk class."""
        listed = [
            (self.drug_names.ingredient(drug, 0, len(drug)) or drug.lower(), name)
            for name, members in self.psychotropic.items()
            for member in members
            for drug in self.high_risk.get(member, [member])
        ]
        return dict(reversed(listed))

    @cached_property
    def labels(self) -> frozenset[str]:
        """Return the labels that have a concept."""
        return frozenset(concept.label for concept in self.concepts.values())

    @cached_property
    def _site_words(self) -> dict[str, re.Pattern[str]]:
        return {name: concept.regex for name, concept in self.concepts.items() if concept.words or concept.patterns}

    def named_concepts(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and concept of each of the site's own words in a text."""
        for name, words in self._site_words.items():
            yield from ((*match.span(), name) for match in words.finditer(text) if match[0])


def read_vocabulary(site_file: Path | None = None) -> Vocabulary:
    """Return the built-in vocabulary, with the changes in the site's file if there is one."""
    return _vocabulary(read_settings_text(site_file) if site_file and site_file.is_file() else "")


@lru_cache(maxsize=4)
def _vocabulary(text: str) -> Vocabulary:
    try:
        given = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise UserError(f"vocabulary.yaml{place}: not valid YAML. Mend it.") from None
    if not isinstance(given, dict):
        raise UserError("vocabulary.yaml: start it with `concepts:`, `drugs:`, `high_risk:` or another of its keys.")
    concepts, drugs = (read_data_file(Path(__file__).with_name(name)) for name in ("concepts.yaml", "drugs.yaml"))
    return validate(Vocabulary, _merged(concepts | drugs, given), VOCABULARY_FILE)


def _merged(built_in: Any, site: Any, key: str = "") -> Any:
    """Merge a site's vocabulary into the built-in one: words add, new entries go first, and drug classes replace."""
    if isinstance(built_in, dict) and isinstance(site, dict):
        if key in ("high_risk", "psychotropic"):
            return site | {k: v for k, v in built_in.items() if k not in site}
        added = {k: v for k, v in site.items() if k not in built_in}
        return added | {k: _merged(v, site.get(k), k) for k, v in built_in.items()}
    if isinstance(built_in, list) and isinstance(site, list):
        return [*site, *built_in]
    return built_in if site is None else site
