"""Talks to Ollama through its own API.

Its OpenAI-style API does not say where a model runs, always applies a repetition penalty, and cuts a long prompt.
"""

import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from chartsift.models.connection import Connection, Failure
from chartsift.models.replies import Completion

# The earliest versions that were seen to obey `truncate` and `shift`, and to know the suffix `:local`.
_REFUSES_LONG_PROMPTS, _KNOWS_LOCAL = (0, 12, 11), (0, 18, 3)
_OPTIONS = {"max_tokens": "num_predict"} | {
    name: name for name in ("temperature", "top_p", "top_k", "seed", "stop", "frequency_penalty", "presence_penalty")
}
_PLAIN_SAMPLING = {"repeat_penalty": 1, "top_p": 1, "top_k": 0, "min_p": 0}


class OllamaModel(BaseModel):
    """One model in `/api/tags`. Ollama passes its prompts on to `remote_host`, if it has one."""

    name: str
    digest: str | None = None
    remote_host: str | None = None


class OllamaTags(BaseModel):
    """The reply to `/api/tags`."""

    models: list[OllamaModel]


class OllamaVersion(BaseModel):
    """The reply to `/api/version`."""

    version: str


def find_model(connection: Connection, name: str) -> OllamaModel | None:
    """Return what Ollama holds under a name at this moment."""
    return next((m for m in connection.call("/api/tags", OllamaTags, patient=False).models if m.name == name), None)


class OllamaChat:
    """Sends requests to one model, and to no other that may take its name while a long batch runs."""

    def __init__(self, connection: Connection, model: OllamaModel) -> None:
        self._connection, self._model = connection, model
        version = () if model.remote_host else _version(connection)  # a remote host's own version is unknown
        self.refuses_long_prompts = version >= _REFUSES_LONG_PROMPTS
        # With this suffix Ollama itself refuses to pass a prompt on, even if the model changed a moment ago.
        self._name = f"{model.name}:local" if version >= _KNOWS_LOCAL else model.name

    def send(self, body: dict[str, Any], patient: bool) -> Completion:
        """Send an OpenAI-style request to `/api/chat`."""
        if find_model(self._connection, self._model.name) != self._model:
            raise Failure("its model was replaced during the run, so no more text was sent. Run again")
        return self._connection.call("/api/chat", Completion, _in_ollamas_terms(body) | {"model": self._name}, patient)


def _version(connection: Connection) -> tuple[int, ...]:
    """Return Ollama's version, or nothing if a proxy hides it."""
    with suppress(Failure):
        version = connection.call("/api/version", OllamaVersion, patient=False).version
        return tuple(map(int, re.findall(r"\d+", version)[:3]))
    return ()


def _in_ollamas_terms(body: dict[str, Any]) -> dict[str, Any]:
    """Translate an OpenAI-style request. A field that OpenAI does not have, such as `keep_alive`, is passed on."""
    rest = dict(body)
    options = {theirs: rest.pop(ours) for ours, theirs in _OPTIONS.items() if ours in rest}
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    effort = rest.pop("reasoning_effort", "none")
    if isinstance(reasoning := rest.pop("reasoning", None), dict):
        effort = reasoning.get("effort", effort)
    request = {"think": effort != "none" and effort, "truncate": False, "shift": False}
    match rest.pop("response_format", None):
        case {"json_schema": {"schema": schema}}:
            request["format"] = schema
        case {"type": "json_object"}:
            request["format"] = "json"
    return request | rest | {"options": _PLAIN_SAMPLING | options | rest.get("options", {})}
