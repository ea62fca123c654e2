"""An experiment as assets: its data, each of its arms, and its report."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import dagster as dg

from chartsift.experiments.study import Experiment
from chartsift.resources.project import ProjectResource


def experiment_assets(experiment: Experiment) -> list[dg.AssetsDefinition]:
    """The data comes first, the arms in the file's order, and the report last."""

    def asset(
        name: str, description: str, work: Callable[[], dict[str, int]], after: Sequence[dg.AssetsDefinition] = ()
    ) -> dg.AssetsDefinition:
        key = ["experiments", *(re.sub(r"\W", "_", part, flags=re.ASCII) for part in (experiment.plan.name, name))]

        @dg.asset(key=key, group_name="experiments", description=description, deps=[each.key for each in after])
        def build(project: ProjectResource) -> dg.MaterializeResult[None]:
            return dg.MaterializeResult(metadata=project.step("/".join(key), lambda _: work()))

        return build

    data = asset("data", "The study's labelled and unlabelled texts.", experiment.gather)
    arms = [
        asset(f"v{number:03}_{arm.name}", arm.description or arm.name, partial(experiment.run, arm), [data])
        for number, arm in enumerate(experiment.plan.arms, 1)
    ]
    return [data, *arms, asset("report", "The study's page and manifest.", experiment.report, arms)]
