import shutil
from pathlib import Path
from tempfile import mkdtemp

import pytest
from bs4 import BeautifulSoup
from homes import Home, message
from report.printed import baseline, decline, words
from web.served import Server, declining, form_values, make_site

from chartsift.review.acknowledgements import read_acknowledgements
from chartsift.store.warehouse import open_warehouse


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return declining(tmp_path_factory.mktemp("alerts") / "home", *[("Elm", f"E{n}") for n in range(21)], ("Ash", "A"))


@pytest.fixture
def server(tmp_path, warehouse):
    site = make_site(tmp_path, {"n1": "Thanks"})
    shutil.copy(warehouse, site.root)
    return Server(site)


def page(server, browser, **query):
    return BeautifulSoup(browser.get(f"{server.base}/alerts", params=query).text, "html.parser")


def publish(server, messages):
    shutil.copy(Home(Path(mkdtemp(dir=server.project.state)), messages).path, server.project.root)


def acknowledge_first(server, browser, comment=""):
    sent = form_values(page(server, browser).article.form) | {"comment": comment}
    browser.post(f"{server.base}/alerts/add", json=sent).raise_for_status()


def residents(page):
    return [heading.a.text for heading in page.select("article h3")]


def test_alerts_come_in_pages_and_a_late_facility_is_never_called_quiet(server):
    bo = server.client("bo")
    first, second = (residents(page(server, bo, page=number)) for number in (1, 2))
    assert (len(first), len({*first, *second})) == (20, 22)
    assert residents(page(server, bo, facility="Ash", page="x")) == ["A"]
    assert "Oak: no data since 1 February 2026" in page(server, bo, facility="Oak").text
    assert "behind those of other facilities" not in page(server, bo, facility="Ash").text


def test_an_alert_shows_the_unit_and_marks_times_left_in_utc(server):
    bo = server.client("bo")
    ash, elm = (page(server, bo, facility=name).select_one("article").text for name in ("Ash", "Elm"))
    assert "West wing" in ash and "08:00 UTC" in ash and "UTC" not in elm


def test_an_acknowledgement_says_who_and_only_they_can_undo_it(server):
    bo, al, path = server.client("bo"), server.client("al"), f"{server.base}/alerts"
    sent = form_values(page(server, bo, facility="Ash").article.form)
    assert bo.post(f"{path}/add", json=sent | {"alert_id": "' or true --"}).status_code == 400
    bo.post(f"{path}/add", json=sent | {"comment": "Called the GP"})
    [made] = read_acknowledgements(server.project.root)
    assert (made.who, made.comment) == ("bo", "Called the GP")
    al.post(f"{path}/undo", json={"when": made.when})
    assert (residents(page(server, al, facility="Ash")), residents(page(server, al, seen=1))) == ([], ["A"])
    bo.post(f"{path}/undo", json={"when": made.when})
    assert residents(page(server, al, facility="Ash")) == ["A"]
    assert "GP" not in (server.project.state / "access.log").read_text()


def test_an_urgent_event_comes_before_a_decline_and_is_acknowledged_alike(server):
    sent = message("sent", "03-19 09:00", "R2", "[Sent to the ER](hospital_transfer) on 3/18.")
    publish(server, [*baseline("R1"), *decline("R1"), sent])
    shown = page(server, bo := server.client("bo"))
    assert residents(shown) == ["R2", "R1"] and shown.article.mark.text == "Sent to the ER"
    assert "Transfer to hospital on 18 March 2026, reported on 19 March 2026" in words(shown.article)
    acknowledge_first(server, bo)
    assert (residents(page(server, bo)), residents(page(server, bo, seen=1))) == (["R1"], ["R2"])


def test_a_project_with_no_4m_task_says_so(server, built_site):
    shutil.copy(built_site.root / "warehouse.duckdb", server.project.root)
    assert "Nothing is watched for decline" in page(server, server.client("bo")).text


def test_an_alert_opens_again_with_what_is_new(server):
    story, bo = (
        [*baseline("R1"), *decline("R1")[:2], message("u", "03-18 17:00", "R1", "[Wobbly](unsteady).")],
        server.client("bo"),
    )
    publish(server, story)
    acknowledge_first(server, bo, "Called the GP")
    assert residents(page(server, bo)) == []
    publish(server, [*story, message("new", "03-20 08:00", "R1", "[Fell](fall). [Oxycodone](drug started) begun.")])
    again = page(server, bo).article
    assert words(again.select_one(".notice")) == "Open again. New since it was acknowledged: Fall Oxycodone"
    assert "Called the GP" in again.text


def test_an_acknowledgement_outlasts_a_late_entry_that_moves_its_alert(server):
    story, bo = [*baseline("R1"), *decline("R1")], server.client("bo")
    publish(server, story)
    acknowledge_first(server, bo, "Called the GP")
    publish(server, [*story, message("late", "03-14 08:00", "R1", "Very [drowsy](drowsiness), [wobbly](unsteady).")])
    with open_warehouse(server.project.warehouse) as db:
        [(moved,)] = db.execute("select alert_id from decline_alerts").fetchall()
    assert moved != read_acknowledgements(server.project.root)[0].alert_id
    assert residents(page(server, bo)) == [] and "Called the GP" in page(server, bo, seen=1).article.text


def test_an_acknowledgement_has_the_sites_date_and_old_data_a_notice(server):
    alert_id = form_values(page(server, bo := server.client("bo"), facility="Ash").article.form)["alert_id"]
    (server.project.root / "chartsift.toml").write_text('[notes]\ntime_zone = "America/Chicago"\n')
    (server.project.root / "acknowledgements.csv").write_text(
        f"alert_id,who,when\n{alert_id},bo,2026-03-05T02:30:00+00:00\n"
    )
    shown = page(server, bo, seen=1)
    assert "4 Mar 2026, 20:30" in shown.select_one(".seen").text
    assert words(shown.select_one("#age")).startswith("No data since 3 March 2026,")
