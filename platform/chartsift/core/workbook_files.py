"""Writes workbooks into a folder in which people open and save them, never over anyone's changes."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from chartsift.core.files import read_json, replacing, write_json
from chartsift.core.hashing import file_hash

_RECORD = ".written.json"  # the hash of each workbook as it was written


def save_workbook(folder: Path, stem: str, content: bytes) -> Path:
    """Write STEM.xlsx, or STEM-2.xlsx and so on if a person has saved that one or has it open."""
    written: dict[str, str] = read_json(folder / _RECORD, {})
    names = (folder / (f"{stem}.xlsx" if number == 1 else f"{stem}-{number}.xlsx") for number in count(1))
    path = next(path for path in names if _is_free(path, written))
    with replacing(path) as draft:
        draft.write_bytes(content)
    write_json(
        folder / _RECORD, {n: h for n, h in written.items() if (folder / n).exists()} | {path.name: file_hash(path)}
    )
    return path


def is_as_written(path: Path) -> bool:
    """Say whether a file is a workbook that was written here, and that nobody has saved since."""
    return bool(read_json(path.with_name(_RECORD), {}).get(path.name) == file_hash(path))


def _is_free(path: Path, written: Mapping[str, str]) -> bool:
    is_open = any(path.with_name(name).exists() for name in (f"~${path.name}", f".~lock.{path.name}#"))
    return not is_open and (not path.exists() or written.get(path.name) == file_hash(path))
