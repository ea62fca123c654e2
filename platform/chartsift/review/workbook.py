"""Writes Excel workbooks for people to type in."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter

from chartsift.core.workbook_files import save_workbook


class HighlightedCell(NamedTuple):
    """A cell whose middle stands out. The brackets survive where colours do not, as in a CSV."""

    before: str
    middle: str
    after: str


Cell = str | int | HighlightedCell | None


class Column(NamedTuple):
    """A column of a workbook: whether people fill it in, and the choices in its drop-down list."""

    name: str
    width: int = 12
    to_fill: bool = False
    choices: Sequence[str] = ()


def write_workbook(
    folder: Path, stem: str, columns: Sequence[Column], rows: Sequence[Mapping[str, Cell]], how_to: Sequence[str]
) -> Path:
    """Write STEM.xlsx, or STEM-2.xlsx and so on if a person has saved that one or has it open."""
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet, help_sheet, lists = map(book.add_worksheet, ("Rows", "How to", "Lists"))
        _write_rows(book, sheet, columns, rows)
        _write_drop_downs(sheet, lists, columns)
        help_sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
        for number, line in enumerate(how_to):
            help_sheet.write_string(number, 0, line)
    return save_workbook(folder, stem, content.getvalue())


def _write_rows(book: Any, sheet: Any, columns: Sequence[Column], rows: Sequence[Mapping[str, Cell]]) -> None:
    heading, stress = book.add_format({"bold": True, "bottom": 1}), book.add_format({"bold": True, "color": "#C00000"})
    for index, column in enumerate(columns):
        # The text format keeps what people type as typed: the id 007, the quote 1/2.
        fill = {"bg_color": "#FFF9DB", "num_format": "@"} if column.to_fill else {}
        style = book.add_format({"text_wrap": True, "valign": "top"} | fill)
        sheet.set_column(index, index, column.width, book.add_format({"num_format": "@"}))
        sheet.write_string(0, index, column.name, heading)
        for number, row in enumerate(rows, 1):
            # Never `write`, which would take a note's `=...` for a formula and its address for a link.
            match row.get(column.name):
                case HighlightedCell(before, middle, after):
                    pieces = [piece for piece in (before, stress, f"⟦{middle}⟧", after or " ") if piece]
                    sheet.write_rich_string(number, index, *pieces, style)
                case int(whole):
                    sheet.write_number(number, index, whole, style)
                case str(text) if text:
                    sheet.write_string(number, index, text, style)
                case _:
                    sheet.write_blank(number, index, None, style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)


def _write_drop_downs(sheet: Any, lists: Any, columns: Sequence[Column]) -> None:
    """Add drop-down lists. Their choices go on a hidden sheet, since an inline list holds only 255 characters."""
    for index, column in enumerate(columns):
        if column.choices:
            lists.write_column(0, index, column.choices)
            cells = xlsxwriter.utility.xl_range_abs(0, index, len(column.choices) - 1, index)
            rule = {"validate": "list", "source": f"={lists.name}!{cells}"}
            sheet.data_validation(1, index, sheet.xls_rowmax - 1, index, rule)
    lists.hide()
