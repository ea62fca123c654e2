"""The ready-made 4M tagger finds a plain finding whatever harmless text is beside it, and in any letter case."""

from pathlib import Path

import pytest

import chartsift
from chartsift.tasks.markup import read_markup

FINDINGS = read_markup(Path(__file__).with_name("findings.txt"))
SURROUNDINGS = [example.text for example in read_markup(Path(__file__).with_name("surroundings.txt"))]


@pytest.fixture(scope="module")
def extractor():
    return chartsift.load("four_ms")


def share_found(extractor, surroundings, case=str):
    cases = [(around, finding) for around in surroundings for finding in FINDINGS]
    records = extractor.extract(case(around.replace("{}", finding.text)) for around, finding in cases)
    found = 0
    for (around, finding), record in zip(cases, records, strict=True):
        [(start, end, label)], before = finding.spans, around.index("{}")
        spans = [span for span in record["spans"] if span["label"] == label]
        found += any(span["start"] < before + end and before + start < span["end"] for span in spans)
    return found / len(cases)


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_findings_alone(extractor, case):
    assert share_found(extractor, ["{}"], case) >= 0.98


def test_findings_beside_harmless_text(extractor):
    assert share_found(extractor, SURROUNDINGS) >= 0.98


def test_findings_beside_harmless_text_in_capitals(extractor):
    assert share_found(extractor, SURROUNDINGS[::5], str.upper) >= 0.98


@pytest.mark.parametrize("text", ["Res fell at 1900.", "Denies pain. Fell today.", "FOF at 0300"])
def test_terse_falls(extractor, text):
    assert "mobility" in [span["label"] for span in extractor.extract([text])[0]["spans"]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_no_span_crosses_a_typed_line_break(extractor, line_end):
    texts = [first.text.rstrip(".") + line_end + second.text for first in FINDINGS[::8] for second in FINDINGS[::7]]
    spans = [span["text"] for record in extractor.extract(texts) for span in record["spans"]]
    assert len(spans) > len(texts) and all(len(span.splitlines()) == 1 for span in spans)


def test_a_span_does_cross_a_line_that_was_wrapped(extractor):
    text = (
        "She was seen in the clinic this morning and will go on with the usual lisinopril\n"
        "10 mg daily for her blood pressure, which has been well controlled since the\n"
        "spring, and she will come back to see us in about three months for a recheck of\n"
        "her kidney function."
    )
    assert [span["text"] for span in extractor.extract([text])[0]["spans"]] == ["lisinopril\n10 mg daily"]
