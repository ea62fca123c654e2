"""Lets Dagster's daemons rest while nothing happens in a project. Their polling would keep a core half busy."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dagster._daemon.daemon import DagsterDaemon, SchedulerDaemon

from chartsift.project import Project

_AWAKE_SECONDS = 30  # after a change: long enough for the sensors to see it settle
_LONGEST_REST, _GLANCE_SECONDS = 90, 4  # for what no file shows: a timer, or a change outside the folder
_SHARE_OF_A_CORE = 0.01  # for looking at the files


class Rest:
    """Says whether the daemons have any reason to look at a project."""

    def __init__(self, project: Project) -> None:
        self._root, self._skipped = project.root, {project.state.parent, project.reports}
        self._until, self._next_look, self._files = 0.0, 0.0, 0
        self.wake()

    @property
    def is_awake(self) -> bool:
        return time.monotonic() < self._until

    def wake(self, seconds: float = _AWAKE_SECONDS) -> None:
        self._until = max(self._until, time.monotonic() + seconds)

    def watch(self) -> None:
        """Wake if one of the user's files has changed, or after a long rest. Call this every second or so."""
        if (now := time.monotonic()) > self._until + _LONGEST_REST:
            self.wake(_GLANCE_SECONDS)
        if now >= self._next_look:
            began = time.thread_time()
            if (files := hash(frozenset(self._stats(self._root)))) != self._files:
                self._files = files
                self.wake()
            self._next_look = now + min((time.thread_time() - began) / _SHARE_OF_A_CORE, _LONGEST_REST)

    def applied_to(self, daemon: DagsterDaemon[Any]) -> DagsterDaemon[Any]:
        """Make a daemon pause between its steps while all is quiet. Schedules keep their own times."""
        loop = daemon.core_loop

        def resting_loop(workspace: Any, shutdown: threading.Event) -> Iterator[Any]:
            for result in loop(workspace, shutdown):
                yield result
                while not self.is_awake and not shutdown.wait(1):
                    yield None  # for its heartbeat

        if not isinstance(daemon, SchedulerDaemon):
            daemon.core_loop = resting_loop  # type: ignore[method-assign, assignment]
        return daemon

    def _stats(self, folder: Path) -> Iterator[tuple[str, int, int]]:
        with suppress(OSError), os.scandir(folder) as entries:  # a file may go while it is looked at
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry.path, (stat := entry.stat(follow_symlinks=False)).st_mtime_ns, stat.st_size
                elif (inside := Path(entry.path)) not in self._skipped and not entry.name.startswith("."):
                    yield from self._stats(inside)
