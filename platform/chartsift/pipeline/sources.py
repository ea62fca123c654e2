"""Declares the user's files and settings that steps read. Each is a source asset in Dagster's graph."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from pydantic_core import to_jsonable_python

from chartsift.core.files import input_files
from chartsift.core.hashing import digest, file_hash
from chartsift.ingest.folder import list_notes
from chartsift.project import Project
from chartsift.review.acknowledgements import FILE as ACKNOWLEDGEMENTS_FILE
from chartsift.store.sql_models import files_read, site_sql, sql_models
from chartsift.surveillance.corrections import FILE as CORRECTIONS_FILE
from chartsift.surveillance.corrections import correction_sheet
from chartsift.surveillance.roster import find_roster, load_roster, newest_sheet, roster_facts
from chartsift.surveillance.vocabulary import VOCABULARY_FILE, read_vocabulary
from chartsift.tasks.load import site_files

T = TypeVar("T")
OptionalPath = TypeVar("OptionalPath", Path, Path | None)


@dataclass(frozen=True)
class Source(Generic[T]):
    """Something of the user's that a step reads. Both functions take the project and the task's name."""

    name: str  # of its asset
    label: str = field(compare=False)  # what `status` calls it
    read: Callable[[Project, str], T] = field(compare=False)
    # Returns what must change for its readers to go stale. It never fails on an invalid file.
    state: Callable[[Project, str], object] = field(compare=False)
    task: str = ""

    def of(self, task: str) -> Self:
        """Return the source for one task, if each task has its own."""
        if "{task}" not in self.name:
            return self
        return replace(self, name=self.name.format(task=task), label=self.label.format(task=task), task=task)

    def version(self, project: Project) -> str:
        return digest(to_jsonable_python(self.state(project, self.task)))


def file_hashes(paths: Iterable[Path | None], root: Path) -> dict[str, str]:
    """Return the hash of each file that exists, by its name under `root`."""
    hashes = {}
    for path in filter(None, paths):
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
        try:
            hashes[name] = file_hash(path)
        except FileNotFoundError:
            continue
        except OSError:  # the step that reads it names the cause
            hashes[name] = "unreadable"
    return hashes


def _files(
    name: str, label: str, path: Callable[[Project, str], Path | None], read: Callable[[Project, str], T]
) -> Source[T]:
    """Declare a file, or a folder of files, by its content."""

    def state(project: Project, task: str) -> object:
        return file_hashes(input_files(top), project.root) if (top := path(project, task)) else {}

    return Source(f"files/{name}", label, read, state)


def _path(name: str, label: str, path: Callable[[Project, str], OptionalPath]) -> Source[OptionalPath]:
    return _files(name, label, path, path)


def _setting(name: str, label: str, read: Callable[[Project, str], T]) -> Source[T]:
    return Source(f"settings/{name}", label, read, read)


def _models(name: str, label: str, names: Callable[[Project], Iterable[str]], *also: str) -> Source[None]:
    """Declare some models by their names, their servers, and the files of those that are folders."""

    def state(project: Project, _: str) -> object:
        settings, named = project.config.models, list(names(project))
        folders = [Path(model) for model in named if Path(model).is_absolute()]
        stamps = [(path.name, path.stat().st_mtime_ns) for folder in folders for path in sorted(folder.glob("*"))]
        servers = [settings.servers.get(model.partition(":")[2]) for model in named]
        return [named, stamps, servers, [getattr(settings, key) for key in also]]

    return Source(f"settings/{name}", label, lambda *_: None, state)


def _extractors(project: Project) -> list[str]:
    roles = project.config.models.by_role
    return [name for role in ("tagger", "language", "writer", "retriever", "reviser") for name in roles.get(role, ())]


def _care_task(project: Project, _: str) -> str | None:
    """Name the task whose labels are the 4Ms, if it is on."""
    return name if (name := project.config.surveillance.task) in project.task_names else None


def _sql_state(project: Project, _: str) -> object:
    if not list(site_sql(project.sql)):  # parsing the built-in models would take a third of `status`
        return {}
    models = [model for model in sql_models(project.sql) if not model.built_in]
    read = [file for model in models for file in files_read(model, project.root)]
    return file_hashes([*site_sql(project.sql), *read], project.root)


NOTE_FILES = Source("files/notes", "notes/", lambda project, _: project.notes, lambda p, _: list_notes(p.notes))
FORGOTTEN_FILE = _files("forgotten", "forgotten.csv", lambda p, _: p.forgotten, lambda p, _: p.exclusions)
ROSTER_FILE = _files(
    "roster",
    "the roster",
    lambda project, _: find_roster(project.root, project.config.surveillance.roster),
    lambda project, _: load_roster(project.root, project.config.surveillance.roster, project.config.notes),
)
# The same file as intake reads it: a faulty roster must not hold back new notes.
ROSTER_FACTS = Source(
    ROSTER_FILE.name,
    ROSTER_FILE.label,
    lambda project, _: roster_facts(project.root, project.config.surveillance.roster, project.config.notes),
    ROSTER_FILE.state,
)
PATIENTS_FILE = _path("patients", "patients.csv", lambda project, _: project.patients)
KNOWN_EVENTS_FILE = _path("known_events", "known_events.csv", lambda p, _: newest_sheet(p.root, "known_events"))
VOCABULARY = _files(
    "vocabulary",
    VOCABULARY_FILE,
    lambda project, _: project.root / VOCABULARY_FILE,
    lambda project, _: read_vocabulary(project.root / VOCABULARY_FILE),
)
ACKNOWLEDGEMENTS = _path("acknowledgements", ACKNOWLEDGEMENTS_FILE, lambda p, _: p.root / ACKNOWLEDGEMENTS_FILE)
FACT_CORRECTIONS = Source(
    "files/fact_corrections",
    CORRECTIONS_FILE,
    lambda project, _: correction_sheet(project.root).rows(),
    # The journal has the pages' changes while a spreadsheet keeps the file locked.
    lambda project, _: file_hashes(
        [project.root / CORRECTIONS_FILE, correction_sheet(project.root).journal], project.root
    ),
)
SQL_FILES = Source("files/sql", "sql/", lambda project, _: sql_models(project.sql), _sql_state)
TASK_FILE = _files("{task}/task", "its task file", lambda p, task: site_files(p.tasks).get(task), Project.task)
GOLD_FILES = _path("{task}/gold", "gold/{task}/", Project.gold)
ADJUDICATIONS = _path("{task}/adjudications", "adjudications/{task}.csv", Project.adjudications)

NOTE_SETTINGS = _setting("notes", "[notes]", lambda project, _: project.config.notes)
DATE_ORDER = _setting("date_order", "`date_order`", lambda project, _: project.config.notes.date_order)
SURVEILLANCE_SETTINGS = _setting("surveillance", "[surveillance]", lambda project, _: project.config.surveillance)
CARE_TASK = _setting("care_task", "the 4M task", _care_task)
POOL_SIZE = _setting("pool_size", "`pool_size`", lambda project, _: project.config.learning.pool_size)
QUEUE_SIZE = _setting("queue_size", "`queue_unlabelled`", lambda project, _: project.config.learning.queue_unlabelled)
FOLDS = _setting("folds", "`folds`", lambda p, _: (p.config.learning.folds, p.config.learning.fold_repeats))
CHAMPION_RULE = Source(
    "settings/champion_rule",
    "`margin` or `confidence`",
    lambda project, _: project.config.learning,
    lambda project, _: (project.config.learning.margin, project.config.learning.confidence),
)
PIN = _setting("{task}/pin", "its pin", lambda project, task: project.config.pins.get(task))
MODELS = _models("models", "[models]", _extractors, "device", "four_bit", "long_prompts")
TEACHER = _models("teacher", "the teacher", lambda project: [project.config.models.teacher_name])
SILVER_JUDGES = _models(
    "silver_judges",
    "the adjudicator or the skeptic",
    lambda project: [project.config.models.adjudicator_name, project.config.models.skeptic_name],
)
PHRASE_JUDGE = _models("judge", "the judge", lambda project: [project.config.models.judge_name])

AnySource = Source[Any]
