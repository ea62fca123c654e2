"""Small projects of cues alone, built without Dagster or a model; and a search of every byte that they hold."""

import gzip
import io
import zipfile

import duckdb
import polars as pl
from sites import WOUNDS, Site

from chartsift.core.errors import UserError
from chartsift.pipeline.build import build_step
from chartsift.pipeline.tables import RAW_NOTES
from chartsift.project import Project
from chartsift.runner import Runner

MARKER = "Zebulon9371"


def cue_site(root):
    site = Site(root)
    site.write("chartsift.toml", "")
    site.write("tasks/wounds.yaml", WOUNDS)
    return site


class PlainRunner(Runner):
    """Builds the steps that `run` would, in its order, but without Dagster. The first failure is raised."""

    def __init__(self, site):
        super().__init__(Project(site.root), print)

    @property
    def _runs(self):
        return self

    def start(self, state, steps, months, redo=False):
        for step in steps:
            build_step(self.project, state.graph, step, months, redo)
        return []


class PlainRuns:
    """Stands in for Dagster's runs, whose records take most of a small project's time. Failures are returned."""

    def __init__(self, project):
        self.project = project

    def start(self, state, steps, months, redo=False):
        errors, failed = [], set()
        for step in steps:
            if failed.intersection(state.graph.parents(step)):
                failed.add(step)
                continue
            try:
                build_step(self.project, state.graph, step, months if step.monthly else (), redo)
            except UserError as error:
                errors.append(str(error))
                failed.add(step)
        return errors


def build(site, full=False):
    (runner := PlainRunner(site)).everything(full)
    return runner.project


def taken(site, *columns):
    (runner := PlainRunner(site)).up_to(RAW_NOTES)
    return runner.project.store.get(RAW_NOTES).read().select(columns or "note_id").rows()


def holders(folder, words=MARKER):
    """The files that hold the words in any letter case, as they are or decompressed. Free pages count."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith(".safetensors"))
    spellings = [words.lower().encode(encoding) for encoding in ("utf-8", "utf-16-le")]
    return {
        path.relative_to(folder).as_posix()
        for path in files
        if any(spelling in content.lower() for content in _contents(path) for spelling in spellings)
    }


def _contents(path):
    yield (data := path.read_bytes())
    if data.startswith(b"PAR1"):
        yield repr(pl.read_parquet(io.BytesIO(data)).rows()).encode()
    elif data.startswith(b"\x1f\x8b"):
        yield gzip.decompress(data)
    elif data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
    elif data[8:12] == b"DUCK":
        with duckdb.connect(path, read_only=True) as db:
            for schema, table in db.sql("select schema_name, table_name from duckdb_tables()").fetchall():
                yield repr(db.sql(f'from "{schema}"."{table}"').fetchall()).encode()
