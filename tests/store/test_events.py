"""From mentions to events, drug starts and code status. Each story is one resident's notes, by their times."""

from collections import defaultdict

import pytest
from homes import Home, message

FELL, FALL, AGAIN = "[fell](fall)", "[fall](fall known)", "[fell](fall again) again"
SENT, BACK = "[Sent to ER](hospital_transfer)", "[Back from ER](hospital_return)"
RETRACTION = "Correction: he [did not fall](fall negated ended), wrong resident"
HERE = {"03-01 09:00": "Fine", "03-02 09:00": "Fine"}
EVENTS = {
    "no entity": (["fall 03-10"], {"03-10 20:00": "Res [fell](fall missed) at 1900."}),
    "after midnight": (["fall 03-09"], {"03-10 00:20": f"She {FELL} at 2340", "03-10 07:00": f"{FELL} last night"}),
    "small hours": (["fall 03-10"], {"03-10 09:00": f"She {FELL} last night at 0230"}),
    "date alone": (["fall 03-10"], {"03-10 00:00": f"She {FELL} at 2100"}),
    "late entry": (["fall 03-08"], {"03-10 15:00": f"LATE ENTRY for 3/8. He {FELL} by the door."}),
    "late and known": (["fall 03-08"], {"03-09 09:00": f"{FALL} check", "03-10 15:00": f"Late entry 3/8: {FELL}"}),
    "day first": (["fall 04-03"], {"04-05 15:00": f"He {FELL} on 3/4"}),
    "two in a day": (["fall 03-10"] * 2, {"03-10 09:00": FELL, "03-10 16:00": "[On the floor](fall) at 1545"}),
    "two reports": (["fall 03-10"], {"03-10 09:00": FELL, "03-10 14:00": "[On the floor](fall) at 0850"}),
    "two messages": (["fall 03-10"], {"03-10 09:00": FELL, "03-10 10:30": f"Told son that she {FELL}"}),
    "second": (["fall 03-10"] * 2, {"03-10 09:00": FELL, "03-10 13:00": AGAIN, "03-10 15:00": f"She {AGAIN}"}),
    "two in a note": (["fall 03-10"] * 2, {"03-10 15:00": f"She {FELL} at 0600. She {AGAIN} at 1400."}),
    "two far apart": (["fall 03-10"] * 2, {"03-10 22:30": f"She {FELL} at 0830 and {AGAIN} in her room at 2100"}),
    "two days in a note": (["fall 03-09", "fall 03-10"], {"03-10 15:00": f"She {FELL} yesterday and {AGAIN} today"}),
    "a count in a note": (["fall 03-10"], {"03-10 15:00": f"She {FELL} at 1400, her second [fall](fall again)"}),
    "a call's time": (["fall 03-10"], {"03-10 09:00": FELL, "03-10 16:00": f"She {FELL}, son notified at 1545"}),
    "night shift": (["fall 03-09"], {"03-09 23:20": FELL, "03-10 06:00": f"She {FELL} this shift"}),
    "two evenings": (["fall 03-09", "fall 03-10"], {"03-09 21:00": FELL, "03-10 20:00": f"He {FELL} this evening"}),
    "months back": ([], {"03-10 09:00": f"She {FELL} twice in November"}),
    "came with it": ([], {"03-10 09:00": "[Sacral ulcer](pressure_injury) from admission is smaller"}),
    "last month's loss": (["weight_loss 03-02"], {"03-02 09:00": "[Lost 6%](weight_loss) in February"}),
    "one in a note": (["fall 03-10"], {"03-10 15:00": f"She {FELL} at 0600. Son told at 1400 that she {FELL}."}),
    "followed up": (["fall 03-10"], {"03-10 09:00": FELL, "03-13 09:00": f"Post {FALL} day 2", "03-30 09:00": FALL}),
    "in passing": (["fall 03-16"], {"03-17 10:00": f"Bruise fits yesterday's {FALL}"}),
    "only follow-ups": (["fall 03-20"], HERE | {"03-20 09:00": f"f/u {FALL}", "03-21 09:00": f"Post {FALL}"}),
    "doubtful": ([], {"03-10 09:00": "Her comb [fell](fall doubtful)"}),
    "borne out": (["fall 03-10"], {"03-10 09:00": "He is [down](fall doubtful)", "03-11 09:00": f"Post {FALL}"}),
    "one allusion": ([], HERE | {"03-20 09:00": f"One {FALL} since prior assessment"}),
    "before the notes": ([], {"03-10 09:00": f"The {FALL} on 2/2 was reviewed"}),
    "history": ([], HERE | {"03-05 09:00": "Dx: [fall](fall past)", "03-20 09:00": FALL, "03-21 09:00": FALL}),
    "retracted": ([], {"03-10 09:00": FELL, "03-10 09:20": f"He {FELL}", "03-10 10:00": RETRACTION}),
    "retracted one": (
        ["fall 03-08", "fall 03-10"],
        {"03-08 09:00": FELL, "03-10 09:00": f"He {FELL}", "03-10 10:00": RETRACTION, "03-10 18:00": FELL},
    ),
    "retracted by its day": (
        ["fall 03-10"],
        {
            "03-08 09:00": FELL,
            "03-10 09:00": f"He {FELL}",
            "03-11 10:00": "He [did not fall](fall negated ended) on 3/8",
        },
    ),
    "denied": (["fall 03-10"], {"03-10 09:00": FELL, "03-10 18:00": "No more [falls](fall negated)"}),
    "out": (["hospital_transfer 03-10"], {"03-10 22:00": SENT, "03-11 09:00": f"{SENT} at 2330"}),
    "out twice": (
        ["hospital_transfer 03-10", "hospital_return 03-10", "hospital_transfer 03-11", "hospital_return 03-11"],
        {"03-10 09:00": SENT, "03-10 18:00": BACK, "03-11 09:00": SENT, "03-11 18:00": BACK},
    ),
    "never sent": ([], {"03-10 18:00": "[Returned](hospital_return) from the dentist"}),
    "back once": (
        ["hospital_transfer 03-10", "hospital_return 03-12"],
        {"03-10 09:00": SENT, "03-12 18:00": BACK, "03-20 18:00": "[Back](hospital_return) from lunch out"},
    ),
    "one death": (["death 03-09"], {"03-10 00:30": "[Expired](death) at 2350", "04-02 09:00": "She [died](death)"}),
    "treated": (
        ["infection 03-10"],
        {
            "03-08 09:00": "? [UTI](infection possible)",
            "03-10 09:00": "[UTI](infection)",
            "03-14 09:00": "[UTI](infection)",
        },
    ),
    "site's own": (["elopement 03-10"], {"03-10 09:00": "He eloped.", "03-10 11:00": "Son told that he eloped."}),
    "new, at home": (["fall_before_admission 03-07"], {"03-10 15:00": f"She {FELL} in her kitchen on 3/7"}),
    "new, history": (["fall_before_admission"], {"03-10 15:00": "s/p [fall](fall past)", "03-11 09:00": FALL}),
    "new, here": (["fall 03-10"], {"03-10 21:00": f"{FELL}. Has a [stage 2](pressure_injury)."}),
}
DETAILS = {
    "told": {
        "03-10 09:00": f"{FELL}, [unwitnessed](witnessed negated), [no injury](injury negated)",
        "03-11 09:00": "A [bruise](injury) and a [lump on her head](head_strike) have come up",
        "03-12 09:00": f"Post {FALL}, [lump on her head](head_strike known) is smaller",
    },
    "no fall": {"04-04 09:00": "[Hit her head](head_strike) on the lift"},
    "self-harm": {"04-04 09:00": "Says he [wants to kill himself](self_harm) and [plans to save pills](goals)"},
}
START, ASKED, OK = "[Ativan](drug started)", "Can we get [Ativan](drug requested)?", "[ok](order_reply), 0.5 qhs"
DOSE = (
    "[Lorazepam](drug given) Tablet 0.5 MG. Give 1 tablet by mouth every 6 hours as needed. Administered by the nurse."
)
DOSE = f"{DOSE.replace('. Give', ' give')} The resident was told what it is for, and will be checked within the hour."
ORDER, STOP = f"New order for {START} 0.5 mg by mouth every eight hours", "Stop [Ativan](drug stopped)"
STARTS = {
    "ordered": (["03-10"], {"03-10 09:00": START, "03-10 20:00": DOSE, "03-11 09:00": f"New: {START}"}),
    "asked": ([], {"03-10 09:00": ASKED}),
    "refused": ([], {"03-10 09:00": "Declined [Ativan](drug refused)"}),
    "renewed": ([], {"03-10 09:00": "[Ativan](drug ongoing) renewed", "03-12 09:00": "[Ativan](drug changed) cut"}),
    "reordered": ([], {"03-01 09:00": "On [Ativan](drug ongoing)", "04-04 09:00": START}),
    "new dose": ([], {"03-08 09:00": DOSE, "03-10 09:00": f"Stop [Ativan](drug stopped) 1 mg. {START} 0.5 mg"}),
    "restarted": (
        ["03-02", "03-20"],
        {"03-02 09:00": START, "03-05 09:00": "[Ativan](drug stopped)", "03-20 09:00": START},
    ),
    "the same order again": (["03-02", "03-20"], {"03-02 09:00": ORDER, "03-05 09:00": STOP, "03-20 09:00": ORDER}),
    "stop and start": ([], {"03-10 09:00": f"{START} 0.5 mg. {STOP} 1 mg."}),
    "change and order": ([], {"03-10 09:00": "Halve her [Ativan](drug changed)", "03-10 10:00": ORDER}),
    "old dose": ([], {"03-10 09:00": f"New order: {START} 0.5 mg at bedtime, was 1 mg."}),
    "another's old dose": (["03-10"], {"03-10 09:00": f"{START} 1 mg and [Lasix](drug changed) 20 mg, was 40 mg"}),
    "asked for her own": ([], {"03-10 09:00": "Asked for [Ativan](drug requested). [Ativan](drug given) given."}),
    "dose first": (["03-10"], {"03-10 09:00": DOSE, "03-10 11:00": START}),
    "doses": ([], {"03-10 09:00": DOSE, "03-11 09:00": DOSE}),
    "new, came with it": ([], {"03-10 15:00": START, "03-12 09:00": f"Order: {START}"}),
    "thread, agreed": (["03-11"], {"03-10 20:00": ASKED, "03-11 08:00": OK}),
    "thread, turned down": ([], {"03-10 20:00": ASKED, "03-10 21:00": "[no](order_reply negated)", "03-10 22:00": OK}),
    "thread, another drug": ([], {"03-10 20:00": ASKED, "03-10 21:00": "[ok](order_reply), [melatonin](drug started)"}),
    "thread, a later request": (
        [],
        {"03-10 20:00": ASKED, "03-10 20:30": "or [Zzz](drug requested)", "03-10 21:00": OK},
    ),
    "thread, which": ([], {"03-10 20:00": f"{ASKED} Or [Ambien](drug requested)?", "03-10 21:00": OK}),
    "soon agreed": (["03-10"], {"03-10 20:00": ASKED, "03-10 21:00": OK}),
    "much later": ([], {"03-10 20:00": ASKED, "03-11 08:00": OK}),
    "asked and given": (["03-11"], {"03-10 20:00": ASKED, "03-11 21:00": DOSE}),
}
GAVE, EMAR = "[Ativan](drug given)", "[Lorazepam](drug given) Tablet 0.5 MG. Give 1 tablet every 6 hours"
WORKED = f"{EMAR} as needed.\nPRN Administration was: Effective"
# The doses, and how many of them were PRN
DOSES = {
    "as needed": ((2, 2), {"03-10 09:00": f"{EMAR} as needed", "03-11 09:00": f"One PRN dose of {GAVE}"}),
    "on a schedule": ((1, 0), {"03-10 09:00": f"{EMAR} for anxiety. Oxygen PRN."}),
    "both kinds": ((2, 1), {"03-10 09:00": f"Routine {GAVE} given", "03-10 13:00": f"{GAVE} at her request"}),
    "another's PRN": ((1, 0), {"03-10 09:00": f"Gave {GAVE} and PRN [Tylenol](drug given)"}),
    "an earlier PRN": ((1, 0), {"03-10 09:00": f"Gave [Tylenol](drug given) PRN and {GAVE}"}),
    "a combination": ((1, 1), {"03-10 09:00": "[Hydrocodone](drug given)-[acetaminophen](drug given) 5-325 prn"}),
    "as ordered": ((1, 1), {"03-10 09:00": f"{START} 0.5 mg q6h PRN", "03-12 09:00": f"Gave {GAVE}"}),
    "not said": ((1, 0), {"03-10 09:00": f"Gave {GAVE}"}),
    "it worked": ((2, 2), {"03-10 09:00": f"{EMAR} as needed", "03-10 10:30": WORKED, "03-12 10:30": WORKED}),
}
DNR, FULL, NOT_DNR = "[DNR](dnr)", "[Full code](full_code)", "[DNR](dnr negated ended) is rescinded"
# The status, and the days of its words and of those that oppose them.
STATUSES = {
    "first DNR": (("dnr", 9, None), {"03-01 09:00": FULL, "03-09 09:00": DNR}),
    "small wish": (("dnr", 1, None), {"03-01 09:00": DNR, "03-09 09:00": "[Wants the paper saved](goals)"}),
    "hospice": (
        ("full_code", 1, None),
        {"03-01 09:00": FULL, "03-09 09:00": "[Hospice](hospice), ? [DNR](dnr possible)"},
    ),
    "changed": (
        ("dnr", 1, None),
        {"03-01 09:00": FULL, "03-01 15:00": f"From [full code](full_code negated ended) to {DNR}"},
    ),
    "ticked": (("full_code", 9, None), {"03-01 09:00": DNR, "03-09 09:00": f"[x] {FULL} [ ] [DNR](dnr negated)"}),
    "rescinded": (("full_code", 10, None), {"03-01 09:00": DNR, "03-09 09:00": NOT_DNR, "03-10 09:00": FULL}),
    "decided": (("full_code", 9, None), {"03-01 09:00": DNR, "03-09 09:00": f"New [POLST](code_status): {FULL}"}),
    "on the day": (("dnr", 9, None), {"03-09 09:00": FULL, "03-09 15:00": f"{DNR} order signed by Dr. Rao"}),
    "on the form": (
        ("full_code", 9, None),
        {"03-01 09:00": DNR, "03-09 09:00": f"[POLST](code_status) signed. {FULL}"},
    ),
    "only talk": (
        (None, 9, 1),
        {"03-01 09:00": FULL, "03-09 09:00": f"Her daughter again raised {DNR} and took a [POLST](code_status) home"},
    ),
    "not signed": ((None, 9, 1), {"03-01 09:00": FULL, "03-09 09:00": f"The new {DNR} order has not been signed"}),
    "talk twice": ((None, 9, 1), {"03-01 09:00": FULL} | {f"03-0{n} 09:00": f"Asked about {DNR}" for n in (5, 9)}),
    "a wish beside it": ((None, 9, 1), {"03-01 09:00": DNR, "03-09 09:00": f"{FULL}. [Wants the paper](goals)."}),
    "an old decision": (
        (None, 20, 9),
        {"03-01 09:00": f"{FULL} order signed", "03-09 09:00": f"Now {DNR}", "03-20 09:00": f"{FULL} order signed"},
    ),
    "not so": ((None, 9, 1), {"03-01 09:00": DNR, "03-09 09:00": "She is not a [DNR](dnr negated)"}),
    "an empty box": (("dnr", 1, None), {"03-01 09:00": DNR, "03-09 09:00": "[ ] [DNR](dnr negated)"}),
    "withdrawn": ((None, 9, 1), {"03-01 09:00": DNR, "03-09 09:00": NOT_DNR}),
    "unclear": ((None, 9, 9), {"03-01 09:00": FULL, "03-09 09:00": f"{NOT_DNR}. {DNR} signed"}),
    "old form": (("full_code", 9, None), {"03-01 09:00": DNR, "03-09 09:00": f"{NOT_DNR}. {FULL}. {DNR} form filed"}),
    "both": ((None, 9, 9), {"03-09 09:00": f"Chart says {FULL} and her bracelet says {DNR}"}),
    "same day": ((None, 9, 9), {"03-09 09:00": FULL, "03-09 10:00": DNR}),
    "stale": ((None, 20, 9), {"03-01 09:00": FULL, "03-09 09:00": DNR, "03-19 09:00": FULL, "03-20 09:00": FULL}),
    "stale DNR": ((None, 20, 9), {"03-01 09:00": DNR, "03-09 09:00": f"{NOT_DNR}. {FULL}", "03-20 09:00": DNR}),
    "a sister's": ((None, None, None), {"03-09 09:00": "Her sister is [DNR](dnr other)"}),
}
ALERTS = {
    "clear": ([20], HERE | {"03-20 09:00": "[Confused](confusion) and [wobbly](unsteady)"}),
    "a doubtful sign": ([], HERE | {"03-20 09:00": "[Confused](confusion) and [slow](unsteady doubtful)"}),
    "a repeated sign": (
        [20],
        HERE | {"03-20 09:00": "[Confused](confusion), [slow](unsteady doubtful)", "03-22 09:00": "[Wobbly](unsteady)"},
    ),
    "an order's reason": ([], HERE | {"03-20 09:00": f"{START} for [anxiety](anxiety possible)"}),
    "an old drug": ([], HERE | {"03-03 09:00": DOSE, "03-20 09:00": f"{START}. [Confused](confusion)"}),
}
STORIES = {
    who: notes for table in (EVENTS, STARTS, DOSES, STATUSES, ALERTS) for who, (_, notes) in table.items()
} | DETAILS
VOCABULARY = "concepts:\n  elopement: {words: [eloped], event: true, urgent: true}\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    (root := tmp_path_factory.mktemp("home")).joinpath("vocabulary.yaml").write_text(VOCABULARY)
    notes = [
        message(f"{who} {when}", when, who, text, thread_id=who if who.startswith("thread") else None)
        for who, told in STORIES.items()
        for when, text in told.items()
    ]
    stays = "".join(f'"{who}",{"2026-03-10" if who.startswith("new,") else "2025-01-01"}\n' for who in STORIES)
    return Home(root, notes, f"id,admitted\n{stays}", gap_days=30, broadcast_residents=1000)


