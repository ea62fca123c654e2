import json

import pytest
from starlette.websockets import WebSocketDisconnect
from web.served import ADDRESS, CARE, Reviewer, Server, make_site, put_queue

from chartsift.web.guard import PASSIVE
from chartsift.web.sessions import Sessions
from chartsift.web.tokens import Rights, Tokens, token_hash

PATHS = ["/", "/review/care", "/alerts", "/reports/index.html", "/chartsift/style.css", "/graphql", "/runs"]


@pytest.fixture
def site(tmp_path):
    site = make_site(tmp_path, {"n1": "Resident fell"}, care=CARE)
    site.write("reports/own.html", "<p>Resident fell")
    return site


@pytest.fixture
def server(site):
    return Server(site)


def socket_to(server, client, **headers):
    return client.websocket_connect(f"ws://127.0.0.1:3000{server.base}/graphql", headers=headers)


def test_nothing_is_served_without_a_token(server):
    stranger = server.client()
    for path in [*PATHS, *(server.base + path for path in PATHS)]:
        for wrong in (
            {},
            {"params": {"token": "é"}},
            {"headers": {"Authorization": "Bearer ", "Cookie": "chartsift="}},
        ):
            for reply in (stranger.get(path, **wrong), stranger.post(path, **wrong)):
                assert reply.status_code == 401
                assert server.base not in reply.text + str(reply.headers)
    with pytest.raises(WebSocketDisconnect), socket_to(server, stranger):
        pass


def test_a_link_becomes_a_cookie_that_other_ports_are_never_sent(server):
    browser = server.client()
    reply = browser.get("/reports/own.html", params={"token": server.app.token, "week": "3"})
    assert (reply.text, str(reply.url)) == ("<p>Resident fell", f"{ADDRESS}{server.base}/reports/own.html?week=3")
    assert (reply.headers["referrer-policy"], reply.headers["cache-control"]) == ("same-origin", "no-store")
    cookie = reply.history[0].headers["set-cookie"]
    assert f"Path={server.base};" in cookie and "HttpOnly" in cookie and server.app.token not in cookie
    assert "cookie" not in browser.build_request("GET", "http://127.0.0.1:8888/reports/").headers


def test_a_script_sends_its_token_in_a_header(server):
    script = server.client()
    del script.headers["Origin"]
    assert script.post("/graphql", headers={"Authorization": f"Bearer {server.app.token}"}).text == "dagster"


def test_other_hosts_and_origins_are_refused_even_when_signed_in(server):
    browser, path = server.client("bo"), f"{server.base}/graphql"
    for headers in (
        {"Host": "rebound.test:3000", "Origin": "http://rebound.test:3000"},
        {"Host": "127.0.0.1.rebound.test", "Origin": "http://127.0.0.1.rebound.test"},
        {"Origin": "http://127.0.0.1:8888"},
        {"Origin": "null"},
    ):
        assert {browser.request(m, path, headers=headers).status_code for m in ("GET", "POST")} == {403}
        with pytest.raises(WebSocketDisconnect), socket_to(server, browser, **headers):
            pass
    del browser.headers["Origin"]
    assert (browser.get(path).status_code, browser.post(path).status_code) == (200, 403)


def test_revoking_ends_a_session_and_its_open_websocket(site, server):
    browser = server.client("bo")
    with socket_to(server, browser) as socket:
        socket.send_text("one")
        assert socket.receive_text() == "one"
        site.cli("tokens", "revoke", "bo")
        socket.send_text("two")
        with pytest.raises(WebSocketDisconnect):
            socket.receive_text()
    assert browser.get(f"{server.base}/").status_code == 401
    Tokens(server.project).issue("bo")
    assert browser.get(f"{server.base}/").status_code == 401


def test_token_commands(site, server):
    link = site.cli("tokens", "issue", " Zoë  <b>O'Neil ").strip()
    assert "Zoë &lt;b&gt;O&#39;Neil" in server.client().get(link).text
    assert "Zoë <b>O'Neil" in site.cli("tokens", "list")
    assert link.split("=")[1] not in (server.project.state / "tokens.json").read_text()
    assert "has a token already" in site.error("tokens", "issue", "Zoë <b>O'Neil")
    assert "Nobody named" in site.error("tokens", "revoke", "al")
    assert "printable" in site.error("tokens", "issue", " ")


