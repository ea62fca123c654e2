import logging
import os
import subprocess
import sys

import dagster as dg
import pytest

from chartsift.core import progress as module
from chartsift.core.progress import progress, progress_sent_to
from chartsift.resources.project import ProjectResource


@pytest.fixture
def work(monkeypatch):
    """Does so many steps, of so many seconds each on a clock that it moves."""
    now = [0]
    monkeypatch.setattr(module, "monotonic", lambda: now[0])

    def run(steps, seconds):
        with progress("Tagging", steps, quiet_below=50) as advance:
            for _ in range(steps):
                now[0] += seconds
                advance(1)

    return run


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, module.log.name)
    return lambda: [record.getMessage() for record in caplog.records if record.name == module.log.name]


@pytest.mark.parametrize(
    ("steps", "seconds", "lines"),
    [
        (29, 1, []),
        (1, 600, []),
        (100, 1, ["30% done, about 70 s left", "60% done, about 40 s left", "90% done, about 10 s left"]),
        (3, 3600, ["33% done, about 2.0 h left", "66% done, about 60 min left"]),
    ],
)
def test_without_a_terminal_long_work_logs_its_time_left_every_half_minute(work, logged, steps, seconds, lines):
    work(steps, seconds)
    assert logged() == [f"Tagging: {line}" for line in lines]


def test_under_a_bar_only_listeners_get_the_lines(work, logged, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    heard = []
    with progress_sent_to(heard.append):
        work(50, 1)
    work(50, 1)
    assert heard == ["Tagging: 60% done, about 20 s left"] and not logged()


def test_a_runs_progress_is_in_dagsters_log(work, tmp_path):
    (tmp_path / "chartsift.toml").touch()

    @dg.asset(required_resource_keys={"project"})
    def slow():
        work(2, 40)

    with dg.DagsterInstance.ephemeral() as instance:
        result = dg.materialize([slow], resources={"project": ProjectResource(root=str(tmp_path))}, instance=instance)
        assert "Tagging: 50% done, about 40 s left" in [entry.message for entry in instance.all_logs(result.run_id)]


@pytest.mark.parametrize(("given", "policy"), [({}, "PASSIVE"), ({"OMP_WAIT_POLICY": "ACTIVE"}, "ACTIVE")])
def test_threads_sleep_while_they_wait_unless_the_user_says_otherwise(given, policy):
    code = "import chartsift, os, sys; print(os.environ['OMP_WAIT_POLICY'], 'torch' in sys.modules)"
    environment = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"} | given
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == f"{policy} False\n"
