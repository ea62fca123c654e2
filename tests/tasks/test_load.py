import re
from pathlib import Path

import pytest

from chartsift.core.errors import UserError
from chartsift.kinds import load_task
from chartsift.scaffold import SAMPLES
from chartsift.tasks.load import starter_examples
from chartsift.tasks.markup import parse_markup, read_markup

LEAST = 'kind: spans\nlabels:\n  wound: {definition: "A wound", cues: [no, ulcer]}\n'


def load(tmp_path, text, name="wounds"):
    (tmp_path / f"{name}.yaml").write_text(text, encoding="utf-8-sig")
    return load_task(name, tmp_path)


def test_yaml_words_stay_words(tmp_path):
    task = load(tmp_path, LEAST + "reviser: {mode: off}\ntraining: {further: {epochs: 2}}")
    assert (task.labels["wound"].cues, task.reviser.mode) == (("no", "ulcer"), "off")
    assert (task.training.further.epochs, task.training.further.rate) == (2, 2e-4)


def test_a_file_named_after_a_built_in_task_changes_only_its_own_keys(tmp_path):
    task = load(tmp_path, "reviser: {mode: json}", "four_ms")
    assert task.reviser.mode == "json" and task.labels == load_task("four_ms").labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no settings"),
        ("kind: spans\nlabels:\n\twound: x", "tasks/wounds.yaml, line 3"),
        ("kind: spans\nlabels: {wound: {cues: [a]}}", "at `labels.wound.definition`: missing"),
        (LEAST.replace("cues", "cue"), "Did you mean `cues`?"),
        (LEAST.replace("spans", "span"), "at `kind`"),
        (LEAST + "  wound: {definition: x}", "line 4: `wound` is given twice"),
        (LEAST + "  b: {definition: x, patterns: ['(']}", "at `labels.b.patterns`"),
    ],
)
def test_a_bad_task_file_names_the_place(tmp_path, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(tmp_path, text)


def test_markup_gives_offsets():
    example = parse_markup("🙂 [uses walker](mobility) ok")
    assert (example.text, example.spans) == ("🙂 uses walker ok", ((2, 13, "mobility"),))


def test_the_starter_is_well_formed_and_apart_from_other_data():
    examples = starter_examples("four_ms")
    assert len(examples) >= 2500
    assert 0.4 < sum(not example.spans for example in examples) / len(examples) < 0.5
    assert {span.label for example in examples for span in example.spans} == set(load_task("four_ms").labels)
    assert not [example.note_id for example in examples if "](" in example.text]
    texts = {example.text.lower() for example in examples if len(example.text) > 40}
    test_set = read_markup(Path(__file__).parents[2] / "benchmarks" / "data" / "four_ms_messages.txt")
    sample = "".join(file.read_text(encoding="utf-8") for file in (SAMPLES / "four_ms" / "notes").iterdir()).lower()
    assert not texts & {example.text.lower() for example in test_set}
    assert not [text for text in texts if text in sample]
