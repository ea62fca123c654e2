"""What an OpenAI-style server sends back, and how an answer is read from it."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, AliasPath, BaseModel, Field

from chartsift.models.connection import Failure
from chartsift.models.language import LEAST_MASS, NO_OPTION, answer_of, json_in, spellings

_MOST_UNSEEN = 0.25  # an option that is not listed may be this likely, beside those that are
_SPACE_MARKS = " ▁Ġ"  # a leading space, as text or as a vocabulary spells it


def _at(*paths: str, default: object = None) -> Any:
    """Declare a field that is read from the first of these dotted paths that a reply has."""
    steps = [[int(step) if step.isdigit() else step for step in path.split(".")] for path in paths]
    return Field(default, validation_alias=AliasChoices(*(AliasPath(str(first), *rest) for first, *rest in steps)))


class ListedModel(BaseModel):
    """One model in a server's `/v1/models`."""

    id: str
    owned_by: str | None = None
    created: float | None = None
    root: str | None = None  # vLLM's
    parameters: int | None = _at("meta.n_params")  # this and the next two are llama.cpp's
    size: int | None = _at("meta.size")
    status: object = None  # only in router mode
    context: int | None = _at("max_model_len", "meta.n_ctx")
    digest: str | None = None  # filled in from Ollama's `/api/tags`

    @property
    def is_ollamas(self) -> bool:
        """Tell whether Ollama lists it: the name has a tag, and the owner is the name's namespace."""
        return ":" in self.id and self.owned_by == ["library", *self.id.split("/")][-2]

    @property
    def identities(self) -> list[Sequence[object]]:
        """Return what tells these weights from others, then what cards of earlier releases may know them by."""
        sizes = None if self.size is None and self.parameters is None else [self.parameters, self.size]
        listed = [self.id, self.root, sizes, self.created if self.owned_by == "library" else None]
        if self.digest:  # `created` changes with every pull, even of the same weights
            return [[self.id, self.digest], listed]
        return [listed, [self.id, self.root, None, None]] if self.status else [listed]


class ModelList(BaseModel):
    """The reply to `/v1/models`."""

    data: list[ListedModel] | None  # Ollama's is null before the first pull


class TopToken(BaseModel):
    """One of the likeliest first tokens of a reply."""

    token: str
    logprob: float | None  # llama.cpp writes minus infinity as null


class Completion(BaseModel):
    """The parts that we read of the reply to `/v1/chat/completions`, or to Ollama's `/api/chat`."""

    message: dict[str, Any] = _at("choices.0.message", "message", default=...)
    content: str | None = _at("choices.0.message.content", "message.content")
    reasoning: str | None = _at(
        "choices.0.message.reasoning_content", "choices.0.message.reasoning", "message.thinking"
    )
    finish_reason: str | None = _at("choices.0.finish_reason", "done_reason")
    top_tokens: list[TopToken] | None = _at("choices.0.logprobs.content.0.top_logprobs", "logprobs.0.top_logprobs")
    prompt_tokens: int = _at("usage.prompt_tokens", "prompt_eval_count", default=0)
    reply_tokens: int = _at("usage.completion_tokens", "eval_count", default=0)

    @property
    def shows_thinking(self) -> bool:
        """Tell whether the model spent tokens on thought, which a server either sets apart or leaves in the text."""
        thought, closed, _ = (self.content or "").strip().partition("</think>")
        in_text = (closed or thought.startswith("<think>")) and thought.removeprefix("<think>").strip()
        return bool(in_text or (self.reasoning or "").strip())


def option_probabilities(options: Sequence[str], completion: Completion) -> NDArray[np.float32]:
    """Return each option's share of the first token's probability, summed over the option's spellings."""
    if not (listed := completion.top_tokens):
        raise Failure("it gives no log-probabilities. Use vLLM, llama.cpp or a current Ollama")
    top = [(t.token.lstrip(_SPACE_MARKS), math.exp(min(t.logprob, 0))) for t in listed if t.logprob is not None]
    masses = np.array([sum(p for token, p in top if token in forms) for forms in map(spellings, options)])
    if not masses.sum() >= LEAST_MASS:
        raise Failure(NO_OPTION)
    # An option that is not listed is less likely than the last token that is, and than all the rest together.
    bound = min(*(p for _, p in top), 1 - sum(p for _, p in top))
    if not masses.all() and bound > _MOST_UNSEEN * masses.sum():
        raise Failure("too few of the options are among its top tokens. Raise `top_logprobs`, or use a larger model")
    masses[masses == 0] = max(bound / 2, 1e-9)
    return np.asarray(masses / masses.sum(), np.float32)


def written_text(schema: Mapping[str, Any] | None, completion: Completion) -> str:
    """Return the reply's text or JSON. The schema is checked here too, since a server may ignore it."""
    from jsonschema import Draft202012Validator

    if completion.finish_reason != "stop":
        raise Failure("the reply was cut off")
    answer = answer_of(completion.content or "")
    if not answer or answer.startswith("<think>"):
        raise Failure("the reply holds no answer")
    if not schema:
        return answer
    value = json_in(answer)
    if value is None or not Draft202012Validator(dict(schema)).is_valid(value):
        raise Failure("the reply does not follow the JSON schema. Check that the server supports `response_format`")
    return json.dumps(value)
