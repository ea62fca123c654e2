"""The command that serves a project to a browser, and those that say who may open it."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import typer

from chartsift.cli.output import ProjectOption, print_table, say, show

tokens = typer.Typer(help="Issue, list and revoke people's tokens for `ui`.", no_args_is_help=True)
_PORT = 3000


def ui(
    project: ProjectOption = Path(),
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on this machine; 0 for any free one.")] = _PORT,
    who: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your name on decisions; by default your login.")
    ] = None,
) -> None:
    """Serve the reports, the review page and Dagster's UI behind a token, with the sensors and schedules running."""
    from chartsift.project import Project
    from chartsift.web.tokens import checked_name

    site, owner = Project(project), checked_name(who or getpass.getuser())
    say("Starting")
    from chartsift.web.launcher import serve

    def announce(link: str) -> None:
        say(f"This link signs in as {owner}. For others, use `chartsift tokens issue NAME`. Ctrl-C stops it.")
        show(link)
        sys.stdout.flush()

    serve(site, port, owner, announce)


@tokens.command()
def issue(
    name: str,
    project: ProjectOption = Path(),
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port that `ui` is on.")] = _PORT,
) -> None:
    """Print a link that signs in as NAME until it is revoked."""
    from chartsift.project import Project
    from chartsift.web.tokens import Tokens

    token = Tokens(Project(project)).issue(name)
    say("This link is shown only once. It opens the notes' text, so pass it on as you would a password.")
    show(f"http://127.0.0.1:{port}/?token={token}")


@tokens.command("list")
def list_tokens(project: ProjectOption = Path()) -> None:
    """Say who has a token."""
    from chartsift.project import Project
    from chartsift.web.tokens import Tokens

    print_table(["name", "issued"], [(name, one["issued"]) for name, one in Tokens(Project(project)).issued().items()])


@tokens.command()
def revoke(name: str, project: ProjectOption = Path()) -> None:
    """Sign NAME out at once. Their decisions stay."""
    from chartsift.project import Project
    from chartsift.web.tokens import Tokens

    Tokens(Project(project)).revoke(name)
    say(f"The token of {name} no longer works.")
