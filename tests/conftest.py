import os
import shutil

import pytest
from hypothesis import settings
from sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def starter_cache(tmp_path_factory):
    """The user's own cache is left alone. Set CHARTSIFT_CACHE to keep the starter between test runs."""
    os.environ.setdefault("CHARTSIFT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    site = Site.make(tmp_path_factory.mktemp("built") / "site")
    site.first_run = site.run()
    return site


@pytest.fixture
def site(built_site, tmp_path):
    """A project that has run once, with a small real tagger. Its folder's name would trip a glob or a query."""
    return Site(shutil.copytree(built_site.root, tmp_path / "St. Ann's [copy]"))
