"""A real llama.cpp server on loopback. `python tests/llama_server.py MODEL FILE` writes a SmolLM2 model as GGUF."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import gguf
import urllib3
from safetensors.torch import load_file

from chartsift.models.hub import resolve


def write_gguf(name, path):
    folder = resolve(name).folder
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    tokens = sorted(vocabulary := tokenizer["model"]["vocab"], key=vocabulary.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, tensor in load_file(folder / "model.safetensors").items():
        if count := heads.get(key.split(".")[-2]):  # llama.cpp rotates neighbouring dimensions, not halves
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        values = tensor.half() if tensor.dim() > 1 else tensor.float()
        writer.add_tensor(names.get_name(key, try_suffixes=(".weight",)), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def serving(program, weights, *options):
    """Yields the server's URL once it is ready. Given a folder of models, it is a router."""
    port = free_port()
    command = [
        program,
        "--models-dir" if weights.is_dir() else "--model",
        str(weights),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            patience = urllib3.Retry(300, status_forcelist=[503], backoff_factor=0.1, backoff_max=0.3)
            urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=patience)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()  # so that a router stops the servers that it started


if __name__ == "__main__":
    write_gguf(*sys.argv[1:])
