"""Works out whom rows with no patient id are about, by the warehouse's own rules, before they are stored."""

import glob
from contextlib import suppress

import polars as pl

from chartsift.core.errors import UserError
from chartsift.core.files import scratch
from chartsift.forget import IsForgotten
from chartsift.ingest.exclusions import ExclusionList
from chartsift.ingest.people import split_name_and_id
from chartsift.pipeline.tables import CORRECTIONS
from chartsift.project import Project
from chartsift.store.sql_models import sql_models
from chartsift.store.warehouse import open_warehouse
from chartsift.surveillance.attribution import ResidentDirectory
from chartsift.surveillance.corrections import correction_sheet, moved_notes
from chartsift.surveillance.roster import STAY_SCHEMA, load_roster, stays_of
from chartsift.surveillance.tables import clues_table, settings_tables
from chartsift.surveillance.vocabulary import VOCABULARY_FILE, read_vocabulary


def with_attributed_patients(project: Project, rows: pl.DataFrame, exclusions: ExclusionList) -> pl.DataFrame:
    """Fill in `patient_id` wherever a name, a room or a thread tells it. `rows` come from `exported_rows`."""
    unnamed = pl.col("patient_id").is_null()
    if not rows["patient_id"].has_nulls():
        return rows
    # Each version of a note is judged by itself, and once however many exports have it.
    version = pl.struct("note_id", "patient_id", "facility", "text").hash().cast(pl.String)
    in_doubt = rows.filter(unnamed | (pl.col("thread_id").is_not_null() & unnamed.any().over("thread_id")))
    notes = in_doubt.with_columns(note_id=version, text_hash=pl.col("text").hash(), month=pl.lit("")).unique("note_id")
    stays, facility = known_stays(project, rows, exclusions)
    sources = {
        "notes": notes,
        "clues": clues_table(notes, ResidentDirectory(stays), read_vocabulary(project.root / VOCABULARY_FILE)),
        "roster": stays,
        "corrections": CORRECTIONS.frame(),  # `moved_to_listed` applies them
        **settings_tables(project.config.surveillance, facility),
    }
    [model] = (model for model in sql_models(project.sql) if model.built_in and model.name == "attributions")
    with scratch(project.cache) as folder:
        folder.mkdir(mode=0o700)
        with open_warehouse(folder / "work.duckdb", read_only=False) as db:
            for name in model.reads:
                sources[name.removeprefix("raw_")].write_parquet(file := folder / f"{name}.parquet")
                db.register(name, db.read_parquet(glob.escape(str(file)), hive_partitioning=False))
            query = f"select note_id, patient_id from ({model.sql}) where basis != 'id' and patient_id is not null"
            whose = dict(db.execute(query).fetchall())
    worked_out = version.replace_strict(whose, default=None, return_dtype=pl.String)
    return rows.with_columns(pl.col("patient_id").fill_null(worked_out))


def moved_to_listed(project: Project, rows: pl.DataFrame, exclusions: ExclusionList) -> pl.Expr:
    """Return, for each row, the listed person whom somebody has said that its whole note is about."""
    moved: dict[str, str | None] = {}
    with suppress(UserError):  # `forget` lists a file that it cannot read
        moved = moved_notes(correction_sheet(project.root).rows())
    places = rows.filter(pl.col("note_id").is_in(list(moved))).select("note_id", "facility").rows()
    theirs = {note_id: moved[note_id] for note_id, facility in places if exclusions.covers(moved[note_id], facility)}
    return pl.col("note_id").replace_strict(theirs, default=None, return_dtype=pl.String)


def notes_that_name(stays: pl.DataFrame, rows: pl.DataFrame, is_forgotten: IsForgotten) -> list[str]:
    """Return the ids of the other notes that have, in any version, a forgotten person's name or their room that day."""
    theirs = [stay for stay in stays.iter_rows(named=True) if is_forgotten(None, stay["patient_id"], stay["facility"])]
    names = [stay | dict.fromkeys(["room", "admitted", "discharged"]) for stay in theirs]  # these outlast the stay
    directory = ResidentDirectory(pl.DataFrame([*theirs, *names], STAY_SCHEMA))
    notes = rows.select("note_id", "patient_id", "facility", "text", pl.col("written_at").dt.date()).unique()
    naming = {
        note_id
        for note_id, patient_id, facility, text, day in notes.iter_rows()
        if not is_forgotten(note_id, patient_id, facility)
        and any(clue.patient_id for clue in directory.clues(text, facility, day, first_names=True))
    }
    return sorted(naming)


def known_stays(project: Project, rows: pl.DataFrame, exclusions: ExclusionList) -> tuple[pl.DataFrame, str]:
    """Return the roster's stays with the names that only exports give, and the facility of notes that name none."""
    roster = load_roster(project.root, project.config.surveillance.roster, project.config.notes)
    # A listed person has no notes to tell their facility by, and the roster may not have its new name.
    listed = [
        stay | {"facility": entry.facility}
        for stay in roster.iter_rows(named=True)
        if exclusions.covers(stay["patient_id"], stay["facility"])
        for entry in exclusions.people_like(stay["patient_id"])
    ]
    stays, facility = stays_of(pl.concat([roster, pl.DataFrame(listed, STAY_SCHEMA)]), rows.lazy())
    exported = rows.filter("has_resident").select(
        "patient_id", pl.col("facility").fill_null(facility), "exported_patient", "patient_name"
    )
    unlisted = exported.unique().join(stays.drop_nulls("name"), on=["patient_id", "facility"], how="anti")
    names = [
        {"patient_id": patient_id, "facility": site, "name": split_name_and_id(written or "")[0] or name}
        for patient_id, site, written, name in unlisted.iter_rows()
    ]
    return pl.concat([stays, pl.DataFrame(names, STAY_SCHEMA)]), facility
