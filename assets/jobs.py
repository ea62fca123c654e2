"""The five jobs over the graph."""

from typing import Any

import dagster as dg

from chartsift.assets.learn import full_keys, learn_assets
from chartsift.assets.notes import notes, raw_notes, sections
from chartsift.assets.publish import publish_assets
from chartsift.assets.serve import serve_assets, serve_keys
from chartsift.pipeline.graph import Shape
from chartsift.resources.instance import LANE_TAG


def assets_and_jobs(shape: Shape) -> tuple[list[dg.AssetsDefinition], dict[str, Any]]:
    tasks = shape.outputs.items()
    publishing = publish_assets(shape.models, shape.outputs)
    assets = [raw_notes, notes, sections, publishing]
    assets += [asset for task in tasks for asset in [*learn_assets(*task), *serve_assets(*task)]]
    selections = {
        "ingest": ([raw_notes.key], "Reads the notes folder and finds the months."),
        "section": ([notes.key, sections.key], "Stores and sections the notes of some months."),
        "learn": ([key for task in tasks for key in full_keys(*task)], "Trains, scores and picks each champion."),
        "serve": ([key for task in tasks for key in serve_keys(*task)], "Runs the champions over some months."),
        "publish": (list(publishing.keys), "Builds the warehouse and the reports."),
    }
    jobs = {
        name: dg.define_asset_job(
            name,
            dg.AssetSelection.assets(*keys),
            description=description,
            run_tags={LANE_TAG: "learn" if name == "learn" else "notes"},
        )
        for name, (keys, description) in selections.items()
        if keys
    }
    return assets, jobs
