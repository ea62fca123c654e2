"""A token for Elm is asked for everything, in a project that also holds Zelkova and in one that does not."""

import hashlib
import io
import re
import shutil
import zipfile
from urllib.parse import urldefrag, urljoin

import pytest
from bs4 import BeautifulSoup
from sites import Site
from starlette.routing import Mount
from web.care import ZELKOVA_NOTES, ZELKOVA_WORDS, make_homes
from web.served import ADDRESS, Server, form_values, put_queue

from chartsift.report.pages import FACILITY_PAGES
from chartsift.report.rendering import facility_page
from chartsift.surveillance.corrections import correction_sheet
from chartsift.web.app import routes
from chartsift.web.tokens import Rights

SHEETS = ("fact_corrections.csv", "acknowledgements.csv", "adjudications/four_ms.csv")
_VARYING = r"/s/[0-9a-f]{20}|data-version=\"\d+\"| data-updating|/search/[0-9a-f]{16}|<dcterms:.*</dcterms:modified>"


def key_of(note_id):
    return hashlib.md5(note_id.encode()).hexdigest()


def soup(reply):
    return BeautifulSoup(reply.text, "html.parser")


def text_of(reply):
    """A reply's text, or a workbook's, without what differs from one server to the next."""
    text = reply.text
    if reply.content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(reply.content)) as workbook:
            text = "".join(workbook.read(name).decode() for name in workbook.namelist())
    return re.sub(_VARYING, "", text)


def crawl(server, browser):
    """Follows the links from the first page and from some searches, to a few notes and residents and all the rest."""
    searches = {
        f"search for {words}": browser.post(f"{server.base}/search", json={"words": words}).json()["go"]
        for words in ("fell", "z")
    }
    replies, left = {}, {"/": f"{server.base}/", **searches}
    while left:
        name, url = left.popitem()
        replies[name] = reply = browser.get(url)
        for link in soup(reply).select("a[href]") if "html" in reply.headers["content-type"] else []:
            url = urldefrag(urljoin(str(reply.url), link["href"])).url
            path = url.removeprefix(ADDRESS + server.base)
            alike = re.match(r"/reports/(notes|residents)/", path)
            is_enough = alike and sum(seen.startswith(alike[0]) for seen in [*replies, *left]) >= 3
            if not (is_enough or path in replies or re.search(r"[?&](mark|day|note)=|^/search/", path)):
                left[path] = url
    return replies


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """Zelkova's own staff have acknowledged an alert, made a correction and labelled a note."""
    site = make_homes(tmp_path_factory.mktemp("both"))
    put_queue(site, "four_ms", [("unlabelled", "zq-drug"), ("unlabelled", "drug")])
    server = Server(site)
    zqoe = server.client("Zqoe", facilities=["zelkova"])
    server.alert = form_values(soup(zqoe.get(f"{server.base}/alerts")).article.form) | {"comment": "zqalled"}
    server.correction = {"note": key_of("zq-fall"), "correction": "other_resident", "other_resident": "ZQ2"}
    server.question = zqoe.post(f"{server.base}/review/four_ms/step", json={"tab": "1"}).json()["question"]
    for path, sent in [("alerts/add", server.alert), ("corrections/add", server.correction)]:
        zqoe.post(f"{server.base}/{path}", json=sent).raise_for_status()
    server.zelkovas = crawl(server, zqoe)
    server.search = zqoe.post(f"{server.base}/search", json={"words": "zqara"}).json()["go"]
    server.elm = server.client("Eve", facilities=["Elm"])
    return server


def test_every_page_is_the_same_as_if_the_other_facility_did_not_exist(both, tmp_path):
    alone = Server(make_homes(tmp_path, with_zelkova=False))
    shown, expected = crawl(both, both.elm), crawl(alone, alone.client("Eve", facilities=["Elm"]))
    assert sorted(shown) == sorted(expected) and len(shown) > 25
    assert {reply.status_code for reply in shown.values()} == {200}
    for path, reply in shown.items():
        assert text_of(reply) == text_of(expected[path]), path


