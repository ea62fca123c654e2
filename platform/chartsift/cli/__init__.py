"""The command line. Each command imports what it needs when it runs, so that `--help` and `sql` stay quick."""

import logging
import os

import typer

from chartsift.cli import cluster, doctor, experiment, export, forget, labels, models, projects, queries, report, ui
from chartsift.cli.exits import to_the_end
from chartsift.cli.output import say

app = typer.Typer(
    help="Turn clinical messages and notes into DuckDB tables, with local models that learn from your corrections.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # it would print local variables, and with them note text
)
for command in (
    projects.demo,
    projects.init,
    projects.run,
    projects.status,
    doctor.doctor,
    forget.forget,
    ui.ui,
    queries.extract,
    queries.sql,
    report.report,
    export.export,
    queries.lineage,
    labels.evaluate,
    experiment.experiment,
    labels.errors,
    labels.review,
):
    app.command()(command)
app.add_typer(models.app, name="models")
app.add_typer(ui.tokens, name="tokens")
app.add_typer(cluster.app, name="cluster")


class _Say(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main() -> None:
    os.umask(0o077)  # whatever is written may hold patients' text
    log = logging.getLogger("chartsift")
    log.setLevel(logging.INFO)
    log.addHandler(_Say())
    log.propagate = False
    to_the_end(app)
