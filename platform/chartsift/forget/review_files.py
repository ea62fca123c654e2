"""Removes forgotten notes from the review files, and keeps what people have filled in for the others."""

from pathlib import Path

import polars as pl
import xlsxwriter

from chartsift.core.errors import UserError
from chartsift.core.files import input_files, replacing, write_json
from chartsift.core.workbook_files import is_as_written
from chartsift.forget import IsForgotten
from chartsift.ingest.tables import read_table
from chartsift.labels.formats.json_files import parse_json, read_label_text

_ABOUT = ("note_id", "patient_id", "facility")
_AS_TEXT = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}


def scrub_reviews(folder: Path, is_forgotten: IsForgotten) -> list[Path]:
    """Remove the forgotten notes from each file in review/, and return the files that could not be read."""
    unread = []
    for path in input_files(folder):
        scrub = {".json": _scrub_tasks, ".xlsx": _scrub_sheet, ".csv": _scrub_sheet}.get(path.suffix.lower())
        try:
            if path.name != "label-studio-config.xml" and not (scrub and scrub(path, is_forgotten)):
                unread.append(path)
        except UserError:
            unread.append(path)
    return unread


def _scrub_tasks(path: Path, is_forgotten: IsForgotten) -> bool:
    """Remove them from a file of Label Studio tasks, and say whether it was one."""
    tasks = parse_json(read_label_text(path, path.name), path.name)
    if not isinstance(tasks, list) or not all(isinstance(t, dict) and isinstance(t.get("data"), dict) for t in tasks):
        return False
    kept = [task for task in tasks if not is_forgotten(*(v and str(v) for v in map(task["data"].get, _ABOUT)))]
    if len(kept) < len(tasks):
        write_json(path, kept)
    return True


def _scrub_sheet(path: Path, is_forgotten: IsForgotten) -> bool:
    """Remove them from a spreadsheet, and say whether it could be read in full."""
    rows, bad = read_table(path, ["note_id"], other_columns=_ABOUT, name=path.name)
    if bad or "note_id" not in rows.columns:
        return False
    stay = [not is_forgotten(*(v and v.strip() for v in map(row.get, _ABOUT))) for row in rows.iter_rows(named=True)]
    if all(stay):
        return True
    if is_as_written(path):
        path.unlink()  # nobody has saved it, and `chartsift review` writes it again
        return True
    kept = rows.filter(pl.Series(stay)).drop("row_number")
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            kept.write_csv(draft, include_bom=True)
        else:
            with xlsxwriter.Workbook(draft, _AS_TEXT) as book:
                kept.write_excel(book)
    return True
