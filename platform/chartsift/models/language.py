"""The two operations that all language-model work goes through."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Question(NamedTuple):
    prompt: str
    options: tuple[str, ...]  # words or letters of one token each
    owner: str = ""  # the note that it is about


class Sampling(NamedTuple):
    temperature: float = 1.0
    top_p: float = 1.0
    top_k: int = 0  # 0 for no limit
    seed: int = 0


class Request(NamedTuple):
    prompt: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None  # a JSON schema that the reply must follow
    owner: str = ""
    sampling: Sampling | None = None  # greedy unless given


class LanguageModel(Protocol):
    """None stands for a call that failed: a prompt past the context, or a reply cut off. It is never cached."""

    def choose(self, questions: Sequence[Question]) -> list[NDArray[np.float32] | None]:
        """A probability for each option, from one forward pass."""
        ...

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        """Text, or bare JSON where a request has a schema."""
        ...


def answer_of(reply: str) -> str:
    """What follows a model's thinking. Some chat templates write the opening tag themselves."""
    return reply.rpartition("</think>")[2].strip()


def json_in(answer: str) -> Any:
    """The JSON that an answer is, or the object or list among its fences and words. None if there is none whole."""
    starts = [0, min((answer.index(mark) for mark in "{[" if mark in answer), default=0)]
    for start in starts:
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(answer, start)
            if isinstance(value, dict | list) or end == len(answer):
                return value
    return None
