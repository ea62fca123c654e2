"""Tells whether a server read a whole prompt.

Unless it is told not to, Ollama cuts a long prompt in silence: to its context or, in later versions, to half of that.
The one trace is the count of prompt tokens, so filler of a known length is sent to learn what a cut prompt counts.
"""

import threading
from collections.abc import Callable

from chartsift.models.connection import Failure, ServerRefusal
from chartsift.models.replies import Completion

_WORD = " word"  # one token
_SLACK = 8  # tokens
_BYTES_A_TOKEN = 2  # on the safe side for clinical text


class ContextProbe:
    """Learns a server's context, as far as the prompts need, and fails the calls that did not fit it.

    `count` sends a prompt, and gives the tokens that the server says it read. `stated` is the context that the server
    lists, if any, and `assumed` is the one in the settings.
    """

    def __init__(self, count: Callable[[str], int], stated: int | None, assumed: int) -> None:
        self._count, self._limit, self._assumed = count, stated, assumed
        self._lock = threading.Lock()
        self._whole: float = 0  # no prompt of up to so many tokens is cut
        self._cut_to = 0  # what a cut prompt counts
        self._counts = True

    def check(self, prompt: str, max_tokens: int, completion: Completion) -> None:
        """Raise Failure if the prompt may have been cut. To make room for a long reply, Ollama cuts it too."""
        read, used = completion.prompt_tokens, completion.prompt_tokens + completion.reply_tokens
        if read:
            self._explore(2 * (used + _SLACK))
        if not read or not self._counts:
            if len(prompt.encode()) / _BYTES_A_TOKEN + max_tokens > (self._limit or self._assumed):
                raise Failure("the prompt may be past its context, and it counts no tokens. Set `context`")
        elif (self._limit and used > self._limit) or self._was_cut(prompt, read):
            raise Failure("the prompt is past its context. Raise that (for Ollama, OLLAMA_CONTEXT_LENGTH)")

    def _was_cut(self, prompt: str, read: int) -> bool:
        """Tell a cut prompt from a whole one that counts as much: only the whole one counts more with filler added."""
        suspect = self._cut_to and abs(read - self._cut_to) <= _SLACK
        return bool(suspect) and self._count(prompt + _WORD * 4 * _SLACK) <= self._cut_to + _SLACK

    def _explore(self, tokens: int) -> None:
        """Send filler to learn whether a prompt of so many tokens is cut."""
        with self._lock:
            if self._limit or self._whole >= tokens or not self._counts:
                return
            words = tokens * 3 // 2  # with room to spare, so that few probes are needed
            try:
                read = self._count(_WORD * words)
            except ServerRefusal:
                self._whole = float("inf")
                return
            if read >= words:
                self._whole = read
            elif read > self._count(_WORD):
                halves = self._count(_WORD * (read * 3 // 2)) > read + _SLACK
                self._cut_to, self._limit = read, (read - _SLACK) * (2 if halves else 1)
            else:
                self._counts = False
