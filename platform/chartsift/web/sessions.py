"""Keeps the sessions of signed-in browsers, and ends those that have been idle for too long."""

import time
from collections.abc import Callable

from chartsift.web.tokens import new_token


class Sessions:
    """For each browser's cookie, the hash of the token that it signed in with and when it was last used."""

    def __init__(self, idle_minutes: float, clock: Callable[[], float] = time.time) -> None:
        self._open: dict[str, tuple[str, float]] = {}
        # The wall clock, since the monotonic one stands still while a laptop sleeps.
        self._idle_seconds, self._clock = 60 * idle_minutes, clock

    def start(self, hashed: str) -> str:
        """Open a session, and return its cookie."""
        self._open = {cookie: session for cookie, session in self._open.items() if self.token_of(cookie)}
        self._open[cookie := new_token()] = hashed, self._clock()
        return cookie

    def token_of(self, cookie: str) -> str:
        """Return the hash of a session's token, or nothing if the session has ended."""
        hashed, used = self._open.get(cookie, ("", 0))
        return hashed if self._clock() - used < self._idle_seconds else ""

    def use(self, cookie: str) -> None:
        if hashed := self.token_of(cookie):
            self._open[cookie] = hashed, self._clock()

    def end(self, cookie: str) -> None:
        self._open.pop(cookie, None)
