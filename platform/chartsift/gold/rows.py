"""A table that people type in, row by row. One broken row is an error, since a label would be lost with it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from chartsift.errors import UserError
from chartsift.notes.tables import read_table


class Row(NamedTuple):
    file: str
    number: int
    cells: Mapping[str, str]  # every column, as typed

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.number}"

    def get(self, *columns: str) -> str | None:
        """The first of these cells that is not blank."""
        return next(filter(None, (self.cells.get(column, "").strip() for column in columns)), None)

    def whole(self, *columns: str) -> int | None:
        cell = self.get(*columns)
        try:
            return int(cell.removesuffix(".0")) if cell else None
        except ValueError:
            raise UserError(f"{self.place}: `{columns[0]}` is not a whole number. Mend it, or clear it.") from None


def read_rows(path: Path, name: str, header: Sequence[str], other_columns: Sequence[str] = ()) -> list[Row]:
    table = read_table(path, header, other_columns=other_columns, name=name)
    if table.bad:
        number, reason = table.bad[0]
        raise UserError(f"{name}, row {number}: {reason}. Mend that row.")
    return [
        Row(name, cells.pop("row_number"), {column: cell or "" for column, cell in cells.items()})
        for cells in table.rows.iter_rows(named=True)
    ]
