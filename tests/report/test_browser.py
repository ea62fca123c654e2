"""The pages in Chromium, opened as files."""

from datetime import datetime

import pytest
from playwright.sync_api import expect
from report.printed import HOSTILE

from chartsift.report.rendering import facility_page


@pytest.fixture(scope="module")
def tab(browser):
    """A request that is not for a file, a refusal by the page's policy, or a script error fails the module."""
    page = browser.new_page(offline=True)
    faults = []
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert faults == []


def test_a_count_leads_to_its_text(tab, story):
    tab.goto((story.folder / "index.html").as_uri())
    tab.get_by_role("link", name="Elm").click()
    tab.get_by_role("link", name="Briefing").click()
    tab.get_by_role("link", name="1 fall this week").click()
    expect(tab.locator("#falls mark").nth(1)).to_be_in_viewport()
    expect(tab.locator("#falls")).to_contain_text("She fell by the bed.")
    tab.locator("#falls").get_by_role("link", name="Ada Quill").click()
    expect(tab.locator("#messages mark.mentation")).to_have_text("confused")


def test_the_only_export_stops(tab, story):
    """Nothing is published then, so the page itself has to notice."""
    for today, said in ((datetime(2026, 3, 21, 12), None), (datetime(2026, 4, 3, 12), "20 March 2026, 14 days ago")):
        tab.clock.set_fixed_time(today)
        tab.goto((story.folder / facility_page("Elm", "briefing")).as_uri())
        notice = tab.locator("#age")
        assert notice.is_visible() == bool(said)
        assert not said or f"No data since {said}" in notice.inner_text()


def test_markup_and_sql_in_every_field_stay_text(tab, hostile):
    pages = sorted(hostile.folder.rglob("*.html"))
    assert len(pages) == 17
    for path in pages:
        tab.goto(path.as_uri())
        text, title, strays = tab.evaluate(
            """[document.querySelector("main").textContent, document.title,
            document.querySelectorAll("img, script:not([type=module])").length]"""
        )
        assert HOSTILE in text and title.endswith("chartsift") and strays == 0, path.name
    assert hostile.home.sql("select count(*) from notes") == [(8,)]