def test_every_route_keeps_another_facility_hidden_and_unchanged(both):
    [made] = correction_sheet(both.project.root).rows()
    signed, tab = {"who": "Zqoe", "when": made.get("when")}, {"tab": "2"}
    choice = {"question": both.question["key"], "action": "keep"}
    stored = [str(path.relative_to(both.project.reports)) for path in both.project.reports.rglob("*") if path.is_file()]
    own = [path for path in both.zelkovas if path.startswith("/")]
    asked = {
        "/search": [{"words": "ate"}],
        "/search/{key}": [both.search.removeprefix(both.base)],
        "/alerts": ["/alerts?facility=Zelkova", "/alerts?seen=1"],
        "/alerts/add": [both.alert],
        "/alerts/false": [both.alert],
        "/alerts/undo": [signed],
        "/corrections/add": [both.correction, both.correction | {"note": key_of("drill")}],
        "/corrections/undo": [signed],
        "/reports/facilities/{name}": [path for path in own if "/facilities/" in path],
        "/reports/residents/{name}": [path for path in own if "/residents/" in path],
        "/reports/notes/{key}.html": [f"/reports/notes/{key_of(note[0])}.html" for note in ZELKOVA_NOTES],
        "/reports/{path:path}": [
            f"/reports/{path}" for path in [*stored, "", "facilities/", "facilities/../index.html"]
        ],
        "/review/{task}": [f"/review/four_ms?note={key_of('zq-drug')}"],
        "/review/{task}/step": [tab, tab | {"choice": choice}, tab | {"opened": key_of("zq-drug")}],
        "/review/{task}/progress": [tab],
        "/review/{task}/build": [tab],
        "/chartsift": ["/chartsift/site.js", "/chartsift/%2e%2e/templates/alerts.html"],
        "": ["/graphql?query={runsOrError{__typename}}", "/runs", "/assets/raw_notes"],
    }
    files = [both.project.root / name for name in SHEETS]
    before = [file.exists() and file.read_bytes() for file in files]
    for route in routes(both.project, both.base, None, None):
        path = route.path.removeprefix(both.base)
        is_post = not isinstance(route, Mount) and "POST" in route.methods
        examples = asked[path] if is_post or "{" in path else asked.get(path, [path])  # a new route must be added
        assert examples, path
        for example in examples:
            url = both.base + (path.replace("{task}", "four_ms") if is_post else example)
            reply = both.elm.post(url, json=example) if is_post else both.elm.get(url)
            said = text_of(reply).lower()
            assert reply.status_code < 500 and said != "dagster", url
            assert [word for word in ZELKOVA_WORDS if word in said] == [], url
    assert [file.exists() and file.read_bytes() for file in files] == before


def test_the_same_words_are_found_with_that_facilitys_own_token(both):
    said = " ".join(map(text_of, both.zelkovas.values())).lower()
    assert all(word in said for word in (*ZELKOVA_WORDS, "zqalled", "zqara")) and "quill" not in said


def test_the_command_issues_a_token_only_for_a_real_facility_and_never_a_full_one(both):
    site = Site(both.project.root)
    assert "The facilities are Elm, Zelkova" in site.error("tokens", "issue", "Yan", "--facility", "Yew")
    assert "reaches every facility" in site.error("tokens", "issue", "Yan", "--facility", "Elm", "--rights", "full")
    opened = both.client().get(site.cli("tokens", "issue", "Yan", "--facility", "ELM").strip())
    assert opened.url.path == f"{both.base}/reports/{facility_page('Elm', 'today')}"


def test_another_facilitys_page_looks_like_one_that_does_not_exist(both):
    real, made_up = (both.elm.get(f"{both.base}/reports/{facility_page(n, 'today')}") for n in ("Zelkova", "Yew"))
    assert (real.status_code, real.text) == (404, made_up.text)


def test_a_token_whose_facility_is_gone_is_told_so(both):
    assert "ask for a new link" in both.client("Yves", facilities=["Yew"]).get(f"{both.base}/").text


def test_a_token_for_reading_sees_no_form_and_can_send_none(both):
    reader = both.client("Rae", Rights.READ, ["Zelkova"])
    assert [form["data-post"] for form in soup(reader.get(f"{both.base}/")).select("form")[:2]] == [
        "search",
        "sign-out",
    ]
    assert not soup(reader.get(f"{both.base}/reports/notes/{key_of('zq-fall')}.html")).select("main form")
    posts = [
        route.path for route in routes(both.project, both.base, None, None) if "POST" in getattr(route, "methods", ())
    ]
    allowed = [path for path in posts if reader.post(path.replace("{task}", "four_ms"), json={}).status_code != 403]
    assert allowed == [f"{both.base}/search"]


@pytest.mark.parametrize(
    ("words", "residents", "notes"),
    [
        ("QUILL", ["Ada Quill"], 4),
        ("room e10a", ["Ines Corr"], 0),
        ('"the staff  drill" she', [], 1),
        ("wheelch", [], 1),
        (".* '; drop table notes; -- \\", [], 0),
    ],
)
def test_search(both, words, residents, notes):
    found = soup(both.elm.get(both.elm.post(f"{both.base}/search", json={"words": words}).json()["go"]))
    assert ([link.text for link in found.select("#residents a")], len(found.select("#notes tr"))) == (residents, notes)
    assert words not in (both.project.state / "access.log").read_text()


def test_every_page_says_what_is_missing(both, tmp_path):
    site = Site(shutil.copytree(both.project.root, tmp_path / "site"))
    site.write("notes/broken.xlsx", "no workbook")
    site.write("roster.csv", (site.root / "roster.csv").read_text().replace("2026-01-01", "TBD", 1))
    site.invoke("run")
    server = Server(site)
    owner, eve = server.client("Ann"), server.client("Elm's nurse", facilities=["Elm"])
    for path in ["alerts", *(f"reports/{facility_page('Elm', name)}" for name in FACILITY_PAGES)]:
        told, hinted = (str(soup(browser.get(f"{server.base}/{path}")).select(".missing")) for browser in (owner, eve))
        assert "broken.xlsx" in told and "roster.csv, row 2" in told, path
        assert "Some notes were refused" in hinted and "The roster could not be read" in hinted and ".csv" not in hinted
