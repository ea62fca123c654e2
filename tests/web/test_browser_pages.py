"""The pages' scripts and layout in real Chromium, with no Dagster behind them."""

import shutil

import pytest
from playwright.sync_api import expect
from web.live import Visitor
from web.served import CARE, MARKUP, Server, declining, make_site, put_findings, put_queue

from chartsift.labels.decisions import read_adjudications
from chartsift.report.pages import FACILITY_PAGES
from chartsift.report.rendering import facility_page
from chartsift.review.acknowledgements import read_acknowledgements
from chartsift.web.tokens import Tokens

VISIT = "kind: checklist\nitems:\n  cough: {definition: A cough}\n  rash: {definition: A rash}\n"


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return declining(tmp_path_factory.mktemp("pages") / "home", (MARKUP, MARKUP), (MARKUP, "7"), (MARKUP, "8"))


@pytest.fixture
def site(tmp_path, warehouse):
    site = make_site(tmp_path, {"n1": "Resident fell", "n2": "Has a rash"}, care=CARE, visit=VISIT)
    shutil.copy(warehouse, site.root)
    return site


@pytest.fixture
def open_as(site, browser):
    """Opens a path with a new person's link, in a new tab of one browser."""
    server = Server(site)
    with server.listening() as address:
        visitor = Visitor(browser, address)

        def open_as(who, path):
            page = visitor.context.new_page() if visitor.page.url != "about:blank" else visitor.page
            page.goto(f"{address}{path}?token={Tokens(server.project).issue(who)}")
            return page

        yield open_as
        visitor.leave()


def test_an_undo_belongs_to_its_alert_drafts_stay_and_markup_stays_text(site, open_as):
    page = open_as("bo", "/alerts")
    comments = page.get_by_label("Comment")
    comments.last.fill("A draft")
    for left in (2, 1):
        comments.first.fill(f"{MARKUP} {left}")
        page.keyboard.press("Enter")
        expect(comments).to_have_count(left)
    expect(comments).to_have_value("A draft")
    page.get_by_role("link", name="Acknowledged").click()
    expect(page.locator("article mark")).to_have_text(["confused", "fell"] * 2)
    page.locator(".seen", has_text=f"{MARKUP} 2").get_by_role("button", name="Undo").dblclick()
    expect(page.locator(".seen")).to_have_count(1)
    assert [one.comment for one in read_acknowledgements(site.root)] == [f"{MARKUP} 1"]
    assert page.locator("main script").count() == 0


def test_an_answer_is_never_saved_under_a_name_that_its_page_does_not_show(site, open_as):
    put_queue(site, "care", [("unlabelled", "n1")])
    first = open_as("al", "/review/care")
    expect(first.locator("#note")).to_have_text("Resident fell")
    second = open_as("bo", "/alerts")
    first.get_by_role("button", name="the note is complete").click()
    expect(first.locator("#notice")).to_contain_text("now signed in as bo")
    assert not (site.root / "adjudications" / "care.csv").exists()
    second.get_by_role("button", name="Sign out").click()
    expect(second.locator("article")).to_have_count(0)
    assert second.reload().status == 401


def test_k_saves_a_checklist_from_a_list_and_undo_brings_its_choices_back(site, open_as):
    put_queue(site, "visit", [("unlabelled", "n2")])
    put_findings(site, "visit", [("n2", "", "cough", "absent"), ("n2", "", "rash", "absent")])
    page = open_as("bo", "/review/visit")
    (rash := page.locator("select[name=rash]")).select_option("present")
    rash.press("k")
    expect(page.locator("#last")).to_contain_text("saved 2 answers")
    assert len(read_adjudications(site.root / "adjudications" / "visit.csv", None)) == 2
    page.keyboard.press("u")
    expect(page.locator("#question")).to_be_visible()
    expect(rash).to_have_value("present")


def test_a_correction_is_opened_and_closed_by_keyboard_alone(open_as):
    page = open_as("bo", f"/reports/{facility_page(MARKUP, 'falls')}")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # the link that skips the navigation
    correct = page.get_by_role("link", name="Correct", exact=True).first
    for _ in range(12):
        page.keyboard.press("Tab")
        if correct.evaluate("link => link === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="It did not happen")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("radio", name="It happened on another day")).to_be_checked()
    page.keyboard.press("Escape")
    expect(correct).to_be_focused()


def test_no_page_scrolls_sideways_on_a_phone(open_as):
    page = open_as("Bartholomew Featherstonehaugh", "/alerts")
    base = page.url.removesuffix("/alerts")
    page.set_viewport_size({"width": 390, "height": 800})
    reports = [f"reports/{facility_page(MARKUP, name)}" for name in FACILITY_PAGES]
    for path in ["alerts", "corrections", "review/care", "reports/index.html", *reports]:
        assert page.goto(f"{base}/{path}").ok
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path
