"""Finds and reads task files: the built-in ones, and a site's own."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from chartsift.core.errors import UserError
from chartsift.core.example import Example
from chartsift.core.hashing import unit_hash
from chartsift.core.settings import overlay, read_yaml, validate
from chartsift.tasks.markup import read_markup
from chartsift.tasks.task import SCHEMAS, Task

BUILTIN = Path(__file__).parent / "builtin"
_RESERVED = ("notes", "raw_notes", "rejected", "reports", "sections", "sql", "warehouse")
_STARTER_VALIDATION, _STARTER_TEST = 0.07, 0.05


def builtin_names() -> list[str]:
    return sorted(path.parent.name for path in BUILTIN.glob("*/task.yaml"))


def is_task_name(name: str) -> bool:
    """Tell whether a name can be a task's. It also names a folder and assets, so chartsift's own are refused."""
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)) and name.lower() not in _RESERVED


def site_files(folder: Path) -> dict[str, Path]:
    """Return the task files in a project's tasks/ folder, by task name."""
    paths = sorted(folder.glob("*"))
    return {p.stem: p for p in paths if p.suffix.lower() in (".yaml", ".yml") and not p.name.startswith((".", "~"))}


def load_task(name: str, folder: Path | None = None) -> Task:
    """Read a built-in task, or a site's file in `folder`. A file named after a built-in changes only its own keys."""
    site = site_files(folder).get(name) if folder else None
    if site and not is_task_name(name):
        raise UserError(
            f"tasks/{site.name}: rename it, in letters, digits and `_`, and as none of {', '.join(_RESERVED)}."
        )
    builtin = _read_builtin(name)
    if not site and not builtin:
        raise UserError(
            f"No task is named `{name}`. Use one of {', '.join(builtin_names())}, or add tasks/{name}.yaml."
        )
    file = f"tasks/{site.name}" if site else f"built-in task {name}"
    given = overlay(builtin, _read(site) if site else {})
    if builtin and given["kind"] != builtin["kind"]:
        raise UserError(f"{file}, at `kind`: the built-in task is `{builtin['kind']}`. Give yours another name.")
    if not (schema := SCHEMAS.get(str(given.get("kind")))):
        fault = "unknown" if "kind" in given else "missing"
        raise UserError(f"{file}, at `kind`: {fault}. Use one of {', '.join(SCHEMAS)}.")
    # A recipe's defaults depend on its phase, so a file that gives one key keeps that phase's others.
    defaults = {"training": schema.model_fields["training"].default.model_dump()}
    task = validate(schema, overlay(defaults, given) | {"name": name}, file)
    _check_labels(task, builtin, file)
    return task


def as_shipped(task: Task) -> Task | None:
    """Return the built-in task of this name and kind without a site's changes, or None if there is none."""
    shipped = load_task(task.name) if task.name in builtin_names() else None
    return shipped if shipped and shipped.kind == task.kind else None


def _check_labels(task: Task, builtin: dict[str, Any], file: str) -> None:
    if "labels" in builtin and (added := sorted(task.labels.keys() - builtin["labels"].keys())):
        raise UserError(
            f"{file}, at `labels`: the starter data has no {added[0]}. Give it a task file of another name."
        )
    for label, spec in task.labels.items():
        for pattern in spec.patterns:
            try:
                re.compile(pattern)
            except re.error as error:
                raise UserError(f"{file}, at `labels.{label}.patterns`: {error}. Mend the expression.") from None


@cache
def starter_examples(name: str) -> tuple[Example, ...]:
    """Return the synthetic, model-labelled examples that ship with a built-in task, split by a hash of their text."""
    paths = sorted((BUILTIN / name / "starter").glob("*.txt"))
    examples = []
    for example in {e.text: e for path in paths for e in read_markup(path)}.values():
        draw = unit_hash("starter", example.text)
        if draw < _STARTER_TEST:
            examples.append(replace(example, split="test"))
        else:
            examples.append(replace(example, split="validation" if draw > 1 - _STARTER_VALIDATION else "train"))
    return tuple(examples)


@cache  # a run loads each task dozens of times
def _read_builtin(name: str) -> dict[str, Any]:
    return _read(BUILTIN / name / "task.yaml") if name in builtin_names() else {}


def _read(path: Path) -> dict[str, Any]:
    return read_yaml(path, f"tasks/{path.name}", "`kind: spans` and `labels:`")
