"""Takes in the notes folder. Every version of every file is kept, so a rolling export loses nothing."""

from collections.abc import Collection
from typing import Any

import polars as pl
from filelock import FileLock

from chartsift.errors import UserError
from chartsift.gold.lookup import NoteText
from chartsift.hashing import code_hash, digest, file_hash
from chartsift.notes.merge import merge
from chartsift.notes.read import NOTE_SCHEMA, note_files, read_notes
from chartsift.progress import progress
from chartsift.project import Project
from chartsift.store.files import read_json, replacing, write_json
from chartsift.store.schema import SOURCES
from chartsift.store.tables import Entry

RAW_NOTES = "raw_notes"
_REJECTED = SOURCES["rejected"]


def _files(project: Project) -> dict[str, str]:
    """Each file's hash, by the name that users know it by."""
    found = {}
    for path in note_files(project.notes):
        try:
            found[path.relative_to(project.notes).as_posix()] = file_hash(path)
        except FileNotFoundError:  # moved away since it was listed
            continue
        except OSError:  # the reader names the cause
            found[path.relative_to(project.notes).as_posix()] = "unreadable"
    return found


def _reader(project: Project) -> str:
    return digest(project.config.notes.model_dump(), code_hash("notes/*.py"))


def intake_inputs(project: Project) -> str:
    return digest(_files(project), _reader(project))


def take_in(project: Project) -> Entry:
    """Reads what is new, then merges all that was ever taken."""
    folder = project.state / "intake"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        files, reader = _files(project), _reader(project)
        taken = _read_new(project, read_json(folder / "index.json", []), files, reader)
        write_json(folder / "index.json", taken)
        batches = {name: pl.read_parquet(folder / name, glob=False) for name in {t["batch"] for t in taken}}
        for unused in {path.name for path in folder.glob("*.parquet")} - batches.keys():
            (folder / unused).unlink()
        merged = merge([batches[t["batch"]].slice(t["first"], t["rows"]) for t in taken])
        # A bad row stops being reported once its file is mended or removed.
        rows = [row for t in taken if files.get(t["file"]) == t["hash"] for row in t["rejected"]]
        rejected = pl.concat([_REJECTED.frame(rows), merged.rejected])
        project.store.put("rejected", rejected, "")
        months = merged.notes.group_by("month").agg(pl.struct(*NOTE_SCHEMA).hash().sum().cast(pl.String).alias("hash"))
        facts = {
            "files": len(files),
            "rows_in": sum(t["rows"] for t in taken) + len(rows),
            "duplicates": merged.duplicates,
            "rejected": rejected.height,
            "months": dict(months.sort("month").iter_rows()),
        }
        return project.store.put(RAW_NOTES, merged.notes, digest(files, reader), facts)


def _read_new(
    project: Project, taken: list[dict[str, Any]], files: dict[str, str], reader: str
) -> list[dict[str, Any]]:
    """The file versions in the order that they arrived. Those read now share one Parquet file."""
    latest = {t["file"]: t for t in taken}
    read = {(name, t["hash"]) for name, t in latest.items() if t["reader"] == reader}
    new = [name for name, hash_ in files.items() if (name, hash_) not in read]
    if not new:
        return taken
    batch = f"{digest([(name, files[name]) for name in new], reader)}.parquet"
    versions = {(t["file"], t["hash"]): t for t in taken}
    frames, first = [], 0
    with progress("Reading notes", len(new), quiet_below=50) as advance:
        for name in new:
            try:
                intake = read_notes(project.notes / name, name, project.config.notes)
                notes, rejected = intake.notes, intake.rejected.rows()
            except UserError as error:
                notes, rejected = pl.DataFrame(schema=NOTE_SCHEMA), [(name, None, str(error).removeprefix(f"{name}: "))]
            key = name, files[name]
            if name in latest and latest[name]["hash"] != files[name]:
                versions.pop(key, None)  # a file put back as it was is the newest again
            place = {"batch": batch, "first": first, "rows": notes.height}
            versions[key] = {"file": name, "hash": files[name], "reader": reader, "rejected": rejected, **place}
            frames.append(notes)
            first += notes.height
            advance(1)
    with replacing(project.state / "intake" / batch) as draft:
        pl.concat(frames).write_parquet(draft)
    return list(versions.values())


def months_of(project: Project) -> dict[str, str]:
    """The months that hold notes, each with a hash of them."""
    entry = project.store.entry(RAW_NOTES)
    return dict(entry.facts["months"]) if entry else {}


def find_notes(project: Project, ids: Collection[str]) -> dict[str, NoteText]:
    if not ids or not (entry := project.store.entry(RAW_NOTES)):
        return {}
    notes = entry.scan().filter(pl.col("note_id").is_in(list(ids)))
    rows = notes.select("note_id", "text", "patient_id", "facility").collect().iter_rows()
    return {note_id: NoteText(*rest) for note_id, *rest in rows}
