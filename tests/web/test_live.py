"""`chartsift ui` with Dagster's real daemon."""

import json
import socket
import subprocess
import time
import urllib.request

import dagster as dg
import pytest
from sites import WOUNDS, care_gold, relabelled

from chartsift.errors import UserError


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except (OSError, UserError):  # not listening yet, or no such table yet
            pass
        time.sleep(1)
    pytest.fail("it never happened")


def asset_keys(port):
    body = json.dumps({"query": "{ assetNodes { assetKey { path } } }"}).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/graphql", body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return {"/".join(node["assetKey"]["path"]) for node in json.load(reply)["data"]["assetNodes"]}


def test_sensors_rebuild_only_what_a_change_touches(site):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    instance = dg.DagsterInstance.from_config(str(site.root / ".chartsift" / "cache" / "dagster"))
    seen = {run.run_id for run in instance.get_runs()}

    def new_runs():
        wait_until(lambda: all(run.is_finished for run in instance.get_runs()))
        runs = [run for run in reversed(instance.get_runs()) if run.run_id not in seen]
        seen.update(run.run_id for run in runs)
        assert all(run.is_success for run in runs)
        return [(run.job_name, run.tags.get("chartsift/task"), run.tags.get("dagster/partition")) for run in runs]

    ui = subprocess.Popen(site.command("ui", "--port", str(port)))
    try:
        wait_until(lambda: "care/champion" in asset_keys(port))
        first = site.version()
        # A burst: a half-written file, then the correction.
        site.write("gold/care/labels.jsonl", '{"note_id": "g0", "te')
        time.sleep(1)
        site.write_gold(relabelled(care_gold()))
        wait_until(lambda: site.version() != first)
        assert new_runs() == [("learn", "care", None), ("serve", "care", None), ("publish", None, None)]

        site.write_notes([("n6", "008", "2026-02-03 10:00", "ulcer")], "more.csv")
        wait_until(lambda: site.sql("select count(*) from coverage where status = 'ok'") == [(12,)])
        assert sorted(new_runs(), key=str) == [
            ("ingest", None, None),
            ("publish", None, None),
            ("section", None, "2026-02"),
            ("serve", "care", "2026-02"),
            ("serve", "wounds", "2026-02"),
        ]

        site.write("tasks/skin.yaml", WOUNDS)
        site.write("sql/skin_count.sql", "select count(*) as n from entities where task = 'skin'")
        wait_until(lambda: site.sql("from skin_count") == [(2,)])
        assert {"skin/entities", "sql/skin_count"} <= asset_keys(port)
    finally:
        ui.terminate()
        ui.wait(90)