def by_resident(home, query, residents):
    found = defaultdict(list)
    for who, value in home.sql(query):
        found[who].append(value)
    return {who: found[who] for who in residents}


def test_each_event_counts_once_on_the_day_that_it_happened(home):
    query = "select patient_id, concat_ws(' ', item, strftime(occurred_on, '%m-%d')) from episodes order by started_at"
    assert by_resident(home, query, EVENTS) == {who: events for who, (events, _) in EVENTS.items()}


def test_the_monthly_counts_agree(home):
    [(falls,)] = home.sql("select count(*) from episodes where item = 'fall' and month(occurred_on) = 3")
    assert home.sql("select falls from four_ms_months where month = '2026-03'") == [(falls,)]
    counts = dict(home.sql("select event, events from event_months where month = '2026-03'"))
    assert (counts["fall"], counts["elopement"], counts["weight_loss"]) == (falls, 1, 1)
    assert home.sql("select day(day) from resident_days where patient_id = 'late entry' and falls > 0") == [(8,)]


def test_what_is_said_of_a_fall(home):
    query = "select witnessed, injury, head_strike, before_admission from episodes where patient_id = '{}'"
    assert home.sql(query.format("told")) == [(False, True, True, False)]
    assert home.sql(query.format("new, at home")) == [(None, None, None, True)]


