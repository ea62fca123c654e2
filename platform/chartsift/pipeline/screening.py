"""Finds the notes of those who are to be forgotten, and takes them out before anything else reads them."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from chartsift.gold.example import Example
from chartsift.hashing import text_hash
from chartsift.notes.merge import WORDS, merge
from chartsift.notes.read import DERIVED_ID, NOTE_SCHEMA
from chartsift.pipeline.attributing import attributed
from chartsift.pipeline.erasing import erase
from chartsift.pipeline.forgotten import Forgotten, Trace
from chartsift.pipeline.intake import RAW_NOTES, reserved_ids
from chartsift.pipeline.labels import stored_examples
from chartsift.project import Project
from chartsift.store.archive import Archive
from chartsift.store.records import from_frame, to_frame

_SITE = pl.col("facility").str.to_lowercase().fill_null("")
# The same for a row as it came and for its note, whose id may have taken the facility in front.
_KEY = _SITE + "\x1f" + pl.col("note_id").str.strip_prefix(pl.col("facility").fill_null("") + ":")


def screen(project: Project, archive: Archive, forgotten: Forgotten, files: Mapping[str, str]) -> None:
    """Each step can be done again, and the archive goes last, so that a run that follows a kill finds the same."""
    frames = archive.frames()
    notes = merge(frames, reserved_ids(forgotten)).notes
    notes = notes.with_columns(unnamed=pl.col("patient_id").is_null())
    theirs = _their_notes(attributed(project, notes) if forgotten.listed else notes, forgotten)
    rows = pl.concat([pl.DataFrame(schema=NOTE_SCHEMA), *frames])
    present = np.repeat(
        [files.get(v.file) == v.hash for v in archive.versions], [v.rows for v in archive.versions] or 0
    )
    rows = _marked(rows.with_columns(present=present.astype(bool)), theirs, forgotten)
    gone = rows.filter("unwanted")
    # A row with a patient that is no note (an older version, a clash) has an id that may be someone else's.
    found = pl.concat([theirs, gone.filter("unnamed").join(notes, on="note_id", how="anti")], how="diagonal")
    forgotten.learn(_traces(found))
    stored = project.store.entry(RAW_NOTES)
    if forgotten.is_new or (stored and stored.scan().join(theirs.lazy(), on="note_id", how="semi").collect().height):
        forgotten.files = [*gone.filter("present").select("patient_id", "facility", "source_file").unique().rows()]
        staying = set(notes["note_id"]) - set(theirs["note_id"])
        forgotten.learn(_passages(stored_examples(project), gone, staying))
        forgotten.save(done=False)
        erase(project, forgotten.holds, staying)
    else:
        forgotten.save(done=True)
    archive.remove_rows(rows["unwanted"], project.config.notes)
    forgotten.save(done=True)


def _their_notes(notes: pl.DataFrame, forgotten: Forgotten) -> pl.DataFrame:
    """By patient; and by id, since a message's thread or roster row may be gone by now."""
    named = to_frame([trace for trace in [*forgotten.listed, *forgotten.found] if trace.note_id], Trace)
    whose = named.select(key=_KEY, whose="patient_id", named=True).unique("key", keep="first")
    notes = notes.with_columns(key=_KEY).join(whose, on="key", how="left", maintain_order="left")
    anywhere = [row.note_id for row in forgotten.listed if row.note_id and not row.facility]
    by_id = (pl.col("named") | pl.col("note_id").is_in(anywhere)) & pl.col("unnamed")
    theirs = notes.filter(by_id | forgotten.among(notes))
    return theirs.select(*NOTE_SCHEMA).with_columns(patient_id=theirs["whose"].fill_null(theirs["patient_id"]))


def _marked(rows: pl.DataFrame, theirs: pl.DataFrame, forgotten: Forgotten) -> pl.DataFrame:
    """The rows, with `unwanted`. A row with no patient is theirs if it is a version or a copy of one of their notes."""
    rows = rows.with_row_index().with_columns(unnamed=pl.col("patient_id").is_null())
    unnamed = rows.filter("unnamed").select("index", "written_at", "note_id", key=_KEY, site=_SITE, words=WORDS)
    notes = theirs.select("written_at", whose="patient_id", key=_KEY, site=_SITE, words=WORDS)
    copies = unnamed.join(notes, on=["words", "written_at"], nulls_equal=True).filter(
        pl.col("written_at").is_not_null() | pl.col("note_id").str.contains(DERIVED_ID),
        (pl.col("site") == pl.col("site_right")) | (pl.col("site") == "") | (pl.col("site_right") == ""),
    )
    versions = unnamed.join(notes, on=["key", "written_at"], nulls_equal=True)
    owned = pl.concat([own.select("index", "whose", owned=True) for own in (versions, copies)]).unique("index")
    return rows.join(owned, on="index", how="left", maintain_order="left").with_columns(
        unwanted=pl.col("owned").fill_null(False) | forgotten.among(rows),
        patient_id=pl.col("patient_id").fill_null(pl.col("whose")),
    )


def _traces(notes: pl.DataFrame) -> list[Trace]:
    hashes = pl.Series([text_hash(text) for text in notes["text"]], dtype=pl.String)
    return from_frame(notes.with_columns(text_hash=hashes), Trace)


def _passages(examples: list[Example], gone: pl.DataFrame, staying: set[str]) -> Iterator[Trace]:
    """Labelled text that names no patient and no note, and was cut from one of theirs."""
    for (patient_id, facility), own in gone.group_by("patient_id", "facility"):
        written = "\0".join(own["text"].unique())
        for example in examples:
            if not example.patient_id and example.note_id not in staying and example.text in written:
                yield Trace(patient_id, facility, example.note_id, text_hash(example.text))
