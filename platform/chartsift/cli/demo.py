"""`chartsift demo`: makes a sample project, runs it, and takes a correction through it."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from chartsift.cli.output import show, show_lists
from chartsift.cli.run import run
from chartsift.core.errors import UserError
from chartsift.graph import staleness_of
from chartsift.kinds import kind_of
from chartsift.models.hub import is_here, resolve
from chartsift.project import Project
from chartsift.report.rendering import facility_page, task_page
from chartsift.scaffold import NURSING_HOME_TASK, add_demo_corrections, make_demo
from chartsift.store.warehouse import open_warehouse, records

_CORRECTING = """
While you read it, the demo corrects a label. Staff here call their lift Bertha, which no ready-made model could know.
Adding one adjudication that says so, and gold labels for the home's other shorthand, and retraining."""
_CHANGES = """select
        stage, model_version, why,
        (select count(*) from adjudications where task = $1) as decisions,
        (select count(*) from entity_changes where task = $1 and change = 'appeared') as appeared,
        (select count(*) from entity_changes where task = $1 and change != 'appeared') as others,
        (select count(*) from silver_labels where task = $1 and outcome = 'kept') as silver
    from tasks join model_versions using (task, model_version) where task = $1"""


def demo(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="By default, demo.")] = None,
    task: Annotated[str, typer.Option(metavar="NAME", help="A built-in task.")] = NURSING_HOME_TASK,
    project: Annotated[Path | None, typer.Option("--project", hidden=True)] = None,
) -> None:
    """Make a sample project, run it, and say what to open."""
    root = make_demo(folder or project or Path("demo"), task)
    site = Project(root)
    run(site)
    # The other tasks' silver labels and queue are slow, so they wait for `run --full`.
    if task == NURSING_HOME_TASK:
        _show_briefings(site)
        if add_demo_corrections(site):
            show(_CORRECTING)
            run(site)
        _run_slow_steps(site)
        _show_changes(site)
    where = f"--project {shlex.quote(str(root))}"
    show(f"\nOpen {(site.reports / 'index.html').as_uri()}, or try:")
    query = kind_of(site.task(task)).demo_query
    show(f'  chartsift sql {where} "{query}"\n  chartsift review {task} {where}\n  chartsift ui {where}')


def _show_briefings(site: Project) -> None:
    with open_warehouse(site.warehouse) as db:
        for (facility,) in db.execute("select facility from facilities order by facility").fetchall():
            page = site.reports / facility_page(facility, "briefing")
            show(f"\nThe latest briefing for {facility} is ready:\n  {page.as_uri()}")


def _run_slow_steps(site: Project) -> None:
    """Make the silver labels and the review queue if they are stale, or say why that cannot be done."""
    state, teacher = staleness_of(site), site.config.models.teacher_name
    if not state.stale(step for step in state.graph.steps if step.slow):
        return
    show("\nMaking silver labels and the review queue.")
    if not is_here(teacher):
        show(f"Downloading their teacher, {teacher}.")
        try:
            resolve(teacher)
        except UserError:
            show("It could not be downloaded, so those two are left out. Run the demo again with a network.")
            return
    run(site, full=True)


def _show_changes(site: Project) -> None:
    """Say which model the warehouse now shows, and what it reads differently."""
    with open_warehouse(site.warehouse) as db:
        [now] = records(db, _CHANGES, NURSING_HOME_TASK)
    page = site.reports / task_page(NURSING_HOME_TASK, "changes")
    lines = [
        f"Adjudications in force: {now['decisions']}. Silver labels: {now['silver']}.",
        f"The warehouse shows the {now['stage']} model, {now['model_version']}.",
        *now["why"].split("; "),
        f"Entities that it added: {now['appeared']}. Dropped or relabelled: {now['others']}. See {page.as_uri()}",
    ]
    show_lists({"\nWhat changed": lines})
