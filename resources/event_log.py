"""Keeps Dagster's event log from waiting on the disk for every event."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import event
from sqlalchemy.pool import Pool


@contextmanager
def fewer_syncs() -> Iterator[None]:
    """Dagster opens, syncs and closes a SQLite file for each event, which takes most of a short run's time.

    While another connection stays open, the write-ahead log is synced only when it is folded in. A power cut can then
    lose the last events, but cannot corrupt the file.
    """
    held: dict[str, sqlite3.Connection] = {}

    def hold(connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection) and connection.execute("pragma journal_mode").fetchone() == (
            "wal",
        ):
            connection.execute("pragma synchronous = normal")
            if (path := connection.execute("pragma database_list").fetchone()[2]) not in held:
                held[path] = sqlite3.connect(path, check_same_thread=False)
                held[path].execute("pragma schema_version").fetchall()

    event.listen(Pool, "connect", hold)
    try:
        yield
    finally:
        event.remove(Pool, "connect", hold)
        for connection in held.values():
            connection.close()
