"""The code that trains the ready-made models, on a few examples and with a tiny teacher."""

import json
import random

import numpy as np
import pytest
import torch
import transformers

from chartsift.models.heads import HEADS
from chartsift.models.hub import resolve
from chartsift.models.reader_examples import EXAMPLES, read_examples
from chartsift.models.shipped import unpack
from chartsift.ready import cards, care_model, opqrst_model, teacher
from chartsift.ready.care_lessons import CARE, completed, meaning_lesson
from chartsift.ready.fitting import Schedule
from chartsift.ready.histories import labelled_histories, swapped
from chartsift.ready.lessons import TAGS, tag_lesson
from chartsift.ready.student import STUDENT
from chartsift.ready.variation import varied
from chartsift.tasks.markup import parse_markup


def said(lesson, head):
    return [CARE.classes[head][row.argmax()] for row in lesson.targets[:, CARE.columns[head]]]


def sure_of_nothing(lesson):
    """What a teacher says that gives every word the first class of each head."""
    scores = np.zeros_like(lesson.targets)
    scores[:, [columns.start for columns in CARE.columns.values()]] = 1
    return scores


def test_every_example_has_known_tags():
    known = {"finding", *(name for classes in HEADS.values() for name in classes)}
    spans = [span for path in EXAMPLES.glob("*.txt") for example in read_examples(path) for span in example.spans]
    assert len(spans) > 10_000 and {tag for span in spans for tag in span.label.split()} <= known


def test_labels_outrank_the_teacher_and_a_mention_that_it_missed_becomes_a_span():
    lesson = meaning_lesson(parse_markup("[FOF](fall), no [cough](finding negated)"))
    whole = completed(lesson, sure_of_nothing(lesson))
    assert said(whole, "concept") == ["fall", "none", "none", "none"]
    assert said(whole, "assertion")[-1] == "negated" and said(whole, TAGS) == ["B-mobility", "O", "O", "O"]


def test_varied_lessons_keep_each_label_on_its_word():
    lessons = [
        meaning_lesson(parse_markup("Resident [fell](fall) today. Then gave [Ativan](drug given).")) for _ in range(300)
    ]
    copies = varied([completed(lesson, sure_of_nothing(lesson)) for lesson in lessons], random.Random(0))
    assert len({copy.text for copy in copies}) > 100 and any("\n" in copy.text for copy in copies)
    for copy in copies:
        concepts = list(zip(map(str.strip, copy.words), said(copy, "concept"), strict=True))
        assert [word for word, concept in concepts if concept == "fall"] == ["fell"]
        assert concepts[concepts.index(("gave", "none")) + 1][1] == "drug"


def test_swapped_histories_keep_their_complaint():
    histories = labelled_histories()[:100]
    copies = swapped(histories, random.Random(0))
    old, new = (
        [e.text[s.start : s.end] for e in own for s in e.spans if s.label == "chief_complaint"]
        for own in (histories, copies)
    )
    assert old == new and sum(a.text != b.text for a, b in zip(histories, copies, strict=True)) > 20


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A few public notes, and a one-layer teacher in the place of the real one."""
    for name in "oregon", "aci_bench", "primock57":
        rows = [{"text": f"Resident {n} fell. She has had chest pain since noon.", "topic": "fall"} for n in range(4)]
        (tmp_path / "notes").mkdir(exist_ok=True)
        (tmp_path / "notes" / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    ids = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    transformers.ModernBertModel(transformers.ModernBertConfig(**sizes, **ids)).save_pretrained(tmp_path / "teacher")
    (tmp_path / "teacher" / "tokenizer.json").write_bytes((resolve(STUDENT).folder / "tokenizer.json").read_bytes())
    for module in teacher, cards:
        monkeypatch.setattr(module, "TEACHER", str(tmp_path / "teacher"))
    for module in care_model, opqrst_model:
        monkeypatch.setattr(module, "labelled_histories", lambda: labelled_histories()[:3])
        monkeypatch.setattr(module, "STUDENT_SCHEDULE", Schedule(1, 1e-4, 1024))
    monkeypatch.setattr(opqrst_model, "_RECOMBINED", 2)
    lessons = [tag_lesson(parse_markup("uses a [cane](mobility)"), CARE), meaning_lesson(parse_markup("[fell](fall)"))]
    monkeypatch.setattr(care_model, "labelled_lessons", lambda _: lessons)
    return tmp_path


def test_a_rebuild_writes_files_like_those_that_ship(data, monkeypatch):
    care_model.build_care_model(data, data, data / "work", data / "out")
    opqrst_model.build_opqrst_model(data, data / "work", data / "out")
    names = "words", "four_ms", "meanings", "opqrst"
    shipped = {name: unpack(name) for name in names}
    monkeypatch.setattr("chartsift.models.shipped.SHIPPED", data / "out")
    for name in names:
        assert {key: t.shape for key, t in unpack(name).items()} == {key: t.shape for key, t in shipped[name].items()}
    assert all(np.array_equal(tensor, shipped["words"][key]) for key, tensor in unpack("words").items())
    assert json.loads((data / "out" / "meanings.card.json").read_text())["examples"]["passages"] == 2
