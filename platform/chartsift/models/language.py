"""The two operations of any language model, `choose` and `generate`, and the items that an adapter learns them from."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from chartsift.tasks.schema import AdapterRecipe

LEAST_MASS = 1e-3  # if the options have less between them, the model meant to say something else and they are noise
HARMLESS = "Is snow white? Answer yes or no."  # shows how a model behaves, with no patient's text
NO_OPTION = "the reply does not start with an option. Use an instruct model, with its thinking off"
OUTDATED = (
    "%s is not the model that this version was fitted with, so its calls fail. "
    "Restore that model, or clear any pin and use `chartsift run --full`."
)


class Question(NamedTuple):
    """A prompt to be answered with one of a few options."""

    prompt: str
    options: tuple[str, ...]  # words or letters of one token each
    owner: str = ""  # the note that it is about
    prefix: str = ""  # the prompt's opening, if many prompts share it, so that it is read only once


class Sampling(NamedTuple):
    """How a reply's tokens are drawn at random."""

    temperature: float = 1.0
    top_p: float = 1.0
    top_k: int = 0  # 0 for no limit
    seed: int = 0


class Request(NamedTuple):
    """A prompt to be answered in writing."""

    prompt: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None  # a JSON schema that the reply must follow
    owner: str = ""
    sampling: Sampling | None = None  # greedy unless given
    prefix: str = ""  # as in a Question


class LanguageModel(Protocol):
    """A model in this process or on a server. A call that fails, as when a reply is cut off, gives None."""

    def choose(self, questions: Sequence[Question]) -> list[NDArray[np.float32] | None]:
        """Return a probability for each option of each question, from one forward pass."""

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        """Return the text of each reply, or bare JSON where the request has a schema."""


class ChoiceItem(NamedTuple):
    """Questions of which at least one has this answer. The loss is on the one that the model finds likeliest."""

    questions: Sequence[Question]
    priors: Sequence[Sequence[float]]  # the log odds that serving adds, so that the adapter learns what they miss
    answer: int


class GenerationItem(NamedTuple):
    """A prompt and the reply to write. The loss is on the reply only."""

    prompt: str
    reply: str


TrainingItem = ChoiceItem | GenerationItem


class AdapterTrainingSet(NamedTuple):
    """The items and settings that decide an adapter's weights."""

    items: Sequence[TrainingItem]
    recipe: AdapterRecipe
    seed: int
    rank: int


def spellings(option: str) -> set[str]:
    """Return the forms that count as an option: a word with or without a capital, a letter only as it is."""
    return {option} if len(option) == 1 else {option, option.lower(), option.capitalize()}


def answer_of(reply: str) -> str:
    """Return what follows a model's thinking. Some chat templates write the opening tag themselves."""
    return reply.rpartition("</think>")[2].strip()


def json_in(answer: str) -> Any:
    """Parse an answer as JSON, skipping fences and words around an object or list. Return None if none is whole."""
    starts = [0, min((answer.index(mark) for mark in "{[" if mark in answer), default=0)]
    for start in starts:
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(answer, start)
            if isinstance(value, dict | list) or end == len(answer):
                return value
    return None
