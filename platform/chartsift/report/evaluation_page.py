"""Writes a task's accuracy page: its model's scores, mistakes and earlier versions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from chartsift.core.files import write_text
from chartsift.metrics.mistakes import Errors
from chartsift.report.data_summary import HEADLINE_SCORES, DataSummary, SiteState
from chartsift.report.fact_accuracy import log_details
from chartsift.report.quotes import QueryRow, grouped
from chartsift.report.rendering import render, task_page
from chartsift.store.warehouse import records

_SCORES = "from metrics where model_version = ? and split != 'validation'"
_VERSIONS = f"""select * exclude (card) from model_versions left join ({HEADLINE_SCORES}) using (model_version)
    where task = ? order by created_at_utc desc"""


def write_evaluation_page(
    db: duckdb.DuckDBPyConnection, root: Path, site: SiteState, task_name: str, errors: Sequence[Errors]
) -> Path | None:
    """Write one task's accuracy page into the folder `root`, and return it. A task with no published model has none.

    `errors` are those of the published version, which is `model_version` in the warehouse's table `tasks`.
    """
    about = DataSummary(db, site)
    if not (task := next((task for task in about.tasks if task["task"] == task_name), None)):
        return None
    page = render("evaluation.html", about=about, **evaluation_page(db, task, errors))
    root.mkdir(mode=0o700, exist_ok=True)
    write_text(path := root / task_page(task_name, "evaluation"), page)
    return path


def evaluation_page(db: duckdb.DuckDBPyConnection, task: QueryRow, errors: Sequence[Errors]) -> dict[str, Any]:
    """Return the values of a published task's accuracy page."""
    scores = records(db, _SCORES, task["model_version"])
    # Mistakes from a later scoring than the warehouse's would not add up to its scores.
    scored = {(row["split"], row["gold_version"]) for row in scores}
    return {
        "task": task,
        "baseline": next((row["system"] for row in scores if row["system"] != "revised"), None),
        "scheme_names": {row["scheme"] for row in scores},
        "splits": {split: grouped(rows, "scheme") for split, rows in grouped(scores, "split").items()},
        "score": {(r["split"], r["scheme"], r["label"], r["system"], r["metric"]): r for r in scores},
        "errors": {found.split: found for found in errors if (found.split, found.gold_version) in scored},
        "log": log_details(db),
        "versions": records(db, _VERSIONS, task["task"]),
        "agreement": records(db, "from agreement where task = ?", task["task"]),
    }