def test_urgent_events_need_no_baseline(home):
    query = "select patient_id, (event, day(written_at), episode_id is not null, is_recent) from urgent_events"
    assert by_resident(home, query, [*DETAILS, "site's own", "one death", "out"]) == {
        "told": [("head_strike", 11, True, False)],
        "no fall": [("head_strike", 4, False, True)],
        "self-harm": [("self_harm", 4, True, True)],
        "site's own": [("elopement", 10, True, False)],
        "one death": [("death", 10, True, False)],
        "out": [("hospital_transfer", 10, True, False)],
    }
    assert home.sql("select wishes_entity_id from residents where patient_id = 'self-harm'") == [(None,)]


def test_the_next_shift_hears_of_an_event_and_of_a_correction(home):
    query = "select patient_id, (item, is_revoked) from shift_handoff order by last_at"
    assert by_resident(home, query, ["no fall", "retracted"]) == {
        "no fall": [("head_strike", False)],
        "retracted": [("fall", False), ("fall", True)],
    }


def test_only_a_new_drug_is_a_start(home):
    query = "select patient_id, strftime(occurred_on, '%m-%d') from episodes where domain = 'medication' order by 2"
    assert by_resident(home, query, STARTS) == {who: days for who, (days, _) in STARTS.items()}
    query = "select patient_id, (status, day(started_at), doses_given) from high_risk_drugs"
    assert by_resident(home, query, ["doses", "reordered", "thread, agreed", "thread, turned down"]) == {
        "doses": [("taking", None, 2)],
        "reordered": [("taking", None, 0)],
        "thread, agreed": [("taking", 11, 0)],
        "thread, turned down": [("requested", None, 0)],
    }


