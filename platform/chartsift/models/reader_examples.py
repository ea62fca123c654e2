"""Reads the labelled passages that the reader was trained on."""

from dataclasses import replace
from pathlib import Path

from chartsift.core.example import Example
from chartsift.tasks.markup import parse_markup

EXAMPLES = Path(__file__).parents[1] / "ready" / "examples"


def read_examples(path: Path) -> list[Example]:
    """Read a file in the format of that folder's README. A label is a concept and its tags, as in `fall negated`."""
    examples = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("# "):
            heading, _, marked = line.partition("\t")
            examples.append(replace(parse_markup(marked.replace("⏎", "\n"), path.stem), section=heading))
    return examples
