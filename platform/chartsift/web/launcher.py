"""Runs the web server and Dagster's daemon in one process. Both use one code server, on a Unix socket."""

import logging
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg
import psutil
import uvicorn
from dagster._core.instance.ref import InstanceRef
from dagster._core.remote_representation.code_location import GrpcServerCodeLocation
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget
from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from chartsift.core.errors import UserError
from chartsift.project import Project
from chartsift.resources.instance import dagster_home, runs_under_way
from chartsift.sensors.quick_publish import QuickPublisher
from chartsift.sensors.rest import Rest
from chartsift.sensors.wiring import outline
from chartsift.web.app import guarded_app
from chartsift.web.guard import PASSIVE, new_base

_LOCATION = "chartsift"
_QUIET = {"python_logs": {"python_log_level": "CRITICAL"}}  # Dagster's UI has a run's events all the same
_SECONDS_TO_STOP = 10


def serve(project: Project, port: int, owner: str, announce: Callable[[str], None]) -> None:
    """Serve a project until Ctrl-C or SIGTERM. `announce` is given the owner's link once it works."""
    home, base, loaded, settings = dagster_home(project), new_base(), _shape(project), project.config.ui
    certificate, rest = _certificate(project), Rest(project)
    try:
        family = socket.AF_INET6 if settings.host.version == 6 else socket.AF_INET
        listener = socket.create_server((str(settings.host), port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(
            f"Port {port} of {settings.host} is in use or not allowed ({cause}). Pass another with --port."
        ) from None
    os.environ |= {"DAGSTER_HOME": str(home), "CHARTSIFT_PROJECT": str(project.root)}
    with suppress(KeyboardInterrupt), listener, _descendants() as take_count, ExitStack() as stack:
        instance = stack.enter_context(dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=_QUIET)))
        target = ModuleTarget("chartsift.definitions", None, str(home), _LOCATION)
        workspace = stack.enter_context(
            WorkspaceProcessContext(instance, target, dg.__version__, code_server_log_level="ERROR")
        )
        daemons = [stack.enter_context(rest.applied_to(daemon)) for daemon in create_daemons_from_instance(instance)]
        controller = stack.enter_context(DagsterDaemonController(workspace, daemons))
        dagster_ui = create_app_from_workspace_process_context(workspace, base)
        app = guarded_app(project, base, owner, dagster_ui, QuickPublisher(project))
        stack.enter_context(serving(_waking(app, rest), listener, certificate))
        stack.callback(logging.disable)  # Ctrl-C reaches the code server too, and the daemon would report its loss
        announce(settings.link(app.token, listener.getsockname()[1]))
        while True:
            time.sleep(2)
            controller.check_daemon_threads()
            rest.watch()
            if not rest.is_awake:
                continue
            take_count()
            if runs_under_way(instance, project):
                rest.wake()
            if (shape := _shape(project) or loaded) != loaded or _has_died(workspace):
                workspace.reload_code_location(_LOCATION)
                loaded = shape


def _certificate(project: Project) -> dict[str, Any]:
    """Return the server's TLS settings, if the project has a certificate, having checked that they can be used."""
    if not ((settings := project.config.ui).certificate and settings.key):
        return {}
    certificate, key = (project.root / Path(name).expanduser() for name in (settings.certificate, settings.key))
    try:
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise UserError(
            f"{certificate} and {key} cannot be used ({error.strerror}). "
            "Give a PEM certificate and its own key, with no passphrase."
        ) from None
    return {"ssl_certfile": certificate, "ssl_keyfile": key, "ssl_ciphers": "ECDHE+AESGCM:ECDHE+CHACHA20"}


def _waking(app: ASGIApp, rest: Rest) -> ASGIApp:
    """Wake the daemons for any request that may change something, such as one that launches a run."""

    async def waking(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and not Headers(scope=scope).get(PASSIVE):
            rest.wake()
        await app(scope, receive, send)

    return waking


@contextmanager
def serving(app: ASGIApp, listener: socket.socket, certificate: dict[str, Any]) -> Iterator[None]:
    """Answer requests on a thread of its own, for as long as the block runs."""
    # Uvicorn's own access log would print each link's token.
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        proxy_headers=False,
        timeout_graceful_shutdown=3,
        **certificate,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(_SECONDS_TO_STOP)


@contextmanager
def _descendants() -> Iterator[Callable[[], None]]:
    """End every process that was started inside. Call what it yields now and then: a run can outlive its parent."""
    known: set[psutil.Process] = set()

    def take_count() -> None:
        known.difference_update([process for process in known if not process.is_running()])
        known.update(psutil.Process().children(recursive=True))

    def signal_all(send: Callable[[psutil.Process], None]) -> None:
        take_count()
        for process in known:
            with suppress(psutil.NoSuchProcess):
                send(process)

    try:
        yield take_count
    finally:
        try:
            signal_all(psutil.Process.terminate)
            psutil.wait_procs(list(known), _SECONDS_TO_STOP)
        finally:
            signal_all(psutil.Process.kill)


def _shape(project: Project) -> object:
    """Return what the definitions must be reloaded for, or None while a file cannot be read."""
    with suppress(UserError, OSError):  # a file that is being saved
        return outline(Project(project.root))
    return None


def _has_died(workspace: WorkspaceProcessContext) -> bool:
    """Tell whether the code server is gone. It may be killed for memory, or give up while a laptop sleeps."""
    location = workspace.get_current_workspace().code_location_entries[_LOCATION].code_location
    if not isinstance(location, GrpcServerCodeLocation):
        time.sleep(30)  # it failed to load, which Dagster's UI shows
        return True
    try:
        location.client.ping("")
    except dg.DagsterError:
        return True
    return False
