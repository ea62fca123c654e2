"""A run puts back what was deleted, and publishes what it can after one task fails."""

import shutil

import pytest
from sites import NOTES, WOUNDS
from steps import build, cue_site

from chartsift.core.errors import UserError
from chartsift.graph import staleness_of
from chartsift.pipeline.status import status_of
from chartsift.pipeline.steps import serving
from chartsift.project import Project
from chartsift.runner import Runner

pytestmark = pytest.mark.usefixtures("without_dagster")


@pytest.fixture
def site(tmp_path):
    (site := cue_site(tmp_path)).write_notes(NOTES[2:3])
    return site


@pytest.mark.parametrize("folder", ["reports", ".chartsift/state/models"])
def test_a_deleted_folder_is_made_again(site, folder):
    project = build(site)
    shutil.rmtree(site.root / folder)
    build(site)
    assert (project.reports / "wounds-evaluation.html").exists() and project.registry.has(site.version("wounds"))
    assert not status_of(staleness_of(project)).stale


def test_a_task_that_fails_after_its_first_month_does_not_hold_back_the_warehouse(site, monkeypatch):
    site.write("tasks/sores.yaml", WOUNDS)
    build(site)
    site.write_notes([("a", "007", "2026-03-01", "ulcer"), ("b", "007", "2026-04-01", "ulcer")], "more.csv")
    to_candidates, revising = serving.from_groups, []

    def fail_in_the_second_month(*arguments):
        revising.append(1)
        if len(revising) == 2:
            raise UserError("The server went away.")
        return to_candidates(*arguments)

    monkeypatch.setattr(serving, "from_groups", fail_in_the_second_month)
    (runner := Runner(Project(site.root), print)).everything()
    assert runner.errors == ["The server went away."]
    assert site.sql("select note_id, count(*) from entities group by 1 order by 1") == [("a", 1), ("b", 2), ("n3", 2)]
