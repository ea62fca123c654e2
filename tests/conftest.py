import json
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright
from sites import Site
from steps import PlainRuns

from chartsift.runner import Runner

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    "--force-prefers-reduced-motion",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left with one at the end."""
    first = ["test_demo.py", "test_live.py", "test_workers.py", "test_corrections.py", "test_graph.py"]
    items.sort(key=lambda item: first.index(item.path.name) if item.path.name in first else len(first))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With NO_SKIPS set, as in .ci/run, a test that lacks a program fails."""
    report = yield
    if report.skipped and "NO_SKIPS" in os.environ and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all workers of one session have."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def starter_cache(shared):
    """The user's own cache is left alone."""
    os.environ.setdefault("CHARTSIFT_CACHE", str(shared / "cache"))


@pytest.fixture(scope="session")
def built_site(shared, tmp_path_factory):
    """One worker builds it, and each gets a copy."""
    with FileLock(shared / "built.lock"):
        if not (first_run := shared / "built.json").exists():
            first_run.write_text(json.dumps(Site.make(shared / "built").run()))
    site = Site(shutil.copytree(shared / "built", tmp_path_factory.mktemp("built") / "site"))
    site.first_run = json.loads(first_run.read_text())
    return site


@pytest.fixture
def site(built_site, tmp_path):
    """A project that has run once, with a small real tagger. Its folder's name would trip a glob or a query."""
    return Site(shutil.copytree(built_site.root, tmp_path / "St. Ann's [copy]"))


@pytest.fixture
def without_dagster(monkeypatch):
    """For a test of what `run` builds, and not of how Dagster runs or records it."""
    monkeypatch.setattr(Runner, "_runs", property(lambda runner: PlainRuns(runner.project)))


@pytest.fixture(scope="module")
def browser():
    """Chromium, which can reach no host but this machine."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH; on Debian, `apt install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
