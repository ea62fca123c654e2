"""Keeps a model in this process from thinking, when its chat template has no switch for that.

Thinking would use up a reply's limit and take the place of a question's answer. A model that finds its thinking
already closed goes straight to the answer.
"""

from collections.abc import Callable
from pathlib import Path

_OPEN, _CLOSE = "<think>", "\n\n</think>\n\n"


def lacks_thinking_switch(folder: Path) -> bool:
    """Tell from a model's files whether it knows the tag for thinking, and has no way to turn thinking off."""
    paths = [folder / "tokenizer_config.json", folder / "chat_template.jinja"]
    text = "".join(path.read_text(encoding="utf-8") for path in paths if path.exists())
    return "think>" in text and "enable_thinking" not in text


def without_thinking(ending: str, first_words: Callable[[], str]) -> str:
    """Return the end of a chat template, with an empty thought added if the model would think there.

    `first_words` gives the start of the model's own reply to a harmless prompt.
    """
    if ending.rstrip().endswith(_OPEN):
        return ending.rstrip() + _CLOSE
    return ending + _OPEN + _CLOSE if first_words().lstrip().startswith(_OPEN) else ending
