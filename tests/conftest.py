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
    """The demo takes longest, so it starts first. A live `ui` keeps both cores busy, so it comes last."""
    items.sort(key=lambda item: {"test_demo.py": 0, "test_live.py": 2}.get(item.path.name, 1))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With NO_SKIPS set, as in .ci/run, a test that lacks a program fails."""
    report = yield
    if report.skipped and "NO_SKIPS" in os.environ and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def session_folder(tmp_path_factory):
    """A folder that all workers of one session have."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def starter_cache(session_folder):
    """The user's own cache is left alone."""
    os.environ.setdefault("CHARTSIFT_CACHE", str(session_folder / "cache"))


@pytest.fixture(scope="session")
def built_site(session_folder, tmp_path_factory):
    """One worker builds it, and each gets a copy."""
    with FileLock(session_folder / "built.lock"):
        if not (first_run := session_folder / "built.json").exists():
            first_run.write_text(json.dumps(Site.make(session_folder / "built").run()))
    site = Site(shutil.copytree(session_folder / "built", tmp_path_factory.mktemp("built") / "site"))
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
