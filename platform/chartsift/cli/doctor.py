"""`chartsift doctor`: shows how each file is read, the hardware, and the next run's time. It changes nothing."""

import os
import platform
import shutil
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import psutil
import torch
import typer

from chartsift.cli.options import ProjectOption
from chartsift.cli.output import FAILED, JsonOption, print_json, show_lists
from chartsift.core.errors import UserError
from chartsift.core.files import read_json
from chartsift.forget.screen import screened_notes
from chartsift.graph import staleness_of
from chartsift.ingest.intake import preview_folder
from chartsift.ingest.read import NOTE_SCHEMA, Intake
from chartsift.kinds import kind_of
from chartsift.kinds.extraction import extract_notes
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.hardware import dtype_name
from chartsift.models.hub import is_here, user_cache
from chartsift.models.runtime import Runtime
from chartsift.pipeline.jobs import LEARN
from chartsift.pipeline.stored import champion_version, months_of
from chartsift.pipeline.tables import COVERAGE
from chartsift.project import Project
from chartsift.surveillance.roster import roster_facts
from chartsift.tasks.load import as_shipped, starter_examples
from chartsift.tasks.task import Task

_ORDERS = {"mdy": "month first", "dmy": "day first"}
_GIB = 2**30
_SAMPLE_NOTES, _SAMPLE_SECONDS, _LONGEST = 512, 4, 20_000


class FileSummary(NamedTuple):
    """Says how one file is read. It quotes no cell but the header's."""

    file: str
    notes: int = 0
    rejected: dict[str, int] = {}  # noqa: RUF012  (rows, by reason)
    columns: dict[str, str] = {}  # noqa: RUF012  (ours to the file's)
    unread_columns: tuple[str, ...] = ()
    dates: str = ""
    fault: str | None = None


class TimeEstimate(NamedTuple):
    """Says how long a task will take over the notes that it has yet to read."""

    task: str
    notes: int
    seconds: float | None  # None where no model is ready to be timed
    timed: int  # the notes that it was timed on
    trains: bool  # training comes first, and is not in `seconds`


def doctor(project: ProjectOption, as_json: JsonOption = False) -> None:
    """Show how each file's columns and dates are read, the hardware, and how long the next run will take."""
    files, notes = summarize_files(project)
    machine, advice = _hardware(project), list(_advice(project, files))
    estimates, faults = [], []
    for name in project.task_names:
        try:
            dtype_name(project.config.models.device)
            models = kind_of(project.task(name)).models(project.config.models, True)
            if missing := sorted({model for model in models.values() if not is_here(model)}):
                advice.append(f"{name} may download {', '.join(missing)}. `chartsift models fetch` does that now.")
            estimates.append(_estimate_time(project, name, notes))
        except UserError as error:
            faults.append(str(error))
    faults = list(dict.fromkeys(faults))
    if as_json:
        rows = {"files": [file._asdict() for file in files], "estimates": [each._asdict() for each in estimates]}
        print_json(rows | {"hardware": machine, "advice": advice, "failed": faults})
    else:
        read = [line for file in files for line in _file_lines(file)]
        show_lists(
            {
                "Files": read or [f"None yet. Put them in {project.notes}."],
                "Hardware": [f"{key.replace('_', ' ')}: {value or 'none'}" for key, value in machine.items()],
                "Estimate of the next run's time": list(map(_estimate_line, estimates)),
                "Advice": advice,
                "Failed": faults,
            }
        )
    raise typer.Exit(FAILED if faults else 0)


def _file_lines(file: FileSummary) -> Iterator[str]:
    yield f"{file.file}: " + (f"not read: {file.fault}" if file.fault else f"{file.notes:,} rows read")
    if file.columns:
        yield "  columns: " + ", ".join(f"{ours} from {theirs}" for ours, theirs in file.columns.items())
    if file.unread_columns:
        yield f"  not read: {', '.join(file.unread_columns)}"
    if file.dates:
        yield f"  dates: {file.dates}"
    for reason, count in file.rejected.items():
        yield f"  {count:,} rejected: {reason}"


def _estimate_line(estimate: TimeEstimate) -> str:
    if not estimate.notes:
        reading = "no new notes to read"
    elif estimate.seconds is None:
        reading = f"{estimate.notes:,} notes to read; no model is ready to be timed, so there is no estimate"
    else:
        minutes = estimate.seconds / 60
        long = f"about {minutes:.0f} min" if minutes < 90 else f"about {minutes / 60:.1f} h"
        basis = f" (timed on {estimate.timed} of them)" if estimate.timed else ""
        reading = f"{estimate.notes:,} notes to read, {'under a minute' if minutes < 1 else long}{basis}"
    training = ". Training comes first and takes minutes; a new champion reads every note again" * estimate.trains
    return f"{estimate.task}: {reading}{training}"


def summarize_files(project: Project) -> tuple[list[FileSummary], pl.DataFrame]:
    """Read notes/, and return a summary of each file and the notes that a run would keep."""
    found, frames, texts = [], [pl.DataFrame(schema=NOTE_SCHEMA)], 0
    roster = roster_facts(project.root, project.config.surveillance.roster, project.config.notes)
    for name, intake in preview_folder(project.notes, project.config.notes, roster).items():
        if isinstance(intake, UserError):
            found.append(FileSummary(name, fault=str(intake).removeprefix(f"{name}: ")))
            continue
        frames.append(intake.notes)
        if intake.notes.height == 1 and not intake.columns:
            texts += 1
        else:
            found.append(_summarize(name, intake, project.config.notes.time_zone))
    plain = [FileSummary("*.txt", texts, dates="none: each file is one note, with no patient or date")] * bool(texts)
    try:
        return found + plain, screened_notes(project, frames)
    except UserError as error:  # whose notes are whose is not known, so none may reach a model
        return [*found, *plain, FileSummary(project.forgotten.name, fault=str(error))], frames[0]


