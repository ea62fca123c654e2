"""Content names: equal content gets an equal name on any machine."""

import ast
import hashlib
import json
from functools import cache, lru_cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest(*parts: object) -> str:
    """A short name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def text_hash(text: str) -> str:
    """Binds a decision to a text. The letter in front keeps a spreadsheet from reading it as a number."""
    return "t" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:15]


def unit_hash(*parts: object) -> float:
    """A stable draw from [0, 1)."""
    return int(digest(*parts)[:13], 16) / 16**13


def file_hash(path: Path) -> str:
    stat = path.stat()
    return _file_hash(path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))


@lru_cache(maxsize=200_000)
def _file_hash(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def package_hash() -> str:
    """Names the whole library by its bytes: quick to work out, for results that are cheap to redo."""
    return digest([file_hash(path) for pattern in ("*/*.py", "*/*.yaml") for path in sorted(PACKAGE.glob(pattern))])


@cache
def code_hash(*patterns: str) -> str:
    """Names the library files that match, so that a fix to them rebuilds what they made. Comments do not count."""
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern) if path.is_file())
    return digest([ast.unparse(ast.parse(p.read_bytes())) if p.suffix == ".py" else file_hash(p) for p in paths])
