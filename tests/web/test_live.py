"""`chartsift ui` with Dagster's real daemon, and its pages in real Chromium. The last test stops it."""

import re
import signal
import time
from pathlib import Path

import psutil
from playwright.sync_api import expect
from sites import NOTES, WOUNDS, care_gold, relabelled
from web.live import wait_until
from web.served import put_queue

from chartsift.labels.decisions import read_adjudications

RUN = 240_000  # milliseconds to wait for what takes a run


def asset_keys(ui):
    return {"/".join(node["assetKey"]["path"]) for node in ui.graphql("{assetNodes{assetKey{path}}}")["assetNodes"]}


def test_sensors_rebuild_only_what_a_change_touches(ui):
    site, seen = ui.site, {run.run_id for run in ui.settle()}

    def new_runs():
        runs = [run for run in ui.settle() if run.run_id not in seen]
        seen.update(run.run_id for run in runs)
        assert all(run.is_success for run in runs)
        return [(run.job_name, run.tags.get("chartsift/task"), run.tags.get("dagster/partition")) for run in runs]

    assert "care/champion" in asset_keys(ui)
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
    assert {"skin/entities", "sql/skin_count"} <= asset_keys(ui)


def test_a_browser_needs_its_link_once(ui, visitor):
    page = visitor.page
    for path in ("/", "/reports/index.html", "/review/care", "/runs"):
        assert page.goto(ui.address + path).status == 401
    page.goto(ui.link())
    assert ui.token not in page.url
    expect(page.locator("body")).to_contain_text("wounds")
    page.goto(f"{ui.address}/review/care", wait_until="commit")
    expect(page.get_by_text("Signed in as ann")).to_be_visible()


def test_a_decision_after_an_emoji_is_learned_and_published(ui, visitor):
    ui.settle()
    page, file = visitor.page, ui.site.root / "adjudications" / "care.csv"
    put_queue(ui.site, "care", [("likely_error", "n1", "fell", None, "medication"), ("unlabelled", "n2")])
    page.goto(ui.site.cli("tokens", "issue", "<script>bo", "--port", ui.port).strip())
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#note mark")).to_have_text("fell")
    expect(page.locator("#score")).to_contain_text("Now")

    # Words selected with the mouse, from the middle of the first to the middle of the last.
    page.locator("#note >> text=resident").drag_to(page.locator("#note mark"))
    expect(page.locator("#choose")).to_have_text("Label “resident fell” as")
    page.keyboard.press("Escape")
    page.keyboard.press("m")
    expect(page.locator("#about")).to_contain_text("Note n2")
    assert page.locator("#note").evaluate("note => note.textContent") == NOTES[1][3]  # with its CR LF
    page.reload()
    expect(page.locator("#last")).to_contain_text("you added “fell” (Medication)")
    page.keyboard.press("u")
    expect(page.locator("#about")).to_contain_text("Note n1")
    for key in ("ArrowLeft", "Shift+ArrowLeft", "2"):
        page.keyboard.press(key)
    expect(page.locator("#last")).to_contain_text("you added “resident fell” (Mobility)")
    [row] = read_adjudications(file, None)
    assert [row.get(column) for column in ("start", "end", "who")] == ["7", "20", "<script>bo"]

    expect(page.locator("#stages .running")).to_be_visible()
    expect(page.locator("#stages .done")).to_have_count(5, timeout=RUN)
    expect(page.locator(".figures")).to_have_text(re.compile(r"Before\d\.\d\d.*After\d\.\d\d"))
    decided = ui.site.sql("select text, label, decided_by from entities where source = 'person'")
    assert decided == [("resident fell", "mobility", "<script>bo")]


def test_a_queue_is_built_on_request_during_a_rebuild_and_markup_stays_text(ui, visitor):
    ui.settle()
    page = visitor.page
    page.goto(ui.link("/review/wounds"))
    ui.site.write("tasks/wounds.yaml", f"{WOUNDS}description: Skin")  # so that a rebuild is waiting
    page.get_by_role("button", name="Find notes to check").click()
    expect(page.locator("#note")).to_have_text("Thanks!", timeout=RUN)  # the one note of no held-out patient
    put_queue(ui.site, "wounds", [("unlabelled", "n5"), ("unlabelled", "n3")])
    page.keyboard.press("s")
    expect(page.locator("#note")).to_have_text(NOTES[2][3])
    expect(page.locator("#ask")).to_have_text("Is “skin tear” rightly labelled Wound?")
    assert page.locator("main script").count() == 0


def test_an_asset_is_materialized_in_dagsters_ui(ui, visitor):
    page, before = visitor.page, len(ui.settle())
    page.goto(ui.link("/assets/raw_notes"))
    page.get_by_role("button", name="Materialize").first.click()
    [run] = wait_until(lambda: ui.settle()[before:])
    assert run.is_success and [key.path for key in run.asset_selection] == [["raw_notes"]]
    page.goto(ui.link(f"/runs/{run.run_id}"))
    expect(page.get_by_text("RUN_SUCCESS")).to_be_visible()  # a run's events come over the websocket
    assert visitor.sockets


def test_nothing_listens_beside_the_port_or_outlives_ctrl_c(ui):
    ui.settle()
    ui.site.write_notes([("n7", "008", "2026-02-04 10:00", "walker")], "last.csv")
    wait_until(lambda: any(run.status.value == "STARTED" for run in ui.instance.get_runs()), pause=0.1)
    processes = ui.processes()
    listening = {
        c.laddr for p in processes for c in p.net_connections("inet") if c.status != "ESTABLISHED" and not c.raddr
    }
    assert listening == {("127.0.0.1", ui.port)}
    sockets = {c.laddr for p in processes for c in p.net_connections("unix") if c.laddr.startswith("/")}
    assert sockets and not any(Path(path).stat().st_mode & 0o077 for path in sockets)

    ui.process.send_signal(signal.SIGINT)
    assert ui.process.wait(90) == 0
    assert [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    said = ui.errors.read_text()
    assert "DEBUG" not in said and ui.token not in said
