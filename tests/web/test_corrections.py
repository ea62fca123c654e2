"""Each kind of correction in real Chromium, over TLS, through to the briefing and the reader that learns from it."""

import ssl
import urllib.error
import urllib.request

import pytest
import trustme
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from web.care import CONFIG, make_homes
from web.live import Ui, Visitor, wait_until

from chartsift.report.rendering import facility_page
from chartsift.surveillance.corrections import correction_sheet

BRIEFING = facility_page("Elm", "briefing")


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    site, authority = make_homes(tmp_path_factory.mktemp("care") / "site", with_zelkova=False), trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(site.root / "site.crt")
    certificate.private_key_pem.write_to_path(site.root / "site.key")
    site.write("chartsift.toml", f'{CONFIG}[ui]\ncertificate = "site.crt"\nkey = "site.key"\n')
    ui = Ui(site)
    ui.authority = authority
    yield ui
    ui.stop()


class Nurse:
    """Someone with a token for Elm, who starts at its briefing."""

    def __init__(self, ui, browser, name):
        self.visitor = Visitor(browser, ui.address)
        self.page, self.dialog = self.visitor.page, self.visitor.page.locator("#dialog")
        self.page.goto(ui.site.cli("tokens", "issue", name, "--facility", "Elm", "--port", ui.port).strip())
        self.open("Briefing")

    def open(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name, exact=True).click()

    def choose(self, section, words, choice):
        """Opens the form beside a quotation, and picks one of its choices."""
        self.page.locator(f"#{section} li", has_text=words).get_by_role("link", name="Correct").click()
        self.dialog.get_by_role("radio", name=choice).check()

    def save(self):
        self.page.get_by_role("button", name="Save the correction").click()
        expect(self.page.locator("#said")).to_contain_text("Your correction is saved.")

    def add_fall(self, words):
        """Finds a note by search, and says that some words in it report a fall."""
        self.page.get_by_role("searchbox").fill(words)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url("**/search/*")
        self.open("Whole note")
        self.page.get_by_text("Something in this note was missed").click()
        self.page.get_by_label("The words that say it").fill(" ".join(words.split()[:2]))
        self.page.get_by_label("Which event or problem").select_option("fall")
        self.save()

    def row(self, section, name):
        return self.page.locator(f"#{section} :is(tr, article)", has_text=name)


@pytest.fixture(scope="module")
def nurses(ui, browser):
    nurses = [Nurse(ui, browser, name) for name in ("Noor", "<b>Otto")]
    yield nurses
    for nurse in nurses:
        nurse.visitor.leave()


@pytest.fixture
def noor(nurses):
    nurses[0].open("Briefing")
    return nurses[0]


def test_the_certificate_is_served_and_plain_http_is_not(ui):
    ui.authority.configure_trust(context := ssl.create_default_context())
    handlers = [urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)]
    ask, headers = urllib.request.build_opener(*handlers).open, {"Authorization": f"Bearer {ui.token}"}
    with ask(urllib.request.Request(f"{ui.address}/status", headers=headers)) as reply:
        assert reply.url.startswith("https://127.0.0.1:") and reply.status == 200
    with pytest.raises((ConnectionError, urllib.error.URLError)):
        ask(urllib.request.Request(f"http://127.0.0.1:{ui.port}/status", headers=headers))


def test_two_people_correct_at_once_and_each_can_undo_only_their_own(ui, nurses):
    noor, otto = nurses
    noor.choose("falls", "Slid out", "It is about another resident")
    otto.choose("falls", "in the garden", "It happened on another day")
    noor.dialog.get_by_label("The right resident").first.fill("nobody")
    noor.page.keyboard.press("Enter")
    expect(noor.dialog.get_by_role("alert")).to_contain_text("Nothing was saved")
    noor.dialog.get_by_label("The right resident").first.fill("e12")
    otto.dialog.get_by_label("The day that it happened", exact=True).fill("2026-03-17")
    noor.save()
    otto.save()
    expect(otto.page.locator("#falls .corrected")).to_have_count(2)  # before the tables have followed
    expect(otto.row("falls", "Slid out").locator("th")).to_contain_text("Kit Ember")
    expect(otto.row("falls", "Gus Abbot").locator(".what")).to_contain_text("17 Mar 2026")
    expect(otto.row("falls", "Gus Abbot")).to_contain_text("Corrected by <b>Otto")
    expect(otto.page.locator("#falls").get_by_role("button", name="Undo")).to_have_count(1)
    otto.page.get_by_role("button", name="Undo").click()
    expect(otto.row("falls", "Gus Abbot").locator(".what")).to_contain_text("19 Mar 2026")
    assert [(row.get("who"), row.get("value")) for row in correction_sheet(ui.site.root).rows()] == [("Noor", "e12")]


def test_two_falls_are_the_same_event(noor):
    expect(noor.row("falls", "Flo Tarrant")).to_have_count(2)
    noor.choose("falls", "in the bathroom", "It is the same event as")
    noor.save()
    expect(noor.row("falls", "Flo Tarrant")).to_have_count(1)
    expect(noor.row("falls", "Flo Tarrant").locator(".what")).to_contain_text("15 Mar 2026")


def test_a_drug_a_code_status_and_a_sentence(ui, noor):
    noor.choose("drugs", "lorazepam", "The drug was")
    noor.dialog.get_by_label("What was done with the drug").first.select_option("requested")
    noor.save()
    noor.choose("code-status", "DNR", "The code status is")
    noor.dialog.get_by_label("The code status", exact=True).first.select_option("full_code")
    noor.save()
    noor.choose("falls", "new menu", "Ignore this sentence")
    noor.save()
    expect(noor.row("falls", "Joy Dunne")).to_have_count(0)
    expect(noor.page.locator("#drugs .flag")).to_have_count(0)
    assert ui.site.sql("select count(*) from episodes where item = 'lorazepam'") == [(0,)]
    assert ui.site.sql("select code_status from residents where patient_id = 'E11'") == [("full_code",)]


def test_false_alerts(noor):
    noor.open("Today")
    for section, name in [("urgent", "Kit Ember"), ("alerts", "Len Foy")]:
        noor.row(section, name).get_by_role("button", name="False alert").click()
        expect(noor.row(section, name).locator(".corrected").first).to_be_attached()
    expect(noor.page.locator("article")).to_have_count(0)
    noor.open("Briefing")
    expect(noor.page.locator(":is(#urgent, #alerts) .none")).to_have_count(2)


def test_misread_words_train_the_reader_unless_their_resident_is_held_out(ui, noor):
    noor.choose("falls", "She fell during the staff drill", "It did not happen")
    noor.page.keyboard.press("Enter")
    expect(noor.row("falls", "Ada Quill")).to_have_count(0)
    noor.add_fall("Code maple dining")
    noor.add_fall("a timber")

    # Nobody corrected Bert's drill or Edna's code.
    falls = "select distinct patient_id from episodes where item = 'fall' order by 1"
    wait_until(lambda: ui.site.sql(falls) == [("E12",), ("E3",), ("E4",), ("E5",), ("E7",), ("E8",)])
    ui.settle()
    copy = BeautifulSoup((ui.site.root / "reports" / BRIEFING).read_text(encoding="utf-8"), "html.parser")
    names = {"Kit Ember", "Cora Venn", "Dov Pike", "Edna Marsh", "Flo Tarrant", "Gus Abbot"}
    assert {link.text for link in copy.select("#falls th a")} == names
    noor.page.goto(ui.link("/corrections"))
    expect(noor.page.locator("#learned")).to_contain_text("It was not trained on 1 about residents who are held out")
