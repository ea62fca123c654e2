import datetime
import tomllib
from pathlib import Path
from types import SimpleNamespace

import dagster as dg
import pytest
from dagster._core.instance.ref import InstanceRef
from sites import CONFIG, Site, care_gold, relabelled

from chartsift.core.errors import UserError
from chartsift.pipeline.tables import FINDINGS
from chartsift.project import Project
from chartsift.resources import instance as instances
from chartsift.sensors.wiring import definitions_for

ROOT = Path(__file__).parents[2]


def test_the_graph_is_described_and_its_automation_is_on(built_site):
    definitions = definitions_for(Project(built_site.root))
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    assert all(spec.description for spec in specs.values())
    assert {dep.asset_key.to_user_string() for dep in specs["sql/stg_findings"].deps} == {
        "care/entities",
        "wounds/entities",
        "sql/coverage",
    }
    assert {each.default_status.name for each in [*definitions.sensors, *definitions.schedules]} == {"RUNNING"}


def test_the_nightly_backfill_asks_only_for_missing_months(site):
    project = Project(site.root)
    project.store.drop(FINDINGS.of("care", site.version(), "2026-02"))
    definitions = definitions_for(project)
    context = dg.build_schedule_context(
        dg.DagsterInstance.from_config(str(project.cache / "dagster")),
        scheduled_execution_time=datetime.datetime(2026, 5, 1, 2),
        resources=definitions.resources,
        repository_def=definitions.get_repository_def(),
    )
    with context:
        requests = definitions.resolve_schedule_def("nightly_backfill").evaluate_tick(context).run_requests
    assert [(request.tags["chartsift/task"], request.partition_key) for request in requests] == [("care", "2026-02")]


def test_every_subpackage_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    inside = {
        ".".join(path.parent.relative_to(ROOT / "platform").parts) for path in ROOT.glob("platform/**/__init__.py")
    }
    assert inside | {f"chartsift.{path.parent.name}" for path in ROOT.glob("*/__init__.py")} == set(listed)


def test_a_killed_run_is_marked_failed_and_a_living_one_is_not(site, monkeypatch):
    monkeypatch.setattr(instances, "_GRACE_SECONDS", -1)
    project = Project(site.root)
    instance = dg.DagsterInstance.from_config(str(project.cache / "dagster"))
    killed, living = (instance.add_run(dg.DagsterRun("ingest", status=dg.DagsterRunStatus.STARTED)) for _ in range(2))
    with instances.run_lock(project, living.run_id):
        assert [run.run_id for run in instances.runs_under_way(instance, project)] == [living.run_id]
    assert instance.get_run_by_id(killed.run_id).is_failure


def test_telemetry_is_off_whatever_the_folder_is_called(site):
    assert "[" in site.root.name
    assert not dg.DagsterInstance.from_config(str(instances.dagster_home(Project(site.root)))).telemetry_enabled


def test_a_folder_that_needs_a_link_is_refused_where_none_can_be_made(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    plain, bracketed = (Project(Site.make(tmp_path / name).root) for name in ("Oak", "Oak [copy]"))
    assert instances.dagster_home(plain).is_dir()
    with pytest.raises(UserError, match="Rename or move"):
        instances.dagster_home(bracketed)


def test_dagster_dev_in_a_checkout_has_telemetry_off(tmp_path):
    assert not (ROOT / "dagster.yaml").is_symlink()  # Git on Windows checks a link out as a line of text
    settings = InstanceRef.from_dir(str(tmp_path), config_dir=str(ROOT)).settings
    assert settings["telemetry"] == {"enabled": False}
    assert (ROOT / "dagster.yaml").read_text().endswith((ROOT / "resources" / "dagster.yaml").read_text())


def requests_of(sensor, project, instance):
    definitions = definitions_for(project)
    with dg.build_sensor_context(instance, resources=definitions.resources, definitions=definitions) as context:
        return definitions.resolve_sensor_def(sensor).evaluate_tick(context).run_requests


def test_a_correction_cancels_its_own_tasks_slow_run_and_no_other(site, monkeypatch):
    site.write("chartsift.toml", CONFIG.replace("settle_seconds = 4", "settle_seconds = 0"))
    project, stopped = Project(site.root), []
    instance = dg.DagsterInstance.from_config(str(instances.dagster_home(project)))
    monkeypatch.setattr(type(instance.run_launcher), "terminate", lambda _, run_id: stopped.append(run_id))

    def under_way(job, task, lane):
        tags = {instances.TASK_TAG: task, instances.LANE_TAG: lane}
        return instance.add_run(dg.DagsterRun(job, tags=tags, status=dg.DagsterRunStatus.STARTED)).run_id

    slow = under_way("learn", "care", "slow")
    under_way("learn", "wounds", "slow")
    under_way("serve", "care", "notes")
    assert not requests_of("changed_labels", project, instance)
    assert not stopped

    site.write_gold(relabelled(care_gold()))
    [request] = requests_of("changed_labels", project, instance)
    assert request.tags[instances.TASK_TAG] == "care"
    assert stopped == [slow]


def test_a_run_that_has_just_left_its_last_step_is_not_taken_for_killed(site):
    project = Project(site.root)
    instance = dg.DagsterInstance.from_config(str(instances.dagster_home(project)))
    run = instance.add_run(dg.DagsterRun("ingest", status=dg.DagsterRunStatus.STARTED))
    record = instance.get_run_record_by_id(run.run_id)
    long_ago = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
    old = SimpleNamespace(dagster_run=record.dagster_run, start_time=long_ago.timestamp(), update_timestamp=long_ago)
    assert instances._is_gone(instance, project, old)
    instance.report_engine_event("A step ended.", run)
    assert not instances._is_gone(instance, project, old)
