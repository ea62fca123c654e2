"""Lists every row of every export with its note and its resident, and finds those that the list keeps out."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from chartsift.core.hashing import digest, text_hash
from chartsift.forget.attribution import moved_to_listed, with_attributed_patients
from chartsift.ingest.archive import Archive
from chartsift.ingest.derived_ids import DERIVED_ID
from chartsift.ingest.exclusions import Exclusion, ExclusionList
from chartsift.ingest.merge import merge
from chartsift.ingest.people import facility_keys, plain_id
from chartsift.ingest.read import NOTE_SCHEMA
from chartsift.project import Project
from chartsift.store.records import from_frame, to_frame
from chartsift.surveillance.roster import roster_facts


def exported_rows(project: Project, frames: Sequence[pl.DataFrame], exclusions: ExclusionList) -> pl.DataFrame:
    """Return every exported row in one table, with the ids that its note and resident have in the warehouse.

    It also tells `exclusions` of the residents whose ids only look like one on its list.

    `note_id` and `patient_id` become those of the warehouse, and `exported_id` and `exported_patient` keep the file's.
    `stands` marks the last version of each note, and `replaced_by` names a note's successor.
    """
    roster = roster_facts(project.root, project.config.surveillance.roster, project.config.notes).residents
    merged = merge(frames, exclusions.reserved_ids(), roster)
    for people in (merged.residents, roster):
        if people is not None:
            exclusions.note_lookalikes(people)
    rows = pl.concat([pl.DataFrame(schema={**NOTE_SCHEMA, "stored_id": pl.String()}), *frames], how="diagonal")
    rows = rows.rename({"note_id": "exported_id", "patient_id": "exported_patient"}).with_row_index("row")
    rows = rows.with_columns(merged.note_ids, *merged.residents).with_columns(
        has_resident=pl.col("patient_id").is_not_null(),
        site=facility_keys(pl.col("facility")),
        minute=pl.col("written_at").dt.to_string("%Y-%m-%d %H:%M"),  # a spreadsheet drops the seconds
    )
    successors = merged.versions.select("note_id", "replaced_by").drop_nulls()
    return rows.join(successors, on="note_id", how="left", maintain_order="left")


def archived_rows(project: Project, archive: Archive, exclusions: ExclusionList) -> pl.DataFrame:
    """Return the archive's `exported_rows`, each with the `file` in notes/ that it came from and that file's `hash`."""
    files = pl.DataFrame([v.key for v in archive.versions], {"file": pl.String, "hash": pl.String}, orient="row")
    places = np.repeat(np.arange(files.height), [version.rows for version in archive.versions])
    return exported_rows(project, archive.frames(), exclusions).hstack(files[places])


def with_patients(project: Project, rows: pl.DataFrame, exclusions: ExclusionList) -> pl.DataFrame:
    """Fill in whom each row is about, also where only a name, a room, a thread or a correction tells."""
    rows = with_attributed_patients(project, rows, exclusions)
    # With a listed person's rows gone, the merge may take their id for a lookalike's, so the file's own one decides.
    written = [value for value in rows["exported_patient"].drop_nulls().unique() if exclusions.people_like(value)]
    own = pl.col("exported_patient").replace_strict(
        {value: plain_id(value) for value in written}, default=None, return_dtype=pl.String
    )
    # The merge keeps a value whole if its number in brackets is a room, and then so must this.
    respelt = pl.col("has_resident") & (pl.col("patient_id") != pl.col("exported_patient"))
    moved = moved_to_listed(project, rows, exclusions)
    return rows.with_columns(patient_id=pl.coalesce(moved, pl.when(respelt).then(own), "patient_id"))


def unwanted_rows(rows: pl.DataFrame, exclusions: ExclusionList) -> pl.DataFrame:
    """Return the rows that the list keeps out, and record their notes in it. `rows` come from `with_patients`.

    A note whose last version is unwanted goes whole, with its copies and the notes that it replaced. One that was
    moved from a listed person to somebody else loses only the rows that were filed under them.
    """
    theirs = rows.filter(exclusions.covers_rows(rows)).select("row", owner="patient_id")
    removed = pl.DataFrame(schema={"note_id": pl.String, "owner": pl.String})
    while True:  # each round may find copies of the last one's notes
        marked = rows.join(pl.concat([theirs, _recognised(rows, exclusions.notes)]), on="row", maintain_order="left")
        replaced = rows.join(removed, left_on="replaced_by", right_on="note_id", maintain_order="left")
        last = pl.concat(found.select(removed.columns) for found in (marked.filter("stands"), replaced))
        before, removed = removed, pl.concat([removed, last]).unique(maintain_order=True)
        whole = rows.join(removed, on="note_id", maintain_order="left")
        if removed.height == before.height:
            return pl.concat([whole, marked]).unique("row", keep="first").with_columns(patient_id="owner")
        exclusions.record(as_exclusions(whole.with_columns(patient_id="owner")))


def as_exclusions(rows: pl.DataFrame) -> list[Exclusion]:
    """Describe each distinct row by what will tell it again, without its text."""
    described = _with_hashes(rows).with_columns(written_at="minute").select(Exclusion._fields)
    return from_frame(described.unique(maintain_order=True), Exclusion)


def _with_hashes(rows: pl.DataFrame) -> pl.DataFrame:
    residents = [value and digest(plain_id(value)) for value in rows["exported_patient"]]
    return rows.with_columns(
        text_hash=pl.Series([text_hash(text) for text in rows["text"]], dtype=pl.String),
        resident_hash=pl.Series(residents, dtype=pl.String),
    )


def _recognised(rows: pl.DataFrame, notes: list[Exclusion]) -> pl.DataFrame:
    """Return each `row` that is one of the removed `notes` again, with the `owner` for whom that was removed.

    What tied it to the person may be gone by now, and an export may start its ids anew. So of its id, time, text and
    resident, three must agree.
    """
    known = to_frame(notes, Exclusion).with_columns(
        exported_id=pl.Series([note.exported_id for note in notes], dtype=pl.String),
        site=facility_keys(pl.col("facility")),
    )
    known = known.rename({"patient_id": "owner", "written_at": "minute"})
    keys = ["note_id", "exported_id", "minute"]
    near = rows.filter(
        pl.any_horizontal(pl.col(key).is_in(known[key].implode()) for key in keys) | pl.col("minute").is_null()
    )
    near = _with_hashes(near).select("row", "has_resident", "site", "text_hash", "resident_hash", *keys)
    pairs = pl.concat(near.join(known, on=key, coalesce=False) for key in ("note_id", "exported_id", "text_hash"))

    def same(column: str) -> pl.Expr:
        return (pl.col(column) == pl.col(f"{column}_right")).fill_null(False)

    unnamed = ~pl.col("has_resident")
    same_id, same_resident = same("note_id") | same("exported_id"), same("resident_hash") | unnamed
    undated = (
        pl.col("minute").is_null() & pl.col("minute_right").is_null() & pl.col("exported_id").str.contains(DERIVED_ID)
    )
    agrees = pl.sum_horizontal(same_id, same("minute") | undated, same("text_hash"), same_resident) >= 3
    # A person's note that its source has since moved to somebody else is no longer theirs.
    agrees &= same_resident | pl.col("owner").is_null()
    is_id_alone = pl.col("text_hash_right").is_null() & pl.col("minute_right").is_null()
    named = same("note_id") | (same("exported_id") & (same("site") | unnamed))
    here = (pl.col("site") == pl.col("site_right")).fill_null(True)
    return pairs.filter(here, pl.when(is_id_alone).then(named).otherwise(agrees)).select("row", "owner")
