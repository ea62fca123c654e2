"""`chartsift lineage`: traces a published row back to everything that it was made from."""

import json
from typing import Annotated, Any

import typer
import yaml

from chartsift.cli.options import ProjectOption
from chartsift.cli.output import JsonOption, print_json, show
from chartsift.core.errors import UserError
from chartsift.core.files import read_json
from chartsift.models.shipped import MEANINGS, read_card
from chartsift.project import Project
from chartsift.store.warehouse import open_warehouse, prefer_built_in, records

_READER_MENTIONS = """from facts anti join entities using (entity_id) where $1 in (entity_id, note_id)
    order by start_char, entity_id"""


def lineage(
    name: Annotated[str, typer.Argument(metavar="ID", help="An entity_id, metric_id, note_id or model version.")],
    project: ProjectOption,
    as_json: JsonOption = False,
) -> None:
    """Trace an entity or a metric back to its source file, checkpoint, labels and adjudications."""
    found = trace(project, name)
    if as_json:
        print_json(found)
    else:
        show(yaml.safe_dump(json.loads(json.dumps(found, default=str)), sort_keys=False, allow_unicode=True, width=120))


def trace(project: Project, name: str) -> dict[str, Any]:
    """Gather the rows, checkpoints and labels behind an entity's, a metric's or a note's id, or a model version."""
    with open_warehouse(project.warehouse) as db:
        prefer_built_in(db)
        entities = records(db, "from entities where $1 in (entity_id, note_id)", name)
        mentions = records(db, _READER_MENTIONS, name)
        note_id = next((row["note_id"] for row in [*entities, *mentions]), name)
        found: dict[str, list[dict[str, Any]]] = {
            "metrics": records(db, "from metrics where metric_id = ?", name),
            "entities": entities,
            "facts": mentions,
            "answers": records(db, "select * exclude (evidence) from note_answers where note_id = ?", name),
            "notes": records(db, "select * exclude (text) from notes where note_id = ?", note_id),
            "note_versions": records(
                db, "select * exclude (text) from note_versions where $1 in (note_id, former_id, replaced_by)", note_id
            ),
            "coverage": [] if entities or mentions else records(db, "from coverage where note_id = ?", note_id),
            "adjudications": records(db, "from adjudications where note_id = ?", note_id),
        }
    versions = {row["model_version"] for rows in found.values() for row in rows if row.get("model_version")}
    cards = [project.registry.get(version).card for version in sorted(filter(project.registry.has, {*versions, name}))]
    found["checkpoints"] = [card.model_dump(exclude={"task": {"labels", "items"}}) for card in cards]
    found["reader"] = [read_card(MEANINGS)] if mentions else []
    used = [(card.task.name, card.gold_version, "training") for card in cards]
    used += [(metric["task"], metric["gold_version"], "scoring") for metric in found["metrics"]]
    found["labels"] = [
        {"used_for": use, **read_json(project.state / "gold" / task / f"{version}.json", {"gold_version": version})}
        for task, version, use in used
        if version
    ]
    if not any(found.values()):
        raise UserError("No entity, metric, note or model has that id. See the columns entity_id and metric_id.")
    return {part: [_without_nulls(row) for row in rows] for part, rows in found.items() if rows}


def _without_nulls(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value is not None}
