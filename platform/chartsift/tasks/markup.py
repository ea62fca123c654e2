"""Inline markup, `[uses walker](mobility)`, so that nobody counts offsets."""

import re
from pathlib import Path

from chartsift.gold.example import Example, Span

_MARK = re.compile(r"\[([^\[\]]+)\]\((\w+)\)")


def parse_markup(marked: str, note_id: str = "") -> Example:
    text, spans, position = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        spans.append(Span(len(text), len(text) + len(match[1]), match[2]))
        text += match[1]
        position = match.end()
    return Example(note_id or marked, text + marked[position:], tuple(spans))


def read_markup(path: Path) -> list[Example]:
    """One example a line. A line that starts with `# ` is a comment."""
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return [parse_markup(line, f"{path.stem}:{n}") for n, line in lines if line.strip() and not line.startswith("# ")]
