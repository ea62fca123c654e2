"""Lists the user's input files, and writes files so that a reader sees them whole or not at all."""

import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

_CLUTTER = re.compile(r"^[.~]|^#.*#$|~$|\.(tmp|part|crdownload|lock)$|^(thumbs\.db|desktop\.ini|__macosx)$", re.I)
_DRAFT = re.compile(r"\.[0-9a-f]{32}\b")
_READER_SECONDS = 3  # chartsift's own readers close a file within a second


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder of this name is hidden, a lock, or still being copied."""
    return bool(_CLUTTER.search(name))


def input_files(path: Path) -> list[Path]:
    """List the file itself, or the files under a folder in order, leaving out hidden, lock and half-copied ones."""
    if path.is_file():
        return [path]
    return sorted(p for p in path.rglob("*") if p.is_file() and not any(map(is_clutter, p.relative_to(path).parts)))


@contextmanager
def scratch(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Yield a hidden path for a temporary file or folder. A lock beside it tells it from one that a kill left."""
    folder.mkdir(parents=True, exist_ok=True)
    name = uuid.uuid4().hex
    draft, lock = folder / f".{name}{suffix}", folder / f".{name}.lock"
    try:
        with FileLock(lock):
            try:
                yield draft
            finally:
                remove(draft)
    finally:
        lock.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, wait: bool = True) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to, which takes `path`'s place in one rename on success."""
    with scratch(path.parent, path.suffix) as draft:
        yield draft
        # Without the flushes, a power cut could keep the new name and lose what it holds.
        for part in [*draft.rglob("*"), draft]:
            part.chmod(0o700 if part.is_dir() else 0o600)
            _flush(part)
        rename_over(draft, path, wait)
        _flush(path.parent)


def rename_over(draft: Path, path: Path, wait: bool = True) -> Path:
    """Give a draft a file's name, waiting briefly for its readers, since Windows replaces no file that is open."""
    deadline = time.monotonic() + (_READER_SECONDS if wait else 0)
    while True:
        try:
            return draft.replace(path)
        except PermissionError as error:
            if time.monotonic() >= deadline:
                cause = "It is open in another program, or is not yours to replace. Close it there and run again"
                raise PermissionError(error.errno, cause, str(path)) from None
            time.sleep(0.05)


def made_once(target: Path, make: Callable[[Path], object]) -> Path:
    """Make a folder unless it exists, under a lock, so that it appears whole or not at all."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{target.name}.lock")):
            if not target.exists():  # another process may have made it while this one waited
                with replacing(target) as draft:
                    draft.mkdir()
                    make(draft)
    return target


def _flush(path: Path) -> None:
    if path.is_file() or os.name == "posix":  # Windows opens no folder
        handle = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_abandoned(paths: Iterator[Path]) -> None:
    """Delete those of these paths that are the temporary files of a process that was killed."""
    for path in list(paths):
        if name := _DRAFT.match(path.name):
            lock = path.with_name(f"{name[0]}.lock")
            with suppress(Timeout, FileNotFoundError):
                with FileLock(lock, blocking=False):
                    if path != lock:
                        remove(path)
                lock.unlink()


def write_text(path: Path, text: str, wait: bool = True) -> None:
    with replacing(path, wait) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1))


def read_json(path: Path, default: Any = None) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default
