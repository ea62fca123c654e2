from chartsift.core.example import Span
from chartsift.labels.decisions import Decision
from chartsift.review.overrides import decided_spans

FALL, DRUG = Span(0, 4, "mobility"), Span(10, 15, "medication")


def decision(action, stretch=None, put=None):
    return Decision(action, "n", "t", action, *(stretch or (None, None, None)), put, "Ann", "", 2)


def settled(found, decisions, gold=()):
    return {(span, stands) for span, stands, _ in decided_spans(set(found), set(gold), decisions)}


def test_a_removal_takes_the_models_span_even_with_other_edges():
    assert settled([FALL, DRUG], [decision("remove", Span(0, 7, "mobility"))]) == {(FALL, False)}


def test_an_added_span_displaces_the_models_unless_it_has_another_label_and_other_words():
    for put, is_displaced in [((0, 6, "mobility"), True), ((0, 4, "medication"), True), ((0, 6, "medication"), False)]:
        added = decision("add", Span(*put[:2], None), Span(*put))
        assert settled([FALL, DRUG], [added]) == {(put, True), *[(FALL, False)] * is_displaced}


def test_a_complete_note_holds_its_gold_and_nothing_else():
    assert settled([FALL, DRUG], [decision("keep")], gold=[FALL]) == {(FALL, True), (DRUG, False)}
