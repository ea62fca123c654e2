"""The two operations that all language-model work goes through."""

from collections.abc import Mapping, Sequence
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
