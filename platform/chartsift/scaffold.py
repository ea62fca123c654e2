"""Makes new projects, empty or from a sample."""

import csv
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import tomlkit
import tzlocal

from chartsift.core.errors import UserError
from chartsift.core.files import write_text
from chartsift.ingest.settings import NoteSettings
from chartsift.labels.decisions import adjudication_sheet
from chartsift.models.settings import PROFILES
from chartsift.project import CONFIG_FILE, Project
from chartsift.tasks.load import builtin_names, site_files

SAMPLES = Path(__file__).parent / "sample"
NURSING_HOME_TASK = "four_ms"  # its sample ends yesterday, and starts with no labels
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DEMO_MARK = "# The sample project."
_UTC = r"(Etc/)?(UTC|UCT|Universal|Zulu|Greenwich|GMT[-+]?0?)"
_TEMPLATE = """\
profile = "{profile}"
tasks = {tasks}  # the files in tasks/ are on too

# Any hub name or local folder may replace a model.
[models]
{models}
[notes]
{time_zone}  # where the facility is; times in UTC are moved to it
# date_order = "mdy"  # or "dmy"; needed only when a file's dates do not tell

# Only for columns whose names chartsift does not recognise.
[notes.columns]
# text = "Narrative"

# A roster.csv beside this file lets names and rooms find their residents.
[surveillance]
# shifts = {{day = "07:00", evening = "15:00", night = "23:00"}}

# To open `chartsift ui` from other machines. Behind a proxy on this machine, set only `url`.
[ui]
# host = "0.0.0.0"
# url = "https://care.example.org:3000"
# certificate = "care.crt"  # PEM files, by their paths from this folder
# key = "care.key"
# idle_minutes = 30  # how long a browser stays signed in without use
"""
_NO_TIME_ZONE = '# time_zone = "America/Chicago"'
_DEMO_SETTINGS = "\n[learning]\npool_size = 40\nfolds = 2\nqueue_unlabelled = 10\n"
_SMALL_TEACHER = {"teacher": "google/flan-t5-small"}


def make_project(root: Path, tasks: Sequence[str], profile: str = "cpu") -> Path:
    """Make a folder a project, keeping whatever notes, tasks and gold it holds already."""
    if (root / CONFIG_FILE).exists():
        raise UserError(f"{root} is a project already. Edit its {CONFIG_FILE}, or name another folder.")
    _write_project(root, tasks, profile, {}, machine_time_zone())
    return root


def make_demo(root: Path, task: str = NURSING_HOME_TASK) -> Path:
    """Make a sample project in an empty folder, or return the one that is there already."""
    config = root / CONFIG_FILE
    if config.exists() and config.read_text(encoding="utf-8").startswith(_DEMO_MARK):
        if not (root / "gold" / task).is_dir():
            raise UserError(f"{root} holds the demo of another task. Name a new folder.")
        return root
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} is not empty. Name a new folder for the demo.")
    _check_task_names([task], root)
    shutil.copytree(SAMPLES / task, root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    if task == NURSING_HOME_TASK:
        _shift_dates(sorted(root.rglob("*.csv")), date.today() - timedelta(1))
    models = _SMALL_TEACHER if task == NURSING_HOME_TASK else {}
    _write_project(root, [task], "cpu", models, None, f"{_DEMO_MARK} All of its text is synthetic.\n", _DEMO_SETTINGS)
    return root


def add_demo_corrections(demo: Project) -> bool:
    """Move the labels that wait in the demo's corrections/ into use, and tell whether any waited.

    They are moved only once, and whatever the user has labelled or decided comes first.
    """
    labels, decisions = (demo.root / "corrections" / name for name in ("model_labelled.csv", "adjudications.csv"))
    if not decisions.exists():
        return False
    if labels.exists() and not (target := demo.gold(NURSING_HOME_TASK) / labels.name).exists():
        labels.rename(target)
    sheet = adjudication_sheet(demo.adjudications(NURSING_HOME_TASK))
    decided = {row.get("note_id") for row in sheet.rows()}
    rows = csv.DictReader(decisions.read_text(encoding="utf-8").splitlines())
    sheet.append(row for row in rows if row["note_id"] not in decided)
    decisions.unlink()
    with suppress(OSError):  # it holds a file of the user's
        decisions.parent.rmdir()
    return True


def machine_time_zone() -> str | None:
    """Return this machine's IANA time zone. UTC counts as none, as servers are set to it wherever they stand."""
    with suppress(LookupError, ValueError):
        if (name := tzlocal.get_localzone_name()) and not re.fullmatch(_UTC, name):
            return NoteSettings(time_zone=name).time_zone
    return None


def _shift_dates(files: Sequence[Path], last_day: date) -> None:
    """Move every date in some files by the same number of days, so that the latest is `last_day`."""
    texts = {file: file.read_text(encoding="utf-8") for file in files}
    shift = last_day - date.fromisoformat(max(_ISO_DATE.findall("\n".join(texts.values()))))
    for file, text in texts.items():
        write_text(file, _ISO_DATE.sub(lambda day: str(date.fromisoformat(day[0]) + shift), text))


def _check_task_names(tasks: Sequence[str], root: Path) -> None:
    if unknown := [task for task in tasks if task not in [*builtin_names(), *site_files(root / "tasks")]]:
        raise UserError(
            f"No built-in task is named `{unknown[0]}`. Use one of {', '.join(builtin_names())}; "
            "a task of your own is a file in tasks/."
        )


def _write_project(
    root: Path,
    tasks: Sequence[str],
    profile: str,
    models: Mapping[str, str],
    zone: str | None,
    head: str = "",
    tail: str = "",
) -> None:
    _check_task_names(tasks, root)
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in ["notes", "tasks", "adjudications", "sql", *(f"gold/{task}" for task in tasks)]:
        (root / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    names = tomlkit.item(list(dict.fromkeys(tasks))).as_string()
    time_zone = f'time_zone = "{zone}"' if zone else _NO_TIME_ZONE
    roles = tomlkit.dumps({**PROFILES[profile], **models})
    body = _TEMPLATE.format(profile=profile, tasks=names, time_zone=time_zone, models=roles)
    write_text(root / CONFIG_FILE, head + body + tail)