def test_reports_do_not_lead_out_of_their_folder(site, server):
    (site.root / "reports" / "link.csv").symlink_to(site.root / "notes" / "export.csv")
    browser = server.client("bo")
    for name in ("%2e%2e/notes/export.csv", "..%2fnotes%2fexport.csv", f"/{site.root}/notes/export.csv", "link.csv"):
        assert browser.get(f"{server.base}/reports/{name}").status_code == 404
    assert "connect-src 'none'" in browser.get(f"{server.base}/reports/own.html").headers["content-security-policy"]


def test_the_access_log_says_who_and_holds_no_text_or_token(site, server):
    put_queue(site, "care", [("unlabelled", "n1")])
    Reviewer(server, "bo", "care").choose("add", "mobility", "fell")
    server.client().get("/reports/index.html", params={"token": server.app.token, "find": "fell"})
    server.client().get(f"/token={server.app.token}")
    log = (server.project.state / "access.log").read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    assert [(line["who"], line.get("path"), line.get("decided"), line["status"]) for line in lines[-4:]] == [
        ("bo", "/review/care/step", "n1", 200),
        ("owner", "/reports/index.html", None, 303),
        ("owner", "/reports/index.html", None, 200),
        (None, None, None, 401),
    ]
    assert not any(secret in log for secret in ("fell", server.app.token, server.base))


def test_signing_out_ends_only_that_browsers_session(server):
    token = Tokens(server.project).issue("bo")
    desk, phone = server.client(), server.client()
    for browser in (desk, phone):
        browser.get("/status", params={"token": token})
    assert desk.post(f"{server.base}/sign-out").status_code == 200
    assert [browser.get(f"{server.base}/status").status_code for browser in (desk, phone)] == [401, 200]


def test_an_idle_browser_is_signed_out_though_its_page_keeps_polling(server):
    now = [0]
    server.app.sessions = Sessions(30, lambda: 60 * now[0])
    browser = server.client("bo")

    def status_at(minute, **headers):
        now[0] = minute
        return browser.get(f"{server.base}/status", headers=headers).status_code

    assert [status_at(29), status_at(58, **{PASSIVE: "1"}), status_at(60), status_at(61)] == [200, 200, 401, 401]


@pytest.mark.parametrize(
    ("rights", "expected"), [(Rights.READ, [200, 403, 403]), (Rights.CORRECT, [200, 200, 403]), (None, [200, 200, 200])]
)
def test_only_a_full_token_reaches_dagster(server, rights, expected):
    browser = server.client("bo", rights)
    assert [browser.get(server.base + path).status_code for path in ("/status", "/review/care", "/runs")] == expected
    if rights:
        assert browser.post(f"{server.base}/graphql").status_code == 403
        with pytest.raises(WebSocketDisconnect), socket_to(server, browser):
            pass


def test_a_token_of_the_first_release_is_a_full_one(server):
    stored = {"bo": {"hash": token_hash("old"), "issued": "2026-01-05T08:00:00+00:00"}}
    (server.project.state / "tokens.json").write_text(json.dumps(stored))
    assert server.client().get("/runs", params={"token": "old"}).text == "dagster"


@pytest.mark.parametrize("settings", ['host = "0.0.0.0"', 'host = "0.0.0.0"\nurl = "https://care.test"', 'key = "k"'])
def test_plain_http_is_never_served_beyond_this_machine(site, settings):
    site.write("chartsift.toml", f"[ui]\n{settings}\n")
    assert "`certificate`" in site.error("ui")


def test_behind_a_proxy_only_its_name_is_answered_and_the_cookie_needs_https(site):
    site.write("chartsift.toml", '[ui]\nurl = "https://Care.test:443/"\n')
    server, link = Server(site), site.cli("tokens", "issue", "bo").strip()
    browser = server.client()
    browser.headers["Origin"] = "https://care.test"
    reply = browser.get(link)
    assert link.startswith("https://care.test/?token=") and "Secure" in reply.history[0].headers["set-cookie"]
    assert browser.post(f"https://care.test{server.base}/graphql").text == "dagster"
    assert browser.get(link.replace("care.test", "other.test")).status_code == 403