def _summarize(name: str, intake: Intake, zone: str | None) -> FileSummary:
    times = intake.notes["written_at"]
    parts = [f"{times.min():%Y-%m-%d %H:%M} to {times.max():%Y-%m-%d %H:%M}"] if times.count() else []  # type: ignore[str-bytes-safe]
    parts += [_ORDERS[intake.date_order]] if intake.date_order else []
    parts += [f"in {zone}" if zone else "as written, since no time_zone is set"] if times.count() else []
    parts += [f"{times.null_count():,} undated"] if times.null_count() else []
    # With only one usual name in it, the "header" may be a row of data.
    columns = intake.cells.columns if intake.cells is not None and len(intake.columns) > 1 else []
    return FileSummary(
        name,
        intake.notes.height,
        dict(intake.rejected["reason"].value_counts().sort("reason").rows()),
        {str(ours): theirs for ours, theirs in intake.columns.items()},
        tuple(column for column in columns if column not in ("row_number", *intake.columns.values())),
        ", ".join(parts),
    )


def _hardware(project: Project) -> dict[str, Any]:
    return {
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "threads": torch.get_num_threads(),
        "cpu_number_format": dtype_name("cpu"),
        "memory_gib": round(psutil.virtual_memory().total / _GIB, 1),
        "free_disk_gib": round(shutil.disk_usage(project.root).free / _GIB, 1),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "device_in_use": project.config.models.device,
    }


def _advice(project: Project, files: list[FileSummary]) -> Iterator[str]:
    tables = [reading for reading in files if reading.columns and reading.notes]
    for ours, loss in (("patient_id", "`forget` and the split by patient"), ("written_at", "months and trends")):
        if lacking := [reading.file for reading in tables if ours not in reading.columns]:
            more = f" and {len(lacking) - 1} more" * (len(lacking) > 1)
            yield f"{lacking[0]}{more}: no column is read as {ours}, which {loss} need. Name one under [notes.columns]."
    shown = sorted(p.name for p in project.root.iterdir() if p != project.config_file and _others_can_open(p))
    if os.name == "posix" and _others_can_open(project.root) and shown:
        yield f"Other accounts can read {', '.join(shown)}. `chmod 700` on the project's folder stops that."


def _others_can_open(path: Path) -> bool:
    return path.exists() and bool(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _estimate_time(project: Project, name: str, notes: pl.DataFrame) -> TimeEstimate:
    """Time a task on a sample of the notes that it has not read. Nothing is downloaded, trained or stored."""
    task, champion = project.task(name), champion_version(project, name)
    read = [project.store.find(COVERAGE.of(name, champion, month)) for month in months_of(project)]
    if done := [entry.scan().filter(pl.col("status") != "failed").select("note_id") for entry in read if entry]:
        notes = notes.join(pl.concat(done).collect(), on="note_id", how="anti")
    texts = notes["text"].unique(maintain_order=True)  # equal texts reach a model once
    characters = int(texts.str.len_chars().cast(pl.Int64).sum())
    labelled = any(project.gold(name).glob("*")) or project.adjudications(name).exists()
    checkpoint = project.registry.get(champion) if champion else _starter(task, project)
    state = staleness_of(project)
    is_stale = bool(state.stale(state.graph.of_job(LEARN, name)))
    trains = is_stale and (labelled or (not checkpoint and bool(starter_examples(name))))
    if not characters:
        return TimeEstimate(name, 0, 0, 0, trains)
    downloaded = checkpoint and all(is_here(model.name, model.revision) for model in checkpoint.card.models.values())
    if checkpoint and downloaded and (checkpoint.weights or not trains):
        rate, timed = _time_sample(checkpoint, texts.sample(min(_SAMPLE_NOTES, len(texts)), seed=0), project)
        return TimeEstimate(name, notes.height, rate * characters, timed, trains)
    uses_models = kind_of(task).models(project.config.models, trains)
    return TimeEstimate(name, notes.height, None if uses_models else 0, 0, trains)


def _starter(task: Task, project: Project) -> Checkpoint | None:
    """Return the task's starter, if it is ready-made or another of this user's projects has trained it."""
    registry, wanted = CheckpointRegistry(user_cache()), task.model_dump(mode="json")
    if (
        task == as_shipped(task)
        and (trainer := Trainer(kind_of(task), Runtime(project.config.models), registry)).ships_whole
    ):
        return trainer.starter()
    cards = sorted(registry.root.glob("checkpoints/[!.]*/card.json"), key=lambda path: -path.stat().st_mtime)
    return next((registry.get(path.parent.name) for path in cards if read_json(path)["task"] == wanted), None)


def _time_sample(checkpoint: Checkpoint, texts: pl.Series, project: Project) -> tuple[float, int]:
    """Return the seconds that a character takes, and the notes timed. Rounds double until the time is up."""
    runtime, sample = Runtime(project.config.models), [(str(n), text[:_LONGEST]) for n, text in enumerate(texts)]
    extract_notes(checkpoint, sample[:2], runtime)  # loads the models
    seconds, rates, timed = list[float](), [], 0
    while (part := sample[timed : 2 * timed + 2]) and sum(seconds[1:]) < _SAMPLE_SECONDS:
        start = time.perf_counter()
        extract_notes(checkpoint, part, runtime)
        seconds.append(time.perf_counter() - start)
        rates.append(seconds[-1] / sum(len(text) for _, text in part))
        timed += len(part)
    # A model that loads late slows one round, and the last rounds are the ones that batch as a run does.
    return min(rates[-2:]), timed
