"""Clinical text in, tables out, with local models only."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from chartsift.api import Extractor

# These libraries read their switches on import, so they are set before any of them loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
# By default torch's threads spin while they wait, which on a busy machine takes the core from the one at work.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def load(task: str, project: str | Path | None = None) -> "Extractor":
    """The model in service for a task: a project's champion, or a built-in task's starter when there is no project."""
    from chartsift.api import Extractor
    from chartsift.project import Project

    return Extractor(task, None if project is None else Project(project))


def connect(project: str | Path = ".") -> "DuckDBPyConnection":
    """Open a project's newest warehouse, read-only, whatever connections to an earlier one are still open."""
    from chartsift.project import Project
    from chartsift.store.warehouse import open_warehouse

    return open_warehouse(Project(project).warehouse)
