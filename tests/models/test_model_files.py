"""Models whose files mislead transformers, or that the hub holds back. Each is a small copy of the real one's shape."""

import json
import logging
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from huggingface_hub import snapshot_download
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel

from chartsift.core.errors import UserError
from chartsift.core.files import write_json
from chartsift.models.call_cache import CallCache
from chartsift.models.hub import resolve
from chartsift.models.retriever import Retriever
from chartsift.models.tagger import Tagger
from chartsift.models.tagger_training import TaggerTrainingSet, train_tagger
from chartsift.models.tokenizer import load_tokenizer
from chartsift.tasks.markup import parse_markup
from chartsift.tasks.schema import Recipe

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def write_bert(folder, words):
    """Write an encoder as Bio_ClinicalBERT is published: with a vocabulary, and no settings for its tokenizer."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    BertModel(BertConfig(vocab_size=len(SPECIAL + words), **sizes)).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + words))
    return folder


@pytest.mark.parametrize(
    ("words", "settings", "token"),
    [(["Ms", "ms"], None, "Ms"), (["ms"], None, "ms"), (["Ms", "ms"], {"do_lower_case": True}, "ms")],
    ids=["cased", "uncased", "an older checkpoint, which learned in lower case"],
)
def test_a_vocabulary_with_capitals_keeps_them_unless_the_files_say_otherwise(tmp_path, words, settings, token):
    write_bert(tmp_path, words)
    if settings:
        write_json(tmp_path / "tokenizer_config.json", settings)
    assert load_tokenizer(tmp_path).tokenize("Ms") == [token]


def test_a_tagger_and_a_retriever_from_a_cased_encoder_read_capitals(tmp_path):
    start, trained = write_bert(tmp_path / "start", ["Ms", "ms"]), tmp_path / "trained"
    data = TaggerTrainingSet([parse_markup("[Ms](name) ms")], {}, Recipe(epochs=1, min_steps=0), 0)
    train_tagger(start, ["name"], data, trained, "cpu", None)
    assert Tagger(trained, "cpu").encode(["Ms ms"])[0].ids == [5, 6]
    upper, lower = Retriever(resolve(str(start)), "cpu", CallCache()).embed(["Ms", "ms"])
    assert upper.tolist() != lower.tolist()


def write_mistral(folder, **config):
    """Write a tokenizer of the size by which transformers knows Mistral-Nemo's, with a pattern that is not its own."""
    tokenizer = Tokenizer(models.BPE({f"t{number}": number for number in range(100_001)}, []))
    split = pre_tokenizers.Split(Regex(r"\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s+"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    tokenizer.save(str(folder / "tokenizer.json"))
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast"})
    write_json(folder / "config.json", {"model_type": "mistral", "transformers_version": "4.43.0"} | config)


def test_mistral_nemo_s_pattern_is_mended_and_a_warning_that_we_do_not_act_on_is_shown(tmp_path, caplog, monkeypatch):
    def pieces(tokenizer):
        return [piece for piece, _ in tokenizer.backend_tokenizer.pre_tokenizer.pre_tokenize_str("'The'")]

    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    write_mistral(tmp_path, vocab_size=131_072)
    assert pieces(load_tokenizer(tmp_path)) == ["'The", "'"] and "fix_mistral_regex" not in caplog.text
    write_mistral(tmp_path)
    assert pieces(load_tokenizer(tmp_path)) == ["'", "The", "'"] and "fix_mistral_regex" in caplog.text


class ClosedHub(BaseHTTPRequestHandler):
    """Answers as the hub does with no token: a gated model shows its list of files, and a private one nothing."""

    def do_GET(self):
        listed = {"id": "ward/gated", "sha": "a" * 40, "siblings": [{"rfilename": "config.json"}]}
        files = [{"type": "file", "path": "config.json", "size": 2, "oid": "b" * 40}]
        shown = self.path.startswith("/api/models/ward/gated")
        body = json.dumps(files if "/tree/" in self.path else listed).encode() if shown else b""
        self.send_response(200 if shown else 401)
        if not shown:
            self.send_header("X-Error-Code", "GatedRepo" if "gated" in self.path else "RepoNotFound")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(("name", "said"), [("ward/gated", "is gated"), ("ward/private", "if it is private")])
def test_a_model_that_the_hub_holds_back_asks_for_a_token(tmp_path, monkeypatch, name, said):
    with HTTPServer(("127.0.0.1", 0), ClosedHub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        here = {"endpoint": f"http://127.0.0.1:{hub.server_port}", "cache_dir": tmp_path, "token": False}
        monkeypatch.setattr("huggingface_hub.snapshot_download", partial(snapshot_download, **here))
        with pytest.raises(UserError, match=f"{said}.*HF_TOKEN"):
            resolve(name)
        hub.shutdown()
