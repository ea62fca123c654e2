"""Each mark says what a span should get: `yes` or `no` from a form's answer, `open` if left to the reader."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartsift.tasks.markup import parse_markup
from chartsift.text.layout import NoteLayout
from chartsift.text.sentences import split_sentences


def laid_out(marked, note_type=None):
    example = parse_markup(marked.replace("⏎", "\n"))
    return NoteLayout(example.text, split_sentences(example.text), note_type), example.spans


@pytest.mark.parametrize(
    "marked",
    [
        "[ ] [Confused](no) [x] [Alert](yes)",
        "[Confused](no) [ ] [Alert](yes) [x]",
        "Neuro: [alert](yes) ☒ | [forgetful](no) ☐ | [drowsy](no) ☐",
        "☐ [Fall](no)",
        "☐ [Fall](no)⏎☑ [Wandering](yes)⏎☐ [Pain](no)",
        "[Fall](no) ☐⏎[Wandering](yes) ☒",
        "[Fall](no) (Y/N): N",
        "[Fall](yes) (Y/N): Y",
        "[Fall](no) since last observation?⏎  No⏎New [pain](yes)?⏎  Yes",
        "[Fever](no), [chills](no) or [confusion](no)? (Y/N)⏎N",
        "[Unsteady gait](no)..........N⏎[Drowsy](yes) . . . . . Yes⏎[Pain](no)……None",
        "[Agitated](open)... no",
        "[Falls](no) in past 90 days: 0",
        "[Hallucinations](no): [] Yes [X] No",
        "[Hallucinations](yes): Yes [X] No []",
        "[Hallucinations](no) Yes [ ] No [x]",
        "[Hallucinations](no): [ ] Yes [ ] No",
        "[Fall](yes) this shift (X) Yes ( ) No",
        "Any [falls](no)?⏎[ ] Yes⏎[x] No⏎[Pain](yes)?⏎[x] Yes⏎[ ] No",
        "[Full code](no) ☐ Yes ☒ No   [POLST](yes) on chart ☒ Yes ☐ No",
        "[Fall](no): [ ] Yes [x] No [Pain](yes): [x] Yes [ ] No",
        "[Pain](no): [x] None [ ] Mild",
        "Code status: [x] [Full Code](yes) [ ] [DNR](no) [ ] [Comfort care](no)",
        "___ [Confused](no) _X_ [Alert](yes)",
        "-[Pain](no): None⏎-[Agitation](no): None",
        "[Wanders](no): N [Exit seeking](yes): Y",
        "Skin: [ ] [Pressure injury](no) [x] Clear. [Confused](open) at supper.",
        "[Confused](open) today, [pain](no): 0/10",
        "[Fall](open): no injury",
        "[Confusion](open): no change",
        "[Ativan](open): 0.5 mg",
        "[Agitated](open): N/V since noon",
        "[Agitated](open) - no relief from snack",
        "[x] No [change in mental status](no) [ ] [Fall](no)",
        "[x] No [falls](open)",
        "No distress⏎[ ] [Confused](no) [x] [Alert](yes)",
        "[Fall](no) this shift⏎[ ] Yes [x] No",
        "[PAIN](yes): [X] YES [ ] NO. [CONFUSED](open) AT SUPPER",
        "[x] [alert](yes) [ ] drowsy res [found on floor](open) by her bed",
        "Denies: [x] [pain](open)",
        "Bruises ☐ [Pressure sore](open) ☒ L hip",
        "Date of [fall](open): ______",
        "[Wanders](no) ( )Yes (•)No; [Walks](yes) (•)Yes ( )No",
        "* [Hallucinating](no) - No * [Refusing meds](yes) - Yes",
        "[x] [Unwitnessed](open)",
        "No distress⏎[Confused](open) at dinner",
    ],
)
def test_an_answer_outranks_the_reader(marked):
    layout, spans = laid_out(marked)
    expected = {"yes": ["affirmed"] * 2, "no": ["negated"] * 2, "open": ["affirmed", "negated"]}
    for start, end, answer in spans:
        assert [layout.assertion(start, end, read) for read in expected["open"]] == expected[answer]


@pytest.mark.parametrize(
    ("marked", "read"),
    [
        ("[Fall](affirmed) since last observation? Yes", "possible"),
        ("[Fall](possible) risk: Yes", "possible"),
        ("Risk alerts: ☒ [falls](possible) ☐ seizures", "possible"),
        ("History of [falling](past): Yes", "past"),
        ("[ ] No [injury](possible)", "negated"),
    ],
)
def test_an_answer_keeps_what_the_question_says(marked, read):
    layout, [(start, end, assertion)] = laid_out(marked)
    assert layout.assertion(start, end, read) == assertion


@pytest.mark.parametrize(
    ("note_type", "marked"),
    [
        (None, "Monitor for dry mouth, [disturbed gait](standing), [falls](standing). [Yelling](news) at noon."),
        (None, "Anticoagulant - observe closely for [lethargy](standing)"),
        (None, "MONITOR AND REPORT [LETHARGY](standing), S/S [UTI](standing)"),
        (None, "Monitor alarmed and she was [on the floor](news)"),
        (None, "Respiratory / [Infection](standing) Screen⏎Cough? N"),
        (None, "Observe for and report new [confusion](standing)"),
        (None, "Watch for:⏎- [falls](standing)⏎- [sedation](standing)⏎[Drowsy](news) at lunch"),
        (None, "pls watch for [falls](standing), she is [wobbly](news)"),
        (None, "monitor for pain she [fell](news) in the hall"),
        (None, "Assessed for injury after a [fall](news)"),
        (None, "Notify MD if she is [confused](standing)"),
        (None, "Notified MD of [confusion](news)"),
        (None, "[LORazepam](news) 0.5 MG Give 1 tablet as needed for [anxiety](standing). [Pacing](news)."),
        (None, "Haldol 1 mg BID for [agitation](standing), [hitting staff](news) with care"),
        (None, "Ativan 1 mg BID for anxiety res [refused](news)"),
        (None, "Gave Ativan PRN for [anxiety](news)"),
        (None, "Dx: [fall](standing), R femur fx. [Confused](news)."),
        (None, "Dx: [delirium](news)"),
        (None, "Educated on [falls](standing) and the call light"),
        (None, "Focus: The resident has [falls](standing). Goal: safety. Interventions: Mat. Soothe [fear](standing)."),
        (None, "Focus: [Fall](news). Data: slid from bed. Interventions: mat"),
        (None, "Problem: [falls](standing).⏎Approach: redirect when [agitated](standing)."),
        (None, "Problem: [confused](news).⏎Intervention: reoriented."),
        (None, "Goal: [go home](news).⏎Focus: [falls](standing).⏎Need: rest.⏎Goal: no [injury](standing)."),
        ("Care Plan Note", "[Wanders](standing) daily. [Fell](news) today."),
        ("Care Plan Meeting", "Family chose [hospice](news)."),
    ],
)
def test_standing_text(note_type, marked):
    layout, spans = laid_out(marked, note_type)
    expected = {"standing": "standing text", "news": "narrative"}
    assert [layout.at(start, end) for start, end, _ in spans] == [expected[span.label] for span in spans]


PARTS = ["[x]", "[ ]", "☐", "Yes", "No", ":", "?", "\n", "\r\n", ". ", " ", "fall", "Monitor for", "Goal:", "İ🙂", ","]


@given(st.lists(st.sampled_from(PARTS), min_size=1))
def test_an_item_overlaps_the_span_that_it_answers(parts):
    text = "".join(parts)
    layout = NoteLayout(text, split_sentences(text))
    for at in range(len(text)):
        item = layout.item(at, at + 1)
        assert item is None or 0 <= item.start <= at < item.end <= len(text)
