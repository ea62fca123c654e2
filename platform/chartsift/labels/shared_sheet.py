"""Keeps a CSV file whole while people edit it in a spreadsheet and the web pages add to it.

A spreadsheet saves what it loaded, over whatever was added since. So the pages' changes are also kept in a journal, and
the file's last heading, such as `revision_12`, says how many of them it has seen. Later ones are laid over it again. A
row that is missing from a file that has seen it was deleted on purpose, and stays deleted.
"""

import csv
import io
import json
import re
import stat
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from chartsift.core.errors import UserError
from chartsift.core.files import write_text
from chartsift.core.spreadsheets import not_formula
from chartsift.ingest.tables import read_table
from chartsift.labels.rows import SheetRow, read_rows

_REVISION_HEADING = re.compile(r"revision_(\d+)")
_SAVING_SECONDS = 5  # a file that changed this lately may be half written


class _Change(NamedTuple):
    """One line of the journal: the rows that a page added at once, or their removal."""

    revision: int
    who: str
    when: str  # with `who`, names the rows of one step
    rows: list[dict[str, str]]  # none, to take that step back
    over_unstamped: bool  # a copy with no revision in it may be open somewhere


class _Contents(NamedTuple):
    """The file's rows, with the journal's later changes applied."""

    rows: list[SheetRow]
    journal: list[_Change]
    revision: int  # the latest, of the file or the journal
    unstamped: bool  # the file exists, and has no revision in it
    behind: bool  # the file lacks some of the journal's changes

    def has(self, change: _Change) -> bool:
        return any(_in_step(row, change.who, change.when) for row in self.rows)


