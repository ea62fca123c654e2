"""A language model on an OpenAI-style server: vLLM, llama.cpp or Ollama."""

import json
import logging
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from chartsift.core.errors import UserError
from chartsift.core.hashing import digest
from chartsift.core.progress import progress
from chartsift.models.call_cache import Batches, CallCache
from chartsift.models.chat import Chat, Fields
from chartsift.models.connection import Connection, Failure, ServerRefusal
from chartsift.models.language import HARMLESS, OUTDATED, Question, Request
from chartsift.models.ollama import OllamaModel, find_model
from chartsift.models.replies import ListedModel, ModelList, option_probabilities, written_text
from chartsift.models.server_settings import OLLAMA_CLOUD, Server, forbidden_host, host_of, is_allowed

log = logging.getLogger(__name__)
_INDENTED_JSON = 2  # a server lets the model indent its JSON, which takes so many times the tokens
_MAYBE_TOO_LONG = "The prompt may be past its context (for Ollama, OLLAMA_CONTEXT_LENGTH)"
Call = tuple[str, Fields, Sequence[str] | None]  # a prompt, its fields, and its options if it is a question


class ServerModel:
    """A language model that is called over HTTP, on an OpenAI-style server.

    If `revision` is given, from a checkpoint's card, every call fails when the server has other weights.
    """

    def __init__(
        self, name: str, server: Server, allowed_hosts: Collection[str], calls: CallCache, revision: str | None = None
    ) -> None:
        self._name, self._server, self._calls, self._fitted = name, server, calls, revision
        self._connection, self._allowed_hosts = Connection(name, server), allowed_hosts
        if host := forbidden_host(server.destinations, allowed_hosts):  # copied settings have not been validated
            raise self._forbidden("it", host)

    def revision(self) -> str:
        """Return the revision of the weights that the server has now."""
        revision = self._revisions(self._listed()[0])[0]
        self._calls.record_name(self._name, revision)
        return revision

    def choose(self, questions: Sequence[Question]) -> list[NDArray[np.float32] | None]:
        fields = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": self._server.top_logprobs}
        outputs = self._fetch([(q.prompt, fields, q.options) for q in questions], [q.owner for q in questions])
        return [None if output is None else np.frombuffer(output, np.float32) for output in outputs]

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        outputs = self._fetch([(r.prompt, _request_fields(r), None) for r in requests], [r.owner for r in requests])
        return [None if output is None else output.decode() for output in outputs]

    def _listed(self, load: bool = True) -> tuple[ListedModel, OllamaModel | None]:
        """Find the model in the server's list, and in Ollama's own. Each batch asks anew, before any text is sent."""
        try:
            models = self._connection.call("models", ModelList, patient=False).data or []
            # llama.cpp answers under any model name, so the name is checked here.
            listed = next((m for m in models if self._server.model in (m.id, m.id.removesuffix(":latest"))), None)
            if not listed:
                known = ", ".join(m.id for m in models) or "none"
                raise Failure(f"it has no such model. Set `model` to one of: {known}")
            if listed.is_ollamas:
                return listed, self._on_ollama(listed)
            if load and listed.status and listed.owned_by == "llamacpp" and listed.size is None:
                # A router describes only the models that it has loaded.
                Chat(self._connection, listed).send(HARMLESS, {"max_tokens": 1})
                return self._listed(load=False)
        except Failure as failure:
            raise self._connection.error(failure) from None
        return listed, None

    def _on_ollama(self, listed: ListedModel) -> OllamaModel | None:
        """Note the model's digest, and refuse it if Ollama may pass its prompts on to a host that is not allowed."""
        model = None
        with suppress(Failure):
            model = find_model(self._connection, listed.id)
        if model:
            listed.digest, remote, sender = model.digest, model.remote_host, "it is a remote model, and Ollama"
        else:
            remote, sender = OLLAMA_CLOUD, "its /api/tags does not show that the model runs there, so Ollama"
        # Even a loopback address must be named: the server there may pass the text on again, and we cannot ask it.
        if remote and not is_allowed(host_of(remote), self._allowed_hosts):
            raise self._forbidden(sender, host_of(remote))
        return model

    def _forbidden(self, sender: str, host: str) -> UserError:
        risk = f"{sender} may send patients' text to {host}, which `allowed_hosts` does not name"
        return self._connection.error(risk)

    def _revisions(self, listed: ListedModel) -> list[str]:
        """Name the weights with no address or key, so that a checkpoint still serves after its model moves."""
        return [f"{listed.id}@{digest(each, self._server.revision, self._server.extra)}" for each in listed.identities]

    def _fetch(self, calls: Sequence[Call], owners: Sequence[str]) -> list[bytes | None]:
        if not calls:
            return []
        revision = self._fitted or self.revision()
        key = f"server {self._server.url} {revision}"  # two servers may list different weights alike
        inputs = [json.dumps(call).encode() for call in calls]
        return self._calls.fetch(key, inputs, owners, partial(self._run, revision), revision, self._name)

    def _run(self, revision: str, inputs: list[bytes]) -> Batches:
        listed, on_ollama = self._listed()
        if revision not in self._revisions(listed):
            log.warning(OUTDATED, self._name)
            return
        answer = partial(self._answer, Chat(self._connection, listed, on_ollama))
        # A server reuses what it read of the last prompt, so those that open alike are sent one after another.
        order = sorted(range(len(inputs)), key=inputs.__getitem__)
        workers = ThreadPoolExecutor(self._server.concurrency)
        try:
            with progress(f"Asking {self._name}", len(inputs), quiet_below=2) as advance:
                for index, output in zip(order, workers.map(answer, (inputs[n] for n in order)), strict=True):
                    yield [(index, output)]
                    advance(1)
        finally:
            workers.shutdown(wait=False, cancel_futures=True)

    def _answer(self, chat: Chat, call: bytes) -> bytes | str:
        """Return a call's output, or the reason why it has none. Raise if no call could succeed."""
        prompt, fields, options = json.loads(call)
        try:
            if options:
                return option_probabilities(options, chat.ask(prompt, fields)).tobytes()
            schema = fields["response_format"]["json_schema"]["schema"] if "response_format" in fields else None
            return written_text(schema, chat.write(prompt, fields)).encode(errors="replace")
        except Failure as failure:
            reason = f"{failure}. {_MAYBE_TOO_LONG}" if isinstance(failure, ServerRefusal) else str(failure)
        # If the same request fails with a harmless prompt too, so would all the others.
        try:
            completion = chat.send(HARMLESS, fields | {"max_tokens": 1}, patient=False)
            if options:
                option_probabilities(("yes", "no"), completion)
        except ServerRefusal as refusal:
            needs = "log-probabilities, or fewer `top_logprobs`" if options else "JSON schemas"
            raise self._connection.error(f"{refusal}, even a short one. It needs chat, and {needs}") from None
        except Failure as failure:
            raise self._connection.error(failure) from None
        return reason


def _request_fields(request: Request) -> Fields:
    fields: Fields = {"max_tokens": request.max_tokens, "temperature": 0}
    if request.sampling:
        fields |= {name: value for name, value in request.sampling._asdict().items() if value or name != "top_k"}
    if request.schema:
        fields["max_tokens"] *= _INDENTED_JSON
        fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
    return fields
