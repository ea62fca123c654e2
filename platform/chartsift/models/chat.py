"""Sends prompts to one model on a server, in that server's dialect, and makes sure that each was read whole."""

import re
import threading
from typing import Any

from chartsift.models.connection import Connection
from chartsift.models.language import HARMLESS
from chartsift.models.ollama import OllamaChat, OllamaModel
from chartsift.models.replies import Completion, ListedModel
from chartsift.models.truncation import ContextProbe

Fields = dict[str, Any]  # of a request
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
# By a listing's `owned_by`: each server's words for no thinking, and for none of its own sampling defaults.
_DIALECTS: dict[str | None, Fields] = {
    "vllm": _NO_THINKING | {"repetition_penalty": 1, "top_k": -1},
    "llamacpp": _NO_THINKING | {"repeat_penalty": 1, "top_k": 0, "min_p": 0},
}
_OTHER_DIALECT = _NO_THINKING | {"reasoning_effort": "none"}
# A server reads control tokens typed in a note as real ones, so a space goes after their bracket.
_CONTROL = re.compile(r"<(?=[|｜]|/?(?:s|think|bos|eos|\w+_of_turn)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")
_THINKING_TOKENS = 4096
_BRIEF_THINKING_TOKENS = 512  # enough to think about the harmless prompt


class Chat:
    """A served model for the length of one batch, since a server may be restarted with another context or template.

    `on_ollama` is the model as Ollama's own API lists it, if that API can be reached.
    """

    def __init__(self, connection: Connection, listed: ListedModel, on_ollama: OllamaModel | None = None) -> None:
        self._connection, self._listed = connection, listed
        self._ollama = OllamaChat(connection, on_ollama) if on_ollama else None
        self._probe: ContextProbe | None = None
        if not (self._ollama and self._ollama.refuses_long_prompts):
            self._probe = ContextProbe(self._count_tokens, listed.context, connection.server.context)
        self._lock = threading.Lock()
        self._thinks: bool | None = None

    def send(self, prompt: str, fields: Fields, patient: bool = True) -> Completion:
        """Send one request, and return the reply as it comes."""
        message = {"role": "user", "content": _CONTROL.sub(r"\g<0> ", prompt.encode(errors="replace").decode())}
        body = fields | self._connection.server.extra
        body |= {"model": self._listed.id, "messages": [message], "stream": False}
        if self._ollama:
            return self._ollama.send(body, patient)
        dialect = _DIALECTS.get(self._listed.owned_by, _OTHER_DIALECT)
        return self._connection.call("chat/completions", Completion, dialect | body, patient)

    def ask(self, prompt: str, fields: Fields) -> Completion:
        """Send a prompt, and raise Failure if the server may have read only a part of it."""
        completion = self.send(prompt, fields)
        if self._probe:
            self._probe.check(prompt, fields["max_tokens"], completion)
        return completion

    def write(self, prompt: str, fields: Fields) -> Completion:
        """Ask for a written reply. If thinking used up its limit, ask again with room to think."""
        completion = self.ask(prompt, fields)
        if completion.finish_reason != "length" or not (completion.shows_thinking or self._thinks_unmarked()):
            return completion
        limit = self._within_context(fields["max_tokens"] + _THINKING_TOKENS, completion.prompt_tokens)
        return self.ask(prompt, fields | {"max_tokens": limit}) if limit > fields["max_tokens"] else completion

    def _thinks_unmarked(self) -> bool:
        """Tell whether the model thinks at all. If its template writes the opening tag, only a whole reply shows it."""
        with self._lock:
            if self._thinks is None:
                limit = self._within_context(_BRIEF_THINKING_TOKENS, self._count_tokens(HARMLESS))
                self._thinks = self.send(HARMLESS, {"max_tokens": limit, "temperature": 0}).shows_thinking
            return self._thinks

    def _within_context(self, limit: int, prompt_tokens: int) -> int:
        """Lower a reply's limit to what the context has left, since vLLM refuses a request for more."""
        return min(limit, self._listed.context - prompt_tokens) if self._listed.context else limit

    def _count_tokens(self, prompt: str) -> int:
        return self.send(prompt, {"max_tokens": 1}).prompt_tokens
