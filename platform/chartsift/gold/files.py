"""Which files hold a task's labels. Sensors call this often, so it imports nothing heavy."""

from pathlib import Path

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_UNFINISHED = (".lock", ".tmp", ".part", ".crdownload", "~")


def gold_files(path: Path) -> list[Path]:
    """The file itself, or all that are under the folder, less what editors and file managers leave behind."""
    if path.is_file():
        return [path]
    return sorted(p for p in path.rglob("*") if p.is_file() and not any(map(_is_clutter, p.relative_to(path).parts)))


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~")) or name.lower().endswith(_UNFINISHED) or name.lower() in _CLUTTER
