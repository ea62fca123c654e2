"""The steps that prepare what is known of residents, from the site's own files and from the notes."""

from chartsift.kinds.checklist.note_filter import read_index_dates
from chartsift.models.reader import TRUNK
from chartsift.models.shipped import ready_made
from chartsift.pipeline.build import StepInputs
from chartsift.pipeline.jobs import INGEST, SECTION
from chartsift.pipeline.sources import (
    CARE_TASK,
    FORGOTTEN_FILE,
    KNOWN_EVENTS_FILE,
    NOTE_SETTINGS,
    PATIENTS_FILE,
    ROSTER_FILE,
    SURVEILLANCE_SETTINGS,
    VOCABULARY,
)
from chartsift.pipeline.step import step
from chartsift.pipeline.tables import (
    CLUES,
    CONCEPTS,
    DRUG_CLASSES,
    INDEX_DATES,
    KNOWN_EVENTS,
    NOTES,
    PSYCHOTROPICS,
    RAW_NOTES,
    READINGS,
    ROSTER,
    SETTINGS,
    SHIFTS,
)
from chartsift.store.parquet import StoredTable
from chartsift.surveillance.attribution import ResidentDirectory
from chartsift.surveillance.known_events import known_events_table
from chartsift.surveillance.roster import residents_of, stays_of
from chartsift.surveillance.tables import clues_table, readings_table, settings_tables, vocabulary_tables


@step(
    INGEST,
    [ROSTER, SETTINGS, SHIFTS],
    [RAW_NOTES, ROSTER_FILE, FORGOTTEN_FILE, NOTE_SETTINGS, SURVEILLANCE_SETTINGS],
    code=["surveillance", "ingest"],
)
def roster(inputs: StepInputs) -> StoredTable:
    """A row is a resident's stay in a room, with ids spelt as the notes spell them. The shifts come with it."""
    exclusions, listed = inputs.value(FORGOTTEN_FILE)(), inputs.value(ROSTER_FILE)
    stays, facility = stays_of(listed.filter(~exclusions.covers_rows(listed)), inputs.table(RAW_NOTES).scan())
    tables = settings_tables(inputs.value(SURVEILLANCE_SETTINGS), facility)
    return inputs.save({ROSTER: stays, SETTINGS: tables["settings"], SHIFTS: tables["shifts"]})


@step(INGEST, [CONCEPTS, DRUG_CLASSES, PSYCHOTROPICS], [VOCABULARY], code=["surveillance"])
def vocabulary(inputs: StepInputs) -> StoredTable:
    """A row is a concept, built in or the site's own. The high-risk and psychotropic drug classes come with it."""
    tables = vocabulary_tables(inputs.value(VOCABULARY))
    return inputs.save({table: tables[str(table.sql)] for table in (CONCEPTS, DRUG_CLASSES, PSYCHOTROPICS)})


@step(
    INGEST,
    [KNOWN_EVENTS],
    [KNOWN_EVENTS_FILE, RAW_NOTES, ROSTER, SETTINGS, VOCABULARY, FORGOTTEN_FILE, NOTE_SETTINGS],
    code=["surveillance", "ingest", "text"],
)
def known_events(inputs: StepInputs) -> StoredTable:
    """A row is an event in the site's own log, with its resident spelt as the notes spell them."""
    if not (path := inputs.value(KNOWN_EVENTS_FILE)):
        return inputs.save({KNOWN_EVENTS: KNOWN_EVENTS.frame()})
    stays, default_facility = inputs.table(ROSTER).read(), inputs.table(SETTINGS).read()["default_facility"].item()
    everyone = residents_of(stays, inputs.table(RAW_NOTES).scan(), default_facility)
    settings, exclusions = inputs.value(NOTE_SETTINGS), inputs.value(FORGOTTEN_FILE)()
    table = known_events_table(path, settings, inputs.value(VOCABULARY), exclusions, stays, everyone)
    return inputs.save({KNOWN_EVENTS: table})


@step(INGEST, [INDEX_DATES], [RAW_NOTES, PATIENTS_FILE, NOTE_SETTINGS], code=["kinds", "ingest", "labels"])
def index_dates(inputs: StepInputs) -> StoredTable:
    """A row is a patient's index date, around which a checklist's window lies."""
    rows = read_index_dates(inputs.value(PATIENTS_FILE), inputs.value(NOTE_SETTINGS), inputs.table(RAW_NOTES).scan())
    return inputs.save({INDEX_DATES: INDEX_DATES.frame(rows)})


@step(SECTION, [CLUES], [NOTES, ROSTER, VOCABULARY], code=["surveillance", "text"], aligned_with=[NOTES])
def clues(inputs: StepInputs) -> StoredTable:
    """A row is a clue to whom a note is about: a resident's name or room in it, or that it went to everyone."""
    directory = ResidentDirectory(inputs.table(ROSTER).read())
    return inputs.save({CLUES: clues_table(inputs.table(NOTES).read(), directory, inputs.value(VOCABULARY))})


@step(
    SECTION,
    [READINGS],
    [NOTES, CARE_TASK],
    code=["surveillance/reading.py", "surveillance/tables.py", "models", "text"],
    aligned_with=[NOTES],
)
def readings(inputs: StepInputs) -> StoredTable:
    """A row is a note, with what the shipped reader says of its words. Without the 4M task there are none."""
    notes = inputs.table(NOTES).read()
    wanted = notes if (task := inputs.value(CARE_TASK)) else notes.clear()
    shares_its_tagger = ready_made(task or "") == TRUNK
    return inputs.save({READINGS: readings_table(wanted, inputs.earlier(READINGS), inputs.runtime, shares_its_tagger)})
