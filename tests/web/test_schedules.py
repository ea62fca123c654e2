"""The real scheduler, started after a week in which `ui` was off. The sensors are stopped, so only it starts runs."""

import time

from dagster._core.definitions.run_request import InstigatorType
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteInstigatorOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import InstigatorState, InstigatorStatus, ScheduleInstigatorData
from playwright.sync_api import expect
from sites import NOTES, WOUNDS, Site
from web.live import Ui, Visitor, instance_of, wait_until

from chartsift.pipeline.tables import FINDINGS, SECTIONS
from chartsift.project import Project
from chartsift.sensors.wiring import definitions_for

REPOSITORY = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("chartsift"), "__repository__")


def leave_off_for_a_week(site):
    definitions, instance = definitions_for(Project(site.root)), instance_of(site)
    for sensor in definitions.sensors:
        origin = RemoteInstigatorOrigin(REPOSITORY, sensor.name)
        instance.add_instigator_state(InstigatorState(origin, InstigatorType.SENSOR, InstigatorStatus.STOPPED))
    for schedule in definitions.schedules:
        origin = RemoteInstigatorOrigin(REPOSITORY, schedule.name)
        since = ScheduleInstigatorData(schedule.cron_schedule, time.time() - 8 * 24 * 3600)
        instance.add_instigator_state(InstigatorState(origin, InstigatorType.SCHEDULE, InstigatorStatus.RUNNING, since))


def test_each_schedule_fires_and_builds_what_is_missing(tmp_path, browser):
    site = Site(tmp_path / "site")
    site.write("chartsift.toml", "")
    site.write("tasks/wounds.yaml", WOUNDS)
    site.write_notes(NOTES)
    site.run()
    store, lost = (
        Project(site.root).store,
        [SECTIONS.of(month="2026-01"), FINDINGS.of("wounds", site.version("wounds"), "2026-02")],
    )
    for table in lost:
        store.drop(table)
    leave_off_for_a_week(site)

    ui = Ui(site)
    try:

        def succeeded():
            runs = [run for run in ui.instance.get_runs() if run.is_success]
            return {run.tags.get("dagster/schedule_name"): run.run_id for run in runs}

        wait_until(lambda: {"nightly_sections", "nightly_backfill", "weekly_silver"} <= set(succeeded()))
        assert all(map(store.find, lost))
        visitor = Visitor(browser, ui.address)
        visitor.page.goto(ui.link(f"/runs/{succeeded()['nightly_backfill']}"))
        expect(visitor.page.get_by_text("nightly_backfill").first).to_be_visible()
        visitor.leave()
    finally:
        ui.stop()
