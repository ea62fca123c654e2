"""A running `chartsift ui`, and a real browser that watches where its requests go."""

import json
import subprocess
import time
import urllib.request
from urllib.parse import urlsplit

import dagster as dg
import psutil
import pytest

from chartsift.core.errors import UserError
from chartsift.graph import staleness_of
from chartsift.pipeline.status import status_of
from chartsift.project import Project
from chartsift.resources.instance import dagster_home

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_until(condition, seconds=240, pause=1):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except UserError:  # no such table yet
            pass
        time.sleep(pause)
    pytest.fail("it never happened")


def instance_of(site):
    return dg.DagsterInstance.from_config(str(dagster_home(Project(site.root))))


class Ui:
    def __init__(self, site):
        self.site, self.errors = site, site.root.with_name("stderr.txt")
        self.instance = instance_of(site)
        with self.errors.open("w") as errors:
            command = site.command("ui", "--port", "0", "--who", "ann")
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        link = self.process.stdout.readline().strip()
        assert link, self.errors.read_text()
        self.address, self.token = link.split("/?token=")
        self.port = urlsplit(link).port

    def link(self, path="/", token=None):
        return f"{self.address}{path}?token={token or self.token}"

    def graphql(self, query):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(f"{self.address}/graphql", json.dumps({"query": query}).encode(), headers)
        with _DIRECT.open(request) as reply:
            return json.load(reply)["data"]

    def settle(self):
        """Waits until nothing is stale and no run is under way. Returns all runs, oldest first."""
        wait_until(lambda: not status_of(staleness_of(Project(self.site.root))).stale)
        return wait_until(self._finished_runs)

    def _finished_runs(self):
        runs = self.instance.get_runs()
        return all(run.is_finished for run in runs) and runs[::-1]

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=90)

    def processes(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]


class Visitor:
    """A browser profile of its own. `strays` has each attempt to leave the port, even one that a policy blocked."""

    def __init__(self, browser, address):
        self.context = browser.new_context(viewport={"width": 1366, "height": 768}, ignore_https_errors=True)
        self.address = address
        self.strays, self.faults, self.sockets = [], [], []
        self.context.set_default_timeout(60_000)
        self.context.on("request", lambda request: self._saw(request.url))
        self.page = page = self.context.new_page()
        page.on("websocket", lambda socket: (self.sockets.append(socket), self._saw("http" + socket.url[2:])))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.strays.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("dialog", lambda dialog: (self.faults.append("a dialog opened"), dialog.dismiss()))

    def leave(self):
        """A request that left the port, or a script error, fails the test."""
        self.context.close()
        assert (self.strays, self.faults) == ([], [])

    def _saw(self, url):
        if not url.startswith((f"{self.address}/", f"blob:{self.address}/", "data:")):
            self.strays.append(url)
