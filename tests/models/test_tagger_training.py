import random

import pytest
import torch
from safetensors.torch import load_file
from transformers import BertConfig, BertModel, BertTokenizer

from chartsift.models.tagger import Tagger
from chartsift.models.tagger_training import TaggerTrainingSet, _epoch, train_tagger
from chartsift.tasks.markup import parse_markup
from chartsift.tasks.schema import Recipe

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "uses", "a", "cane"]
CANE = parse_markup("uses a [cane](mobility)")
PLAIN = {"rate": 1e-2, "epochs": 2, "min_steps": 0, "dropout": 0, "word_dropout": 0}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
    BertModel(BertConfig(vocab_size=len(WORDS), **sizes)).half().save_pretrained(folder)
    BertTokenizer({word: number for number, word in enumerate(WORDS)}).save_pretrained(folder)
    return folder


@pytest.fixture
def train(tmp_path_factory):
    def run(start, passages=(CANE,), layers=None, **recipe):
        folder, data = tmp_path_factory.mktemp("tagger"), TaggerTrainingSet(passages, {}, Recipe(**PLAIN | recipe), 0)
        train_tagger(start, ["mobility"], data._replace(layers=layers), folder, "cpu", None)
        return folder

    return run


def weights(folder):
    return {name.removeprefix("bert."): tensor for name, tensor in load_file(folder / "model.safetensors").items()}


def test_low_layers_are_frozen_and_high_ones_dropped(encoder, train):
    folder = train(encoder, layers=range(1, 2))
    before, after = weights(encoder), weights(folder)
    changed = {name for name in after.keys() & before.keys() if not torch.equal(before[name], after[name])}
    assert changed and all(name.startswith("encoder.layer.1.") for name in changed)
    assert not any(name.startswith("encoder.layer.2.") for name in after)
    assert Tagger(folder, "cpu").read(["uses a cane"], [""])[0].tags.shape == (3, 3)


def test_only_a_new_head_learns_faster(encoder, train):
    def heads(start):
        return [weights(train(start, new_head_factor=factor))["classifier.weight"] for factor in (1, 10)]

    assert not torch.equal(*heads(encoder))
    assert torch.equal(*heads(train(encoder)))


def test_a_lower_outside_weight_marks_a_word_that_is_labelled_one_time_in_three(encoder, train):
    passages = [CANE, *[parse_markup("uses a cane")] * 2]

    def outside(weight):
        folder = train(encoder, passages, epochs=40, outside_weight=weight, new_head_factor=10)
        return Tagger(folder, "cpu").read(["uses a cane"], [""])[0].tags[2, 0]

    assert outside(0.25) < 0.5 < outside(1)


def test_an_epoch_holds_every_passage_once_in_full_batches(encoder, train):
    passages = [parse_markup("a " * length) for length in range(1, 41) for _ in range(5)]
    data = TaggerTrainingSet(passages, {}, Recipe(batch_tokens=128), 0)
    steps = _epoch(data, Tagger(train(encoder), "cpu"), ["mobility"], random.Random(0))
    lengths = sorted(len(ids) for batch, _ in steps for ids, _ in batch)
    assert lengths == [len(passage.text.split()) + 2 for passage in passages]
    assert sum(len(batch) * width for batch, width in steps) < 1.05 * sum(lengths)
    assert len(steps) < 1.1 * sum(lengths) / 128