def test_prn_doses_are_counted_apart(home):
    found = by_resident(home, "select patient_id, (doses_given, prn_doses_given) from high_risk_drugs", DOSES)
    assert found == {who: [doses] for who, (doses, _) in DOSES.items()}


def test_code_status_is_never_guessed(home):
    query = """select residents.patient_id, (residents.code_status, day(code_status_at), day(written_at))
        from residents left join facts on entity_id = code_status_conflict_entity_id"""
    assert by_resident(home, query, STATUSES) == {who: [status] for who, (status, _) in STATUSES.items()}


def test_an_alert_needs_two_credible_problems(home):
    found = by_resident(home, "select patient_id, day(raised_at) from decline_alerts", ALERTS)
    assert found == {who: days for who, (days, _) in ALERTS.items()}


def test_a_stock_sentence_counts_as_it_is_mostly_read(tmp_path):
    plan, found = (
        "Monitor and report any signs or symptoms of [UTI](infection{}).",
        "She was [found on the floor](fall) by her bed.",
    )
    notes = [
        message(f"n{n}", f"03-0{n} 09:00", f"R{n}", f"{plan.format(' possible' * (n > 1))} {found}")
        for n in range(1, 6)
    ]
    assert Home(tmp_path, notes).sql("select item, count(*) from episodes group by 1") == [("fall", 5)]


def test_a_persons_decision_outranks_the_readers_mention(tmp_path):
    marked = "She [fell down](fall missed) and was [sent out](hospital_transfer)"
    decided = {
        "untouched": "",
        "removed": "She [fell](mobility removed) down and was sent out",
        "added": "[She fell](mobility) down and was sent out",
        "wide": "[She fell down and was sent out](mobility removed)",
    }
    notes = [message(who, "03-01 09:00", who, marked, decided=text) for who, text in decided.items()]
    notes.append(message("unread", "03-01 09:00", "unread", marked, status="skipped"))
    query = "select patient_id, concept || ' ' || source from facts order by start_char"
    assert by_resident(Home(tmp_path, notes), query, [*decided, "unread"]) == {
        "untouched": ["fall reader", "hospital_transfer reader"],
        "removed": ["hospital_transfer reader"],
        "added": ["fall person", "hospital_transfer reader"],
        "wide": ["hospital_transfer reader"],
        "unread": [],
    }
