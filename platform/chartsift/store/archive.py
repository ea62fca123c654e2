"""Every version of every notes file, so that a rolling export loses nothing and new settings reach old notes."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl
from filelock import FileLock

from chartsift.errors import UserError
from chartsift.hashing import digest
from chartsift.notes.files import file_type
from chartsift.notes.read import NOTE_SCHEMA, read_notes
from chartsift.notes.settings import NoteSettings
from chartsift.progress import progress
from chartsift.store.files import read_json, replacing, write_json

_BLOCK = 2**20


class Version(NamedTuple):
    file: str
    hash: str
    reader: str = ""  # names the settings and code that it was read with
    batch: str = ""  # the versions that were read together share a Parquet file
    first: int = 0
    rows: int = 0
    rejected: Any = ()


class Archive:
    """Use in a `with` block: one process at a time has it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, FileLock(folder / ".lock")
        self.versions: list[Version] = []  # in the order that they arrived

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._lock.acquire()
        self.versions = [Version(**version) for version in read_json(self._folder / "index.json", [])]
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def frames(self) -> list[pl.DataFrame]:
        batches = {name: pl.read_parquet(self._folder / name, glob=False) for name in {v.batch for v in self.versions}}
        return [batches[version.batch].slice(version.first, version.rows) for version in self.versions]

    def update(self, folder: Path, files: Mapping[str, str], reader: str, settings: NoteSettings) -> None:
        """`files` are the hashes of what is in `folder` now."""
        latest = {version.file: version for version in self.versions}
        versions = {version[:2]: version for version in self.versions}
        for name, hash_ in files.items():
            if (last := latest.get(name)) and last.hash == hash_:
                continue
            # A file that has only grown was half-written, or is a log. Either way the whole of it replaces the part.
            if last and (not last.rows or _begins_with(folder / name, self._copy(last))):
                del versions[last[:2]]
            versions.pop((name, hash_), None)  # a file put back as it was is the newest again
            versions[name, hash_] = Version(name, hash_)
        unread = [version for version in versions.values() if version.reader != reader]
        if not unread:
            return
        batch, frames, first = f"{digest([version[:2] for version in unread], reader)}.parquet", [], 0
        with progress("Reading notes", len(unread), quiet_below=50) as advance:
            for version in unread:
                present = folder / version.file if files.get(version.file) == version.hash else None
                notes, rejected = self._read(version, present, settings)
                frames.append(notes)
                versions[version[:2]] = Version(*version[:2], reader, batch, first, notes.height, rejected)
                first += notes.height
                advance(1)
        with replacing(self._folder / batch) as draft:
            pl.concat(frames).write_parquet(draft)
        self.versions = list(versions.values())
        write_json(self._folder / "index.json", [version._asdict() for version in self.versions])
        used = {self._folder / v.batch for v in self.versions} | {self._copy(v) for v in self.versions}
        for unused in {*self._folder.glob("*.parquet"), *self._folder.glob("files/*")} - used:
            unused.unlink()

    def _copy(self, version: Version) -> Path:
        zipped = ".gz" if version.file.lower().endswith(".gz") else ""
        return self._folder / "files" / f"{version.hash}{file_type(Path(version.file))}{zipped}"

    def _read(self, version: Version, present: Path | None, settings: NoteSettings) -> tuple[pl.DataFrame, Any]:
        copy = self._copy(version)
        path, rejected = copy if copy.exists() else present, []
        if path:
            try:
                intake = read_notes(path, version.file, settings)
            except UserError as error:
                rejected = [(version.file, None, str(error).removeprefix(f"{version.file}: "))]
            else:
                if path != copy and file_type(path) != ".txt":  # no setting changes how plain text is read
                    with replacing(copy) as draft:
                        shutil.copyfile(path, draft)
                return intake.notes, intake.rejected.rows()
        if not version.rows:
            return pl.DataFrame(schema=NOTE_SCHEMA), rejected
        # New settings that do not suit an old export cannot take its notes away.
        earlier = pl.scan_parquet(self._folder / version.batch, glob=False).slice(version.first, version.rows)
        return earlier.collect(), rejected


def _begins_with(whole: Path, part: Path) -> bool:
    try:
        with whole.open("rb") as new, part.open("rb") as old:
            return all(new.read(len(block)) == block for block in iter(lambda: old.read(_BLOCK), b""))
    except OSError:
        return False
