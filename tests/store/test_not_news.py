"""Forms, standing text and boilerplate. The marks are those of a reader that takes all such text at its word."""

import pytest
from homes import Home, message

RESIDENTS = "ABCDEF"
STOCK_FALL = "Resident was [found on the floor](fall) beside the bed during rounds."
STORY = [
    *(
        message(f"{who}{day}", f"03-{day:02} 09:10", who, f"Had visitor {who}{day}.")
        for who in "ABCD"
        for day in (1, 4)
    ),
    message("a1", "03-10 09:10", "A", STOCK_FALL),
    message("a2", "03-12 09:10", "A", "Problem: [confused](confusion) at lunch."),
    message("a3", "03-14 09:10", "A", STOCK_FALL),
    message("b1", "03-11 09:10", "B", "Start [Ativan](drug started) 0.5 mg PRN for [anxiety](anxiety)."),
    message("c1", "03-11 09:10", "C", "Now [DNR](dnr)."),
    message("e1", "03-12 09:10", "E", "[Forgetful](memory_loss) and [unsteady](unsteady)."),  # has no baseline
    message("f1", "03-12 09:10", "F", "Out with her son."),
]
BOILERPLATE = {
    "a monitoring list": "Monitor for [confusion](confusion), [falls](fall). Side effects observed? No",
    "a form": "[ ] [Confused](confusion) [x] [Uses walker](walking_aid)\n[Fall](fall) (Y/N): N",
    "a care plan": "Focus: [Falls](fall). Goal: no [injury](injury). Interventions: low bed.",
    "plain prose": "[Fall](fall) program and [delirium](confusion) pathway remain in place as the policy of this home "
    "requires of all of its nursing staff on every shift.",
}
FACTS = [
    "select patient_id, item, started_at from episodes",
    "select patient_id, raised_at from decline_alerts",
    "select entity_id, change from new_problems",
    "select patient_id, ingredient, status, started_at from high_risk_drugs",
    "select patient_id, code_status from residents",
    "select entity_id from facts where left_out is null",
]


def facts_of(root, messages):
    root.mkdir()
    home = Home(root, messages)
    return [home.sql(f"{query} order by all") for query in FACTS]


def test_charting_the_same_boilerplate_every_shift_changes_no_fact(tmp_path):
    plain = facts_of(tmp_path / "plain", STORY)
    assert [row[:2] for row in plain[0] if row[1] == "fall"] == [("A", "fall")] * 2
    assert [row[0] for row in plain[1]] == ["A"]
    shifts = [
        message(f"{kind}{who}{day}-{hour}", f"03-{day:02} {hour:02}:{10 * at:02}", who, text)
        for kind, text in BOILERPLATE.items()
        for at, who in enumerate(RESIDENTS)
        for day in range(1, 15)
        for hour in (6, 14, 22)
    ]
    appended = [note | {"marked": "\n".join([note["marked"], *BOILERPLATE.values()])} for note in STORY]
    assert facts_of(tmp_path / "with", appended + shifts) == plain


def test_a_stock_remark_is_a_baseline_but_a_stock_list_is_not(tmp_path):
    remark, listed = "Up in dining room, no complaints.", BOILERPLATE["a monitoring list"]
    stock = {"Remark": remark, "Both": f"{remark} {listed}", "List": listed, "Form": "Meds per MAR: Y"}
    notes = [
        message(f"{home}{who}{day}", f"03-{day:02} 09:00", who, text, facility=home)
        for home, text in stock.items()
        for who in "ABC"
        for day in range(1, 11)
    ]
    decline = "[Confused](confusion) and [wobbly](unsteady)"
    notes += [message(home, "03-12 09:00", "A", decline, facility=home) for home in stock]
    assert Home(tmp_path, notes).sql("select facility from decline_alerts order by 1") == [("Both",), ("Remark",)]


@pytest.fixture(scope="module")
def left_out(tmp_path_factory):
    root = tmp_path_factory.mktemp("home")
    (root / "vocabulary.yaml").write_text(
        "leave_out:\n  note_types: [tray card]\n  sentences: ['On the falling-star list.']\n"
    )
    stock = f"{STOCK_FALL}\n[Norco](drug given) given.\n[Full code](full_code).\n[Pain](pain)?\nNo"
    notes = [
        *(message(f"{who}{day}", f"03-0{day} 09:00", who, stock) for who in "ABC" for day in (1, 4, 7)),
        message("yes", "03-09 09:00", "A", "[Pain](pain negated)?\nYes"),
        message("abx", "03-09 09:00", "B", "[Keflex](drug started) 500 mg BID for [UTI](infection)."),
        message("dx", "03-09 09:00", "C", "Dx: [UTI](infection), [fall](fall)."),
        message("calm", "03-09 10:00", "C", "Start [Ativan](drug started). Dx: [UTI](infection), dementia."),
        message("plan", "03-10 09:00", "A", "[DNR](dnr). [Wanders](wandering).", note_type="Care Plan"),
        message("asked", "03-10 09:00", "B", "[Fall](fall) [witnessed](witnessed)? No"),
        message("type", "03-10 09:00", "C", "[Poor appetite](poor_intake)", note_type="Tray Card"),
        message("words", "03-11 09:00", "C", "ON THE [FALLING](fall)  STAR LIST\n[Drowsy](drowsiness)"),
    ]
    query = "select note_id, list([assertion, left_out] order by start_char) from facts group by all"
    return {note: [why or assertion for assertion, why in own] for note, own in Home(root, notes).sql(query)}


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("A1", ["affirmed", "affirmed", "affirmed", "boilerplate"]),
        ("yes", ["affirmed"]),
        ("abx", ["affirmed", "affirmed"]),
        ("dx", ["standing text", "standing text"]),
        ("calm", ["affirmed", "standing text"]),
        ("plan", ["affirmed", "standing text"]),
        ("asked", ["affirmed", "negated"]),
        ("type", ["left out by the site"]),
        ("words", ["left out by the site", "affirmed"]),
    ],
)
def test_what_still_counts(left_out, note, expected):
    assert left_out[note] == expected
