"""Runs Dagster's UI and daemon for a project, and reloads the graph when a task or SQL file changes its shape."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

from chartsift.errors import UserError
from chartsift.pipeline.graph import shape_of
from chartsift.project import Project
from chartsift.resources.instance import dagster_home
from chartsift.store.files import write_text

HOST = "127.0.0.1"
_WORKSPACE = "load_from:\n  - python_module: {module_name: chartsift.definitions, location_name: chartsift}\n"
_RELOAD = 'mutation { reloadRepositoryLocation(repositoryLocationName: "chartsift") { __typename } }'


def serve(project: Project, port: int) -> int:
    """Returns Dagster's exit code once it stops, or is stopped by Ctrl-C or SIGTERM."""
    with socket.socket() as probe:
        if probe.connect_ex((HOST, port)) == 0:
            raise UserError(f"Port {port} is in use. Stop what is on it, or pass another with --port.")
    home, loaded = dagster_home(project), _shape(project)
    write_text(home / "workspace.yaml", _WORKSPACE)
    command = [
        sys.executable,
        "-W",
        "ignore:Function `dev_command`",
        "-m",
        "dagster",
        "dev",
        "--host",
        HOST,
        "--port",
        str(port),
        "--log-level",
        "warning",
    ]
    environment = os.environ | {"DAGSTER_HOME": str(home), "CHARTSIFT_PROJECT": str(project.root)}
    # A shell's `&` ignores SIGINT. Dagster would inherit that, and then ignore SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with subprocess.Popen(command, cwd=home, env=environment) as dagster:
        try:
            while dagster.poll() is None:
                time.sleep(2)
                if (shape := _shape(project)) != loaded and _reload(port):
                    loaded = shape
        except KeyboardInterrupt:
            dagster.terminate()
            return 0
    return dagster.returncode


def _shape(project: Project) -> tuple[str, str | None] | None:
    """The schedules' time zone is part of the definitions too."""
    with suppress(UserError, OSError):  # a file that is being saved
        fresh = Project(project.root)
        return shape_of(fresh).hash, fresh.config.notes.time_zone
    return None


def _reload(port: int) -> bool:
    body, headers = json.dumps({"query": _RELOAD}).encode(), {"Content-Type": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(f"http://{HOST}:{port}/graphql", body, headers), timeout=120):
            return True
    except OSError:  # still starting
        return False
