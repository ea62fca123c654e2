"""The int8 path gives what torch gives, for any BERT folder and whatever else is read beside a text."""

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from chartsift.models.call_cache import CallCache
from chartsift.models.hub import resolve
from chartsift.models.int8 import runs_in_int8
from chartsift.models.retriever import Retriever
from chartsift.models.tagger import Tagger
from chartsift.tasks.load import starter_examples

TEXTS = [example.text for example in starter_examples("four_ms") if example.split == "test"][:60]


def tags(tagger, texts):
    return np.concatenate([reading.tags for reading in tagger.read(texts, [""] * len(texts))])


@pytest.fixture(scope="module")
def folder():
    return resolve("builtin:four_ms").folder


def test_a_tagger_in_int8_agrees_with_torch(folder):
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder, dtype=torch.float32).eval()
    quick, exact = tags(Tagger(folder, "cpu"), TEXTS), tags(Tagger(folder, "cpu", model=model), TEXTS)
    assert runs_in_int8(folder, "cpu") and (exact.argmax(1) > 0).mean() > 0.05
    assert (quick.argmax(1) == exact.argmax(1)).mean() > 0.985 and abs(quick - exact).mean() < 0.003


def test_no_bit_of_a_result_depends_on_the_other_texts(folder):
    tagger = Tagger(folder, "cpu")
    assert np.array_equal(tags(tagger, TEXTS), np.concatenate([tags(tagger, [text]) for text in TEXTS]))


def test_a_retriever_in_int8_agrees_with_sentence_transformers():
    weights = resolve("sentence-transformers/all-MiniLM-L6-v2")
    exact = SentenceTransformer(str(weights.folder), device="cpu").encode(TEXTS[:10], normalize_embeddings=True)
    cosines = (Retriever(weights, "cpu", CallCache()).embed(TEXTS[:10]) * exact).sum(1)
    assert cosines.min() > 0.95 and cosines.max() < 0.9999


def test_another_architecture_runs_in_torch(folder, tmp_path):
    config = transformers.DistilBertConfig(n_layers=1, dim=24, hidden_dim=24, id2label={0: "O", 1: "B-a", 2: "I-a"})
    transformers.DistilBertForTokenClassification(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    assert not runs_in_int8(tmp_path, "cpu")
    assert tags(Tagger(tmp_path, "cpu"), ["uses a cane"]).sum(1) == pytest.approx([1, 1, 1], abs=0.01)
