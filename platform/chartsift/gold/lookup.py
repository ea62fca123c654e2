"""How label files reach the project's notes."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple


class NoteText(NamedTuple):
    text: str
    patient_id: str | None = None
    facility: str | None = None
    written: str | None = None  # ISO 8601


Lookup = Callable[[Collection[str]], Mapping[str, NoteText]]  # by note id; an unknown id is left out
