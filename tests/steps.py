"""Small projects of cues alone, built without Dagster or a model; and a search of every byte that they hold."""

import gzip
import io
import zipfile

import duckdb
import polars as pl
from sites import WOUNDS, Site

from chartsift.pipeline.intake import months_of, take_in
from chartsift.pipeline.learning import FAST_STEPS
from chartsift.pipeline.months import build_notes, build_sections, unsectioned
from chartsift.pipeline.plan import learning_is_stale, months_to_serve
from chartsift.pipeline.problems import attempt
from chartsift.pipeline.publishing import publish
from chartsift.pipeline.serving import build_findings
from chartsift.project import Project

MARKER = "Zebulon9371"


def cue_site(root):
    site = Site(root)
    site.write("chartsift.toml", "")
    site.write("tasks/wounds.yaml", WOUNDS)
    return site


def build(site):
    project = Project(site.root)
    take_in(project)
    for month in unsectioned(project):
        build_notes(project, month)
        build_sections(project, month)
    for task in project.task_names:
        for step in FAST_STEPS.values() if learning_is_stale(project, task) else []:
            step(project, task)
        for month in months_to_serve(project, task):
            build_findings(project, task, month, months_of(project))
    attempt(project, "warehouse", lambda: publish(project))
    return project


def taken(site, *columns):
    return take_in(Project(site.root)).read().select(columns or "note_id").rows()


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
