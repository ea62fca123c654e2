"""The one cache: raw model calls, keyed by the rendered input and everything that shapes the output."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

# Given inputs, yields (index, output) pairs a batch at a time. An input that fails is left out.
Compute = Callable[[list[bytes]], Iterable[Iterable[tuple[int, bytes]]]]
_LOOKUP_SIZE = 900
_WRITE_BYTES = 2**20


class Calls:
    """With no path, nothing is kept: equal inputs are computed once within a call, and that is all."""

    def __init__(self, path: Path | None = None) -> None:
        self.reached: set[str] = set()  # the owners of inputs that went to a model
        self._lock = threading.Lock()
        self._db = None
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=600, check_same_thread=False)
            self._db.execute("create table if not exists calls (key blob primary key, output blob)")

    def fetch(self, model: str, inputs: Sequence[bytes], owners: Sequence[str], run: Compute) -> list[bytes | None]:
        """`model` names the weights, dtype and decoding settings. A failed call gives None and is not kept."""
        prefix = model.encode() + b"\0"
        keys = [hashlib.blake2b(prefix + rendered, digest_size=16).digest() for rendered in inputs]
        found = self._read(list(set(keys)))
        missing = {key: rendered for key, rendered in zip(keys, inputs, strict=True) if key not in found}
        if missing:
            self.reached.update(owner for key, owner in zip(keys, owners, strict=True) if owner and key in missing)
            order, unsaved, size = list(missing), {}, 0
            try:
                for batch in run(list(missing.values())):
                    for index, output in batch:
                        found[order[index]] = unsaved[order[index]] = output
                        size += len(output) + len(missing[order[index]]) * 64  # long inputs are dear to redo
                    if size > _WRITE_BYTES:
                        self._write(unsaved)
                        unsaved, size = {}, 0
            finally:
                self._write(unsaved)
        return [found.get(key) for key in keys]

    def _read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._db:
            with self._lock:
                for first in range(0, len(keys), _LOOKUP_SIZE):
                    part = keys[first : first + _LOOKUP_SIZE]
                    marks = ",".join("?" * len(part))
                    found.update(self._db.execute(f"select key, output from calls where key in ({marks})", part))
        return found

    def _write(self, outputs: dict[bytes, bytes]) -> None:
        if self._db and outputs:
            with self._lock, self._db:
                self._db.executemany("insert or replace into calls values (?, ?)", outputs.items())
