"""Events, code status and the accuracy of facts, on the pages."""

import json
import shutil

import pytest
from homes import message
from report.printed import ROSTER, Reports, baseline, marks, metrics_sql, whats, words
from sites import Site

from chartsift.report.shareable import write_shareable
from chartsift.store.warehouse import open_warehouse
from chartsift.surveillance import synthetic_scores
from chartsift.surveillance.settings import Surveillance

FALL = "[Fell](fall missed) on 3/29, [unwitnessed](witnessed negated). She [hit her head](head_strike)."
STORY = [
    *(one for who in ("R1", "R2", "R3") for one in baseline(who)),
    *(message(f"m{day}", f"03-{day:02} 06:00", "R4", "Ate.") for day in range(1, 32)),
    message("late", "03-01 08:00", "R2", "He [fell](fall) on 2/27."),
    message("full", "03-02 08:00", "R1", "[Full code](full_code)."),
    message("goal", "03-20 08:00", "R1", "She [wants the paper saved](goals)."),
    message("care", "03-21 08:00", "R1", "Admitted to [hospice](hospice)."),
    message("dnr", "03-31 08:00", "R1", "Changed from [Full Code](full_code negated ended) to [DNR](dnr)."),
    message("fall", "03-31 09:00", "R1", FALL),
    message("sent", "03-31 10:00", "R2", "[Sent to the ER](hospital_transfer)."),
    message("both", "03-27 10:00", "R2", "He is [DNR](dnr). He is [full code](full_code)."),
    message(
        "harm",
        "03-28 10:00",
        "R3",
        "She [wants to die](self_harm missed).",
        decided="She [wants to die](what_matters).",
    ),
    message("out", "03-26 10:00", "R3", "She left the building."),
    message("uti", "03-27 10:00", "R3", "New [UTI](infection)."),
    *(message(f"prn{day}", f"03-{day} 21:00", "R3", "[Ativan](drug given) given.") for day in (10, 26, 27)),
    message("whose", "03-31 11:00", None, "Somebody [expired](death)."),
]
SCORES = {"found": 38, "missed": 2, "extra": 3} | {
    f"{metric}{end}": value
    for metric in ("recall", "precision", "f1")
    for end, value in [("", 0.95), ("_low", 0.83), ("_high", 0.99)]
}


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    root = tmp_path_factory.mktemp("events")
    (root / "vocabulary.yaml").write_text("concepts: {elopement: {event: true, words: [left the building]}}")
    log = "resident,event,date\nR2,fall,2026-02-27\nR4,fall,2026-03-12\nR3,<b>Burn,2026-03-30\n"
    (root / "known_events.csv").write_text(log)
    return Reports(root, STORY, ROSTER, sql=metrics_sql())


def test_urgent_events_come_first_with_their_words(events):
    briefing, handoff = (events.of("Elm", page) for page in ("briefing", "handoff"))
    timeline = events.page(events.timeline("Ada Quill"))
    assert {page.select_one("main h2").text for page in (briefing, handoff, timeline)} == {"Urgent events"}
    urgent = ["Transfer to hospital 31 Mar 2026", "Head strike 29 Mar 2026 Reported 31 Mar", "Self-harm 28 Mar 2026"]
    assert [whats(page.select_one("#urgent")) for page in (briefing, handoff, timeline)] == [
        urgent,
        urgent[:2],
        urgent[1:2],
    ]
    assert {"Sent to the ER", "Fell", "hit her head", "wants to die"} <= {*marks(briefing.select_one("#urgent"))}
    assert marks(briefing.select_one("#nobodys")) == ["expired"] and events.broken_links() == []


def test_a_fall_has_its_own_day_and_details_and_other_events_follow(events):
    briefing = events.of("Elm", "briefing")
    assert whats(briefing.select_one("#falls")) == [
        "29 Mar 2026 Reported 31 Mar Unwitnessed Head strike Not found: injury"
    ]
    assert marks(briefing.select_one("#falls")) == ["Fell", "unwitnessed", "hit her head"]
    assert whats(briefing.select_one("#events")) == ["Infection 27 Mar 2026", "Elopement 26 Mar 2026"]
    assert "Lorazepam benzodiazepine Given 27 Mar 2 doses charted as given" in whats(briefing.select_one("#drugs"))
    assert "3 doses charted as given" in words(events.page(events.timeline("Cora Venn")))


