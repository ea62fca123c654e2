"""Self-contained HTML pages, made from the warehouse alone."""

from pathlib import Path
from typing import Any

import duckdb
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from chartsift.evaluate.tally import WHOSE
from chartsift.store.files import write_text
from chartsift.store.warehouse import records

_CHANGES_SHOWN = 500
_pages = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_reports(db: duckdb.DuckDBPyConnection, folder: Path) -> None:
    tasks = records(db, "from tasks where model_version is not null order by task")
    shared = {"whose": WHOSE, **records(db, "select max(written_at)::date as runs_to, count(*) as notes from notes")[0]}

    def write(name: str, template: str, **values: Any) -> None:
        write_text(folder / name, _pages.get_template(template).render(**shared, **values))

    for task in tasks:
        changes = _answer_changes if task["kind"] == "checklist" else _changes
        write(f"{task['task']}-evaluation.html", "evaluation.html", task=task, **_evaluation(db, task))
        write(f"{task['task']}-changes.html", "changes.html", task=task, **changes(db, task["task"]))
    coverage = records(db, "select task, status, reason, count(*) as notes from coverage group by all order by all")
    labels = records(db, "select task, label, count(*) as found from entities group by all order by all")
    answers = records(
        db,
        """select task, item, answer, count(*) as notes from note_answers
        where evidence is not null or source = 'person' group by all order by all""",
    )
    write("index.html", "index.html", tasks=tasks, answers=answers, coverage=coverage, labels=labels)


def _evaluation(db: duckdb.DuckDBPyConnection, task: dict[str, Any]) -> dict[str, Any]:
    scores = records(db, "from metrics where model_version = ? and split != 'validation'", task["model_version"])
    versions = records(
        db,
        """select versions.*, labels, value, low, high
        from model_versions as versions
        left join (
            from metrics where split = 'test' and system = 'revised' and label = 'micro' and metric = 'f1'
            qualify row_number() over (partition by model_version order by rowid) = 1
        ) using (model_version)
        where versions.task = ? order by created_at_utc desc""",
        task["task"],
    )
    return {
        "scores": scores,
        "versions": versions,
        "agreement": records(db, "from agreement where task = ?", task["task"]),
    }


def _changes(db: duckdb.DuckDBPyConnection, task: str) -> dict[str, Any]:
    totals = """select change, old_label, new_label, count(*) as n
        from entity_changes where task = ? group by all order by all"""
    shown = f"""select changes.*, notes.text[greatest(start_char - 59, 1):start_char] as before,
        notes.text[end_char + 1:end_char + 60] as after
        from entity_changes as changes join notes using (note_id)
        where task = ? order by written_at desc, note_id, start_char limit {_CHANGES_SHOWN}"""
    return {"totals": records(db, totals, task), "changes": records(db, shown, task)}


def _answer_changes(db: duckdb.DuckDBPyConnection, task: str) -> dict[str, Any]:
    totals = """select item as change, old_answer as old_label, new_answer as new_label, count(*) as n
        from answer_changes where task = ? group by all order by all"""
    shown = f"""select note_id, item as change, old_answer as old_label, new_answer as new_label, '' as before,
        coalesce(text[evidence_start + 1:evidence_end], '') as text, '' as after
        from answer_changes join notes using (note_id)
        where task = ? order by written_at desc, note_id, item limit {_CHANGES_SHOWN}"""
    return {"totals": records(db, totals, task), "changes": records(db, shown, task)}
