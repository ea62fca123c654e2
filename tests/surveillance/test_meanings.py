"""What spans mean, by the shipped reader. These guard against regressions: the reader was taught many of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartsift.config import default_config
from chartsift.core.errors import UserError
from chartsift.core.example import Span
from chartsift.models.runtime import Runtime
from chartsift.surveillance.meanings import meanings
from chartsift.surveillance.reading import NoteReading, read_words
from chartsift.surveillance.vocabulary import read_vocabulary
from chartsift.tasks.markup import parse_markup

RUNTIME = Runtime(default_config().models)


def reading(text):
    return NoteReading(text, read_words(RUNTIME.reader(), [("", text, None)])[0])


def meaning(marked, vocabulary=None):
    example = parse_markup(marked)
    [found] = meanings(reading(example.text), example.spans, vocabulary or read_vocabulary())
    return found


def misread(*case, reason):
    """Mark a case that the shipped reader gets wrong. It keeps its right value, so better weights will show."""
    return pytest.param(*case, marks=pytest.mark.xfail(strict=True, raises=AssertionError, reason=reason))


@pytest.mark.parametrize(
    ("marked", "concept", "assertion"),
    [
        ("Screen is negative for [delirium](mentation).", "confusion", "negated"),
        ("Screen is [negative for delirium](mentation).", "confusion", "negated"),
        ("Update: [no further falls](mobility)", "fall", "negated"),
        ("Update: no further [falls](mobility)", "fall", "negated"),
        ("no cough\n \n[confused](mentation) today", "confusion", "affirmed"),
        ("Can't rule out [delirium](mentation)", "confusion", "possible"),
        ("[Can’t rule out delirium](mentation)", "confusion", "possible"),
        ("[not walking](mobility) today", "immobile", "affirmed"),
        ("not [walking](mobility) today", "immobile", "affirmed"),
        ("[non-weight-bearing on left](mobility)", "limited_weight_bearing", "affirmed"),
        ("[Daughter wants comfort care](what_matters)", "hospice", "affirmed"),
        ("Daughter wants [comfort care](what_matters)", "hospice", "affirmed"),
        ("Mother had [dementia](mentation)", "dementia", "other"),
        ("[Mother had dementia](mentation)", "dementia", "other"),
        ("Her [husband fell](mobility) on the ice", "fall", "other"),
        ("Family History:\nAssessment:\n[dementia](mentation)", "dementia", "affirmed"),
        ("CNA [found him on the floor](mobility)", "fall", "affirmed"),
        ("Told her son about the [fall](mobility)", "fall", "affirmed"),
        ("[doesnt recognize her husband](mentation)", "confusion", "affirmed"),
        ("no cough, [fell](mobility) at noon", "fall", "affirmed"),
        ("no cough, [falls](mobility) or fever", "fall", "negated"),
        ("[no trouble walking](mobility)", "unsteady", "negated"),
        ("[fall precautions](mobility) in place", "fall", "possible"),
        misread("Admitted after a [fall](mobility) in her kitchen", "fall", "past", reason="read as affirmed"),
        ("[Fell](mobility) in the bathroom last month", "fall", "past"),
        ("[Fell in the bathroom last month](mobility)", "fall", "past"),
        ("Asked me to mail a card, he [fell](mobility) last month.", "fall", "past"),
        ("[Fell](mobility) today, her second since last month", "fall", "affirmed"),
        ("She is [declining quickly](what_matters)", None, "affirmed"),
        ("She [declined a shower](what_matters)", "refusal", "affirmed"),
        ("[No advance directive](what_matters)", "advance_directive", "negated"),
        ("He says [no more dialysis](what_matters)", "goals", "affirmed"),
        ("no [cough](symptom) heard", None, "negated"),
    ],
)
def test_concept_and_assertion(marked, concept, assertion):
    found = meaning(marked)
    assert (found.concept, found.assertion) == (concept, assertion)


@pytest.mark.parametrize(
    ("marked", "assertion", "action"),
    [
        ("Can we try [Haldol](medication)?", "possible", "requested"),
        ("[Haldol 1 mg BID](medication) x 5 days", "affirmed", "started"),
        ("Lasix held, [Haldol](medication) given", "affirmed", "given"),
        ("[Haldol](medication) held and Lasix given", "affirmed", "held"),
        ("[Haldol](medication) was not given", "affirmed", "held"),
        ("[Started Haldol 1 mg](medication) today", "affirmed", "started"),
        ("Lower the [Haldol](medication)", "affirmed", "changed"),
        ("Stop Lasix and [Haldol](medication)", "affirmed", "stopped"),
        ("Offered [Haldol](medication), refused", "affirmed", "refused"),
        ("Do not start [Haldol](medication)", "negated", None),
        ("Allergies: [Haldol](medication)", "negated", None),
    ],
)
def test_drug_actions(marked, assertion, action):
    found = meaning(marked)
    assert (found.assertion, found.drug_action) == (assertion, action)


@pytest.mark.parametrize(
    ("marked", "assertion", "course", "action"),
    [
        ("[Less responsive](mentation) this morning", "affirmed", "worse", None),
        ("[Less alert](mentation)", "affirmed", "worse", None),
        ("[More confused](mentation) than his usual", "affirmed", "worse", None),
        ("Chronic [pain](what_matters) is worse", "affirmed", "worse", None),
        ("[Confused](mentation) not her usual self", "affirmed", "worse", None),
        misread("[Confusion](mentation) not getting better", "affirmed", None, None, reason="read as better"),
        ("Eating less and [confused](mentation)", "affirmed", "worse", None),
        ("More alert and less [confused](mentation)", "affirmed", "better", None),
        ("[Confused](mentation) as usual", "affirmed", "usual", None),
        ("He is not [DNR](what_matters) anymore, revoked", "negated", "ended", None),
        ("[DNR](what_matters) was rescinded", "negated", "ended", None),
        ("He has not revoked his [DNR](what_matters)", "affirmed", None, None),
        ("No [advance directive](what_matters)", "negated", None, None),
        ("No one saw her [fall](mobility)", "affirmed", None, None),
        ("No LOC with [fall](mobility)", "affirmed", None, None),
        ("Not hurt in the [fall](mobility)", "affirmed", "known", None),
        ("No issues with [falls](mobility)", "negated", None, None),
        ("She has never been this [confused](mentation)", "affirmed", "worse", None),
        ("She has not been [confused](mentation) this morning", "negated", None, None),
        misread("Possible hip fx after [fall](mobility)", "affirmed", "known", None, reason="not read as looking back"),
        ("Please assess for injury after [fall](mobility)", "affirmed", "known", None),
        ("Low bed for her [fall](mobility) risk", "possible", None, None),
        ("Possible UTI, [confused](mentation)", "affirmed", None, None),
        ("Call if febrile, [confused](mentation) or weak", "possible", None, None),
        ("Hx dementia, [combative](mentation) with care", "affirmed", None, None),
        ("Hx dementia, [depression](mentation)", "past", None, None),
        ("Allergic to codeine, started [tramadol](medication) today", "affirmed", None, "started"),
        ("Allergic to codeine, [tramadol](medication) started today", "affirmed", None, "started"),
        ("Allergic to codeine, [tramadol](medication)", "negated", None, None),
        ("Started [Ativan](medication) 0.5mg prn if agitated", "affirmed", None, "started"),
        ("Possible delirium, started [Haldol](medication)", "affirmed", None, "started"),
        ("Start [Haldol](medication) if she gets worse", "possible", None, None),
        ("Can we get her started on [Haldol](medication)?", "possible", None, "requested"),
        ("Remains on [Ativan](medication) daily", "affirmed", "ongoing", None),
    ],
)
def test_how_things_stand(marked, assertion, course, action):
    found = meaning(marked)
    assert (found.assertion, found.course, found.drug_action) == (assertion, course, action)


def test_a_site_adds_words_and_replaces_a_class(tmp_path):
    (tmp_path / "v.yaml").write_text(
        "concepts:\n  fall: {words: [took a spill]}\n  tear: {label: wound, words: [skin tear], problem: true}\n"
        "drugs:\n  lorazepam: [Tavor]\nhigh_risk:\n  sedative: [Ambien]\n  gabapentinoid: [gabapentin]\n"
    )
    own = read_vocabulary(tmp_path / "v.yaml")
    marked = ["[took a spill](mobility)", "[fell](mobility)", "[Skin tear](wound)", "[Tavor](medication)"]
    assert [meaning(text, own).concept for text in marked] == ["fall", "fall", "tear", "lorazepam"]
    classes = [own.drug_classes.get(drug) for drug in ("zolpidem", "trazodone", "gabapentin", "morphine")]
    assert classes == ["sedative", None, "gabapentinoid", "opioid"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("concepts: [", "line 1"),
        ("- fall", "start it with"),
        ("concepts:\n  fall: {word: [x]}", "Did you mean `words`"),
        ("concepts:\n  fall: {patterns: ['(']}", "not a regular expression"),
    ],
)
def test_a_bad_vocabulary_names_the_place(tmp_path, text, fault):
    (tmp_path / "v.yaml").write_text(text)
    with pytest.raises(UserError, match=fault):
        read_vocabulary(tmp_path / "v.yaml")


@given(
    st.lists(st.sampled_from(["no", "fell", "İ🙂", "\r\n", ".", ",", " ", "held", "son", "?"]), min_size=1), st.data()
)
def test_any_span_lies_within_its_sentence(parts, data):
    text = " ".join(parts)
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    spans = [Span(start, end, "mobility"), Span(start, end, "medication")]
    for found in meanings(reading(text), spans, read_vocabulary(), with_missed=True):
        assert 0 <= found.sentence_start <= found.start_char < found.end_char <= found.sentence_end <= len(text)
