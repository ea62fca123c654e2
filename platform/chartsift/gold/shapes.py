"""Reading JSON label files, with errors that name the place and quote nothing."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from chartsift.errors import UserError
from chartsift.gold.entry import Entry
from chartsift.notes.files import decode, read_bytes
from chartsift.notes.records import as_cell


class Shape(BaseModel):
    """Tools add keys of their own, and write ids as numbers."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class About(Shape):
    """What any JSON format may say about a note."""

    note_id: str | None = None
    text: str | None = None
    section: str | None = None
    patient_id: str | None = None
    facility: str | None = None
    split: str | None = None

    def entry(self, place: str) -> Entry:
        ids = {name: (getattr(self, name) or "").strip() or None for name in About.model_fields}
        given: dict[str, Any] = ids | {"text": as_cell(self.text) if self.text else None}
        return Entry(place, **given)


S = TypeVar("S", bound=Shape)


def shaped(shape: type[S], value: object, place: str) -> S:
    if not isinstance(value, dict):
        raise UserError(f"{place}: this is not a JSON object. Give one object, in braces, for each note.")
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        keys = ".".join(key for key in first["loc"] if isinstance(key, str) and key.isidentifier())
        raise UserError(f"{place}, at `{keys}`: {first['msg']}. Mend that value.") from None


def read_label_text(path: Path, name: str) -> str:
    """Line ends stay as they are, since offsets count them."""
    return decode(read_bytes(path, name))


def parse_json(text: str, name: str, row: int | None = None) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"row {row}" if row else f"line {error.lineno}"
        raise UserError(
            f"{name}, {place}: this is not whole JSON ({error.msg}, column {error.colno}). Mend it, or export it again."
        ) from None
