"""Reports how far long work has come and how long is left: as a bar on a terminal, and otherwise in the log."""

import logging
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import Progress

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 30
_listeners: list[Callable[[str], object]] = []


@contextmanager
def progress(description: str, total: int, quiet_below: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts finished steps. Work smaller than `quiet_below` gets no bar."""
    hidden = total < quiet_below or not sys.stderr.isatty()
    done = 0
    started = last_line = monotonic()
    with Progress(console=Console(stderr=True), transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)

        def advance(steps: int) -> None:
            nonlocal done, last_line
            bar.advance(task, steps)
            done += steps
            if (now := monotonic()) - last_line < _SECONDS_BETWEEN_LINES or not 0 < done < total:
                return
            last_line, left = now, (now - started) * (total - done) / done
            line = f"{description}: {100 * done // total}% done, about {_duration(left)} left"
            if hidden:
                log.info(line)
            for listener in _listeners:
                listener(line)

        yield advance


@contextmanager
def progress_sent_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Give every line of progress to `listener` too, even while a bar is shown."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
