import os
import shutil

import pytest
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


@pytest.fixture(scope="session", autouse=True)
def starter_cache(tmp_path_factory):
    """The user's own cache is left alone."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ.setdefault("CHARTSIFT_CACHE", str(shared / "cache"))


def pytest_collection_modifyitems(items):
    """The demo takes longest, so one worker starts on it, and tests that need its starter come last."""
    items.sort(key=lambda item: {"test_demo.py": 0, "test_docs.py": 2}.get(item.path.name, 1))


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    site = Site.make(tmp_path_factory.mktemp("built") / "site")
    site.first_run = site.run()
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
    assert chromium, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
