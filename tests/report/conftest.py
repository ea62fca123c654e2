import pytest
from report.printed import HOSTILE, ROSTER, STORY, Reports


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    return Reports(tmp_path_factory.mktemp("story"), STORY, ROSTER)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    return Reports.hostile(tmp_path_factory.mktemp("St. Ann's #1"), HOSTILE)