class SharedSheet:
    """A CSV file and its journal. Its first column marks the header row; `who` and `when` are among the rest."""

    def __init__(self, path: Path, name: str, columns: Sequence[str]) -> None:
        self._path, self._name, self._columns = path, name, columns
        self.journal = path.with_name(f".{path.name}.journal")

    def lock(self) -> FileLock:
        """Return the lock that writers hold. Its holder may take it again."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self._path.absolute().with_name(f".{self._path.name}.lock"), is_singleton=True)

    def rows(self) -> list[SheetRow]:
        return self._read().rows

    def append(self, rows: Iterable[Mapping[str, object]]) -> None:
        """Add rows without the journal, as suits those that another file holds too. People's own columns stay."""
        with self.lock():
            now = self._read()
            self._write([*(row.cells for row in now.rows), *rows], now.revision)

    def add_step(self, who: str, rows: Sequence[Mapping[str, str]]) -> str:
        """Add the rows that one person made at once, as a step that they can take back, and return its `when`.

        A step that repeats the file's last is a request that was sent twice, and is not added again.
        """
        with self.lock():
            now, moment = self._read(), datetime.now(UTC)
            last = now.journal[-1] if now.journal else None
            if last and last.rows == [{**row, "who": who, "when": last.when} for row in rows] and now.has(last):
                return last.when
            if now.journal:  # a clock that stands still or goes back must not join or swap two steps
                latest = datetime.fromisoformat(max(change.when for change in now.journal))
                moment = max(moment, latest + timedelta(milliseconds=1))
            when = moment.isoformat(timespec="milliseconds")
            self._record(now, who, when, [{**row, "who": who, "when": when} for row in rows])
            return when

    def last_step(self, who: str) -> list[SheetRow]:
        """Return the rows of this person's latest step that has not been taken back."""
        now = self._read()
        standing = {row.get("when") for row in now.rows if row.get("who") == who}
        when = next((c.when for c in reversed(now.journal) if c.rows and c.who == who and c.when in standing), None)
        return [row for row in now.rows if when and _in_step(row, who, when)]

    def take_back(self, who: str, when: str) -> None:
        with self.lock():
            now = self._read()
            if any(_in_step(row, who, when) for row in now.rows):
                self._record(now, who, when, [])

    def restore_lost_rows(self) -> None:
        """Put back into the file the changes that were lost when an older copy was saved over it."""
        with self.lock():
            if (now := self._read()).behind and self._path.stat().st_mtime < time.time() - _SAVING_SECONDS:
                self._write_if_free(now.rows, now.revision)

    def journaled(self) -> list[dict[str, str]]:
        """Return every row that the pages added, even if it has left the file since."""
        return [row for change in self._read_journal() for row in change.rows]

    def scrub_journal(self, is_forgotten: Callable[[Mapping[str, str]], bool]) -> None:
        """Remove rows from the journal alone. An emptied step loses its author, so that it takes nothing back."""
        with self.lock():
            journal, scrubbed = self._read_journal(), []
            for change in journal:
                rows = [row for row in change.rows if not is_forgotten(row)]
                scrubbed.append(change._replace(rows=rows, who="" if change.rows and not rows else change.who))
            if scrubbed != journal:
                self._write_journal(scrubbed)

    def _write_journal(self, journal: list[_Change]) -> None:
        self._save(self.journal, "".join(json.dumps(change._asdict()) + "\n" for change in journal))

    def _record(self, now: _Contents, who: str, when: str, rows: list[dict[str, str]]) -> None:
        change = _Change(now.revision + 1, who, when, rows, now.unstamped)
        self._write_journal([*now.journal, change])
        self._write_if_free(self._replayed(now.rows, change), change.revision)

    def _read(self) -> _Contents:
        rows, file_revision = self._read_file()  # first, since the journal is written first
        journal = self._read_journal()
        missed = [] if file_revision is None else [change for change in journal if change.revision > file_revision]
        if file_revision == 0:
            missed = missed[next((n for n, change in enumerate(missed) if change.over_unstamped), len(missed)) :]
        for change in missed:
            rows = self._replayed(rows, change)
        revision = max(file_revision or 0, journal[-1].revision if journal else 0)
        return _Contents(rows, journal, revision, file_revision == 0, bool(missed))

    def _read_file(self) -> tuple[list[SheetRow], int | None]:
        """Return the rows and the file's revision, which is 0 if it has none and None if there is no file."""
        if not self._path.exists():
            return [], None
        marker = self._columns[:1]
        rows = read_rows(self._path, self._name, marker, self._columns)
        headings = rows[0].cells if rows else read_table(self._path, marker, name=self._name).rows.columns
        return rows, max((int(found[1]) for found in map(_REVISION_HEADING.fullmatch, headings) if found), default=0)

    def _read_journal(self) -> list[_Change]:
        try:
            return [_Change(**json.loads(line)) for line in self.journal.read_bytes().splitlines()]
        except FileNotFoundError:
            return []
        except (ValueError, TypeError):
            raise UserError(f"{self._name}: {self.journal.name} beside it is damaged. Restore or delete it.") from None

    def _replayed(self, rows: list[SheetRow], change: _Change) -> list[SheetRow]:
        """Apply one change of the journal to the rows, unless they have it already."""
        others = [row for row in rows if not _in_step(row, change.who, change.when)]
        if not change.rows:
            return others
        if len(others) < len(rows):
            return rows
        first = rows[-1].number + 1 if rows else 2
        return rows + [SheetRow(self._name, number, cells) for number, cells in enumerate(change.rows, first)]

    def _write_if_free(self, rows: list[SheetRow], revision: int) -> None:
        with suppress(PermissionError):  # Excel locks what it has open; the journal has the change until then
            self._write([row.cells for row in rows], revision)

    def _write(self, table: Sequence[Mapping[str, object]], revision: int) -> None:
        given = dict.fromkeys([*self._columns, *(column for row in table for column in row)])
        columns = [column for column in given if not _REVISION_HEADING.fullmatch(column)]
        out = io.StringIO()
        writer = csv.DictWriter(out, [*columns, *[f"revision_{revision}"] * bool(revision)])
        writer.writeheader()
        # Reading drops a space in front, and would keep the usual apostrophe.
        writer.writerows({column: not_formula(row.get(column), " ") for column in columns} for row in table)
        self._save(self._path, "\ufeff" + out.getvalue())  # the mark tells Excel that this is UTF-8

    def _save(self, path: Path, text: str) -> None:
        mode = stat.S_IMODE(self._path.stat().st_mode) if self._path.exists() else None
        write_text(path, text, wait=path == self.journal)  # Excel may keep the sheet itself open for hours
        if mode is not None:
            path.chmod(mode)  # reviewers with accounts of their own keep their access


def _in_step(row: SheetRow, who: str, when: str) -> bool:
    return row.get("when") == when and row.get("who") == who
