"""The day and the time that a note gives an event."""

import pytest

from chartsift.surveillance.timing import said_day, said_time
from chartsift.tasks.markup import parse_markup
from chartsift.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("marked", "day", "time"),
    [
        ("Res [fell](x) at 1900.", None, "19:00"),
        ("At 0305 she was [on the floor](x), BP 98/60", None, "03:05"),
        ("[Fell](x) around 5:40 pm yesterday", "1", "17:40"),
        ("[fell](x) at 3:30", None, "03:30 15:30"),
        ("[Fell](x) at 12am", None, "00:00"),
        ("Last seen at 2300 and then [on the floor](x)", None, None),
        ("[Fell](x) in 2019, takes 1000 mg", None, None),
        ("Last night, she [fell](x)", "night", None),
        ("Sore since Monday and [fell](x)", None, None),
        ("[Fell](x) this morning and son was told yesterday", "0", None),
        ("[Fell](x) tonight", "shift", None),
        ("Tripped yesterday and [fell](x) in the hall today", "0", None),
        ("Slid at 0830 and [fell](x) in her room at 2100", None, "21:00"),
        ("[Fell](x), Dr. Rao notified by phone at 1545", None, None),
        ("Son told that she [fell](x) at 1400", None, "14:00"),
        ("Called to room at 0300, res [on the floor](x)", None, "03:00"),
        ("We reviewed June 23, when she [fell](x)", "06-23", None),
        ("[Fall](x) on 10.31.2026", "10-31 d31-10", None),
        ("L.E. 10-31-26 1900 - res [found on floor](x)", "10-31 d31-10", "19:00"),
        ("Late entry 1900 10-31. She [fell](x).", "10-31 d31-10", None),
        ("LE 4/5, UE 5/5. She [fell](x).", None, None),
        ("Saturday's [fall](x) reviewed", "w6", None),
        ("No bleeding since Sunday's [ER visit](x)", "w7", None),
        ("[fell](x) and sat up", None, None),
        ("[fell](x) on sat", "w6", None),
        ("[Fell](x) three days ago", "3", None),
        ("Post [fall](x) day 2", "2", None),
        ("[UTI](x) day 3 of 7", None, None),
        ("IDT review of 3/18 unwitnessed [fall](x)", "03-18 d18-03", None),
        ("[Fall](x) on 18/3/2026", "03-18", None),
        ("[Fall](x) on 2026-03-08", "03-08 d08-03", None),
        ("[Fall](x) on March 15th", "03-15", None),
        ("[ER visit](x) on the 6th", "m06", None),
        ("[Fell](x) and rates her hip 4/10", None, None),
        ("[Fell](x) pain 4/10", None, None),
        ("[Found on the floor](x), and her last one was on 3/2", None, None),
        ("LATE ENTRY for 10/31. Quiet day. [Fell](x) this evening at 1900.", "10-31 d31-10", "19:00"),
        ("Late entry: Tuesday 3 November\nShe [fell](x).", "11-03", None),
        ("[Fell](x).\n\nLate entry for 10/31: bath given.", None, None),
    ],
)
def test_when_an_event_is_said_to_have_happened(marked, day, time):
    example = parse_markup(marked)
    [(start, end, _)], text = example.spans, example.text
    [sentence] = [(first, last) for first, last in split_sentences(text, 0, len(text)) if first <= start < last]
    assert (said_day(text, sentence, (start, end)), said_time(text, sentence, (start, end))) == (day, time)
