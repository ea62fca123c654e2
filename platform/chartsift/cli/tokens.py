"""`chartsift tokens`: says who may open `chartsift ui`."""

from typing import Annotated

import typer

from chartsift.cli import COMMANDS
from chartsift.cli.options import ProjectOption
from chartsift.cli.output import print_table, say, show
from chartsift.core.errors import UserError
from chartsift.ingest.people import facility_key
from chartsift.project import Project
from chartsift.store.warehouse import open_warehouse, prefer_built_in
from chartsift.web.tokens import Rights, Tokens

tokens = typer.Typer(help=COMMANDS["tokens"], no_args_is_help=True, add_completion=False)


@tokens.command()
def issue(
    name: str,
    project: ProjectOption,
    facility: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Show only this facility. Repeat it for more.")
    ] = None,
    rights: Annotated[
        Rights | None, typer.Option(help="What it allows; by default `full` or, with --facility, `correct`.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port that `ui` is on.")] = None,
) -> None:
    """Print a link that signs in as NAME until it is revoked."""
    project.prepare()
    settings = project.config.ui
    token = Tokens(project).issue(name, rights, _as_spelled(project, facility) if facility else ())
    say("This link is shown only once. It opens the notes' text, so pass it on as you would a password.")
    show(settings.link(token, port))


def _as_spelled(project: Project, names: list[str]) -> list[str]:
    """Return facilities as the warehouse spells them, and refuse one that it does not have."""
    with open_warehouse(project.warehouse) as db:
        prefer_built_in(db)
        known = {facility_key(name): name for (name,) in db.execute("select facility from facilities").fetchall()}
    if unknown := [name for name in names if facility_key(name) not in known]:
        raise UserError(f"No facility is named {unknown[0]}. The facilities are {', '.join(sorted(known.values()))}.")
    return sorted({known[facility_key(name)] for name in names})


@tokens.command("list")
def list_tokens(project: ProjectOption) -> None:
    """Say who has a token, and what it allows."""
    issued = Tokens(project).issued().items()
    rows = [(name, one["issued"], one["rights"], ", ".join(one["facilities"]) or "all") for name, one in issued]
    print_table(["name", "issued", "rights", "facilities"], rows)


@tokens.command()
def revoke(name: str, project: ProjectOption) -> None:
    """Sign NAME out at once. Their decisions stay."""
    Tokens(project).revoke(name)
    say(f"The token of {name} no longer works.")