def test_each_kind_of_event_has_counts_and_rates_that_lead_to_its_rows(events):
    trends = events.of("Elm", "briefing").select_one("#trends")
    rows = {row.th.text: [words(cell) for cell in row.select("td")] for row in trends.select("tr")}
    assert rows["Fall"][0].startswith("1 (")  # it was reported in March
    assert rows["Fall"][1] == rows["Elopement"][1] == "1 (8.1)"  # of 4 residents for 31 days
    for link in trends.select("a[href*='#event-']"):
        name, anchor = link["href"].removeprefix("../").split("#")
        assert len(events.page(name).select(f"#{anchor} tr")) == int(link.text)


def test_code_status_stands_apart_and_a_conflict_shows_both_sides(events):
    ada, bert = (events.page(events.timeline(name)) for name in ("Ada Quill", "Bert Noakes"))
    assert "DNR, as written on 31 March 2026" in words(ada.select_one("#code-status"))
    sections = [marks(ada.select_one(name)) for name in ("#code-status", "#hospice", "#wishes")]
    assert sections == [["DNR"], ["hospice"], ["wants the paper saved"]]
    assert "Code status unclear" in words(bert) and marks(bert.select_one("#code-status")) == ["DNR", "full code"]
    listed = whats(events.of("Elm", "briefing").select_one("#code-status"))
    assert listed == ["Code status unclear Written 27 March 2026", "DNR Written 31 March 2026"]
    chips = {chip.text for chip in events.of("Elm", "handoff").select("section .chip")}
    assert {"DNR", "Full code: revoked"} <= chips and "Code status: revoked" not in chips


def test_self_harm_is_never_a_wish(events):
    page = events.page(events.timeline("Cora Venn"))
    assert not marks(page.select_one("#wishes")) and not page.select(".what_matters")


def test_pages_quote_the_log_in_place_of_span_scores_and_list_unlogged_falls(events):
    briefing, accuracy = events.of("Elm", "briefing"), events.page("four_ms-evaluation.html")
    footer = words(briefing.footer)
    assert "Fall: 1 of 2 found, and 1 extra (F1 0.50, 95% interval" in footer and "0.79" not in footer
    assert "against the incident log of Elm, from 27 February 2026 to 29 March 2026" in footer
    assert marks(briefing.select_one("#unlogged")) == ["Fell"]
    for said in ("Fall 1 1 1 0.50", "Elm: 1 fall charted but not logged", "12 March 2026 R4", "look for (<b>Burn)"):
        assert said in words(accuracy.select_one("#facts"))


def test_the_test_homes_are_quoted_with_no_log_and_always_on_the_page_to_share(events, tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic_scores, "SCORES_FILE", file := tmp_path / "scores.json")
    file.write_text(json.dumps({"homes": 3, "scores": [{"event": "fall", **SCORES}]}))
    with open_warehouse(events.home.path) as db:
        write_shareable(db, tmp_path / "shareable.html", Surveillance(), tmp_path / "record.json")
    reports = Reports(tmp_path, baseline("R1"), sql=metrics_sql())
    for page in (reports.page("index.html"), reports.page(tmp_path / "shareable.html")):
        assert "Fall: 95% found, and 95% of those reported were right (F1 0.95, 95% interval 0.83" in words(page.footer)
        assert "3 synthetic test homes" in words(page.footer) and "incident log" not in words(page)
    assert "Fall 38 2 3 0.95 (0.83–0.99)" in words(reports.page("four_ms-evaluation.html"))


def test_lineage_traces_a_mention_that_is_no_entity(events, tmp_path):
    (site := Site(tmp_path)).write("chartsift.toml", "")
    shutil.copy(events.home.path, tmp_path)
    [(entity_id,)] = site.sql("select entity_id from urgent_events where event = 'hospital_transfer'")
    found = json.loads(site.cli("lineage", entity_id, "--json"))
    assert (found["facts"][0]["text"], found["notes"][0]["source_file"]) == ("Sent to the ER", "export.csv")
    assert "base_model" in found["reader"][0]

    with open_warehouse(tmp_path / "warehouse.duckdb", read_only=False) as db:
        db.execute("drop table fact_corrections")
    assert "An earlier release" in site.error("report")


def test_facts_that_lack_a_fall_a_date_or_a_new_status_are_still_shown(tmp_path):
    story = [
        message("old", "03-02 08:00", "A", "She [fell at home](fall past). She is [DNR](dnr)."),
        message("uti", "03-09 08:00", "A", "New [UTI](infection). [DNR](dnr negated ended) rescinded."),
        message("door", "03-10 08:00", "A", "She [bumped her head](head_strike) on the door."),
    ]
    reports = Reports(tmp_path, story)
    for page in (reports.of("Elm", "briefing"), reports.page(reports.timeline("A"))):
        assert marks(page.select_one("#urgent")) == ["bumped her head"] and "UTI" in marks(page.select_one("#events"))
        assert "Code status unclear" in words(page.select_one("#code-status"))
