"""Reads examples written with inline markup, `[uses walker](mobility)`, so that nobody counts offsets."""

import re
from pathlib import Path

from chartsift.core.example import Example, Span

_MARK = re.compile(r"\[|\]\((\w+(?: \w+)*)\)|\]")


def parse_markup(marked: str, note_id: str = "") -> Example:
    """Turn marked-up text into an example. Marks may nest, and brackets with no label after them are text."""
    opened: list[int] = []
    closes: dict[int, re.Match[str]] = {}
    for match in _MARK.finditer(marked):
        if match[0] == "[":
            opened.append(match.start())
        elif opened and (first := opened.pop()) + 1 < match.start() and match[1]:
            closes[first] = match
    cuts = sorted([*((first, first + 1) for first in closes), *(match.span() for match in closes.values())])
    text, position, offset_of = "", 0, {}
    for start, end in cuts:
        text += marked[position:start]
        offset_of[start], position = len(text), end
    spans = sorted(Span(offset_of[first], offset_of[match.start()], match[1]) for first, match in closes.items())
    return Example(note_id or marked, text + marked[position:], tuple(spans))


def read_markup(path: Path) -> list[Example]:
    """Read a file with one marked-up example on each line. `⏎` is a line break, and `# ` opens a comment."""
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    marked = [(n, line.replace("⏎", "\n")) for n, line in lines if line.strip() and not line.startswith("# ")]
    return [parse_markup(line, f"{path.stem}:{n}") for n, line in marked]
