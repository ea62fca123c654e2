import shutil

import pytest
from playwright.sync_api import expect
from sites import Site
from web.live import Ui, Visitor

expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def ui(built_site, tmp_path_factory):
    """One `chartsift ui` for a whole module, since it is slow to start. Its project is `ui.site`."""
    ui = Ui(Site(shutil.copytree(built_site.root, tmp_path_factory.mktemp("ui") / "St. Ann's [copy]")))
    yield ui
    ui.stop()


@pytest.fixture
def visitor(ui, browser):
    """Not signed in until it opens `ui.link()`."""
    visitor = Visitor(browser, ui.address)
    yield visitor
    visitor.leave()
