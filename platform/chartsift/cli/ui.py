"""`chartsift ui`: serves a project to a browser."""

import getpass
import sys
from typing import Annotated

import typer

from chartsift.cli.options import ProjectOption
from chartsift.cli.output import say, show
from chartsift.web.launcher import serve
from chartsift.web.tokens import checked_name


def ui(
    project: ProjectOption,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The port on this machine: 3000 by default, 0 for a free one.")
    ] = None,
    who: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your name on decisions; by default your login.")
    ] = None,
) -> None:
    """Serve the care team's pages and Dagster's UI behind a token, with the sensors and schedules running."""
    owner = checked_name(who or getpass.getuser())
    project.prepare()
    say("Starting")

    def announce(link: str) -> None:
        say(f"This link signs in as {owner}. For others, use `chartsift tokens issue NAME`. Ctrl-C stops it.")
        show(link)
        sys.stdout.flush()

    serve(project, project.config.ui.port if port is None else port, owner, announce)
