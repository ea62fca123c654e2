"""A shared prefix is read once and changes no answer. The models are real architectures with small random weights."""

import numpy as np
import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model
from tokenizers import Tokenizer, models, pre_tokenizers

from chartsift.models.call_cache import CallCache
from chartsift.models.hub import resolve
from chartsift.models.language import Question, Request
from chartsift.models.local import LocalModel

WORDS = ["end", "yes", "no", "a", "b", "c", "ab", "?"]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
LAYERS = SIZES | {"intermediate_size": 32, "num_key_value_heads": 1}
FAMILIES = {
    "llama": LAYERS,
    "gpt2": SIZES,  # learned positions
    "mistral": LAYERS | {"sliding_window": 20},
    "lfm2": LAYERS | {"layer_types": ["conv", "full_attention"]},  # recurrent in part, so it shares nothing
}
FIRST, SECOND = "a b c " * 30, "c c a " * 25 + "a"  # the second ends in the middle of a word
CASES = [(prefix, "b c" + " a b" * n) for n in range(6) for prefix in (FIRST, SECOND)]
QUESTIONS = [Question(prefix + rest, ("yes", "no"), prefix=prefix) for prefix, rest in CASES]


@pytest.fixture(autouse=True)
def in_float32(monkeypatch):
    """bfloat16 rounds too coarsely to tell a small mistake from none."""
    monkeypatch.setattr("chartsift.models.local.dtype_name", lambda _: "float32")


def small_model(folder, family, adapter=None):
    torch.manual_seed(0)
    tokens = {"vocab_size": len(WORDS), "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    network = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(family, **tokens, **FAMILIES[family])
    )
    network.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="end").save_pretrained(folder)
    if adapter:
        get_peft_model(network, LoraConfig(init_lora_weights=False, task_type="CAUSAL_LM")).save_pretrained(adapter)
    return LocalModel(resolve(str(folder)), "cpu", False, CallCache(), adapter)


def counting_tokens(model):
    """Return a list that gains the number of tokens in each forward pass."""
    counts = []
    model._model.get_input_embeddings().register_forward_hook(lambda _, given, __: counts.append(given[0].numel()))
    return counts


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize(("family", "tuned"), [*((family, False) for family in FAMILIES), ("llama", True)])
def test_answers_and_replies_are_the_same_from_far_fewer_tokens(tmp_path, family, tuned):
    model = small_model(tmp_path / "model", family, tmp_path / "adapter" if tuned else None)
    counts = counting_tokens(model)
    model._model.generation_config.forced_eos_token_id = 0  # a random model may never end its reply
    requests = [Request(question.prompt, 12, prefix=question.prefix) for question in QUESTIONS]

    def run(change):
        counts.clear()
        return np.stack(model.choose(change(QUESTIONS))), model.generate(change(requests)), sum(counts)

    plain, reused = run(lambda calls: [call._replace(prefix="") for call in calls]), run(list)
    assert np.ptp(plain[0][:, 0]) > 0.01 and reused[0] == pytest.approx(plain[0], abs=1e-4)
    assert any(plain[1]) and reused[1] == plain[1]
    assert reused[2] == plain[2] if family == "lfm2" else reused[2] < plain[2] / 2.5


def test_an_answer_is_the_same_alone_and_a_prefix_that_is_untrue_does_no_harm(tmp_path):
    model = small_model(tmp_path, "llama")
    together = np.stack(model.choose(QUESTIONS))
    for changed in (lambda q: q, lambda q: q._replace(prefix=q.prompt), lambda q: q._replace(prefix="b " * 200)):
        alone = np.stack([model.choose([changed(question)])[0] for question in QUESTIONS])
        assert alone == pytest.approx(together, abs=1e-4)


def test_naming_a_prefix_keeps_the_calls_that_are_cached(tmp_path):
    weights = small_model(tmp_path / "model", "llama")._weights
    model = LocalModel(weights, "cpu", False, CallCache(tmp_path / "calls"))
    model.choose([question._replace(prefix="") for question in QUESTIONS])
    counts = counting_tokens(model)
    assert all(answer is not None for answer in model.choose(QUESTIONS)) and counts == []
