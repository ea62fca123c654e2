"""The steps that take in people's corrections of facts: `corrections`, and the 4M task's `site_reader`."""

from functools import partial

from chartsift.ingest.people import KnownPeople
from chartsift.pipeline.build import StepInputs
from chartsift.pipeline.jobs import INGEST, LEARN
from chartsift.pipeline.sources import FACT_CORRECTIONS, FORGOTTEN_FILE, NOTE_SETTINGS, VOCABULARY
from chartsift.pipeline.step import step
from chartsift.pipeline.stored import gold_in, notes_by_id
from chartsift.pipeline.tables import (
    CORRECTIONS,
    GOLD,
    MISREAD,
    RAW_NOTES,
    ROSTER,
    SETTINGS,
    SITE_READER,
    STATED_MEANINGS,
)
from chartsift.store.parquet import StoredTable
from chartsift.surveillance.correction_tables import correction_tables
from chartsift.surveillance.corrections import CorrectionReader
from chartsift.surveillance.roster import residents_of
from chartsift.surveillance.site_reader import train_site_reader


@step(
    INGEST,
    [CORRECTIONS, STATED_MEANINGS, MISREAD],
    [FACT_CORRECTIONS, RAW_NOTES, ROSTER, SETTINGS, VOCABULARY, FORGOTTEN_FILE, NOTE_SETTINGS],
    code=["surveillance", "ingest", "labels", "text"],
)
def corrections(inputs: StepInputs) -> StoredTable:
    """A row is a person's correction of a fact, found in its note."""
    notes, vocabulary = inputs.table(RAW_NOTES).scan(), inputs.value(VOCABULARY)
    [(task, default_facility)] = inputs.table(SETTINGS).read().select("care_task", "default_facility").rows()
    found = []
    if rows := inputs.value(FACT_CORRECTIONS):
        people = KnownPeople(residents_of(inputs.table(ROSTER).read(), notes, default_facility))
        lookup = partial(notes_by_id, inputs.table, inputs.value(FORGOTTEN_FILE))
        found = list(CorrectionReader(lookup, people, vocabulary, inputs.value(NOTE_SETTINGS)).read(rows))
    tables = correction_tables(found, notes, task, vocabulary)
    return inputs.save(
        {CORRECTIONS: tables["corrections"], STATED_MEANINGS: tables["stated_meanings"], MISREAD: tables["misread"]},
        unapplied=[each.fault for each in found if each.fault],
    )


@step(
    LEARN,
    [SITE_READER],
    [MISREAD, GOLD],
    code=["surveillance", "models", "labels/split.py", "text"],
    narrowed={MISREAD: lambda state, *_: (stored := state.find(MISREAD)) and stored.version},
)
def site_reader(inputs: StepInputs) -> StoredTable:
    """What the reader has learned from corrections of misread words. Those of held-out residents only score it."""
    gold = gold_in(inputs.table(GOLD)).examples
    adapter, counts = train_site_reader(inputs.table(MISREAD).read(), gold, inputs.runtime)
    return inputs.save({SITE_READER: adapter}, **counts)
