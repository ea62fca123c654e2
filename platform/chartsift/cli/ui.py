"""The command that serves a project to a browser."""

from pathlib import Path
from typing import Annotated

import typer

from chartsift.cli.output import ProjectOption, say


def ui(
    project: ProjectOption = Path(),
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on this machine.")] = 3000,
) -> None:
    """Serve Dagster's UI, with the sensors and schedules running."""
    from chartsift.project import Project
    from chartsift.web.launcher import HOST, serve

    site = Project(project)
    say(f"Dagster's UI will be at http://{HOST}:{port}. The reports are in {site.reports}. Ctrl-C stops it.")
    raise typer.Exit(serve(site, port))
