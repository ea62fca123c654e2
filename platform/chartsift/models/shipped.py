"""Opens the ready-made models, which ship in the package in int8 and share one table of word embeddings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from chartsift.core.files import read_json, write_json, write_text
from chartsift.core.hashing import digest, file_hash
from chartsift.models.int8 import WEIGHTS_FILE, WORD_EMBEDDINGS, Tensors, quantized

SHIPPED = Path(__file__).with_name("weights")
BUILTIN = "builtin:"  # before a task's name, it names that task's ready-made tagger
WORDS, MEANINGS = "words", "meanings"  # the shipped files that are no task's tagger
_SCALES = ".scales"
_TOKENIZER = {"tokenizer_class": "PreTrainedTokenizerFast", "model_max_length": 512}
_TOKENIZER |= {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "mask", "pad", "sep", "unk")}


def ready_made(task: str) -> str | None:
    """Return the model name of a task's ready-made tagger, if it has one."""
    return BUILTIN + task if (SHIPPED / f"{task}.config.json").exists() else None


def shipped_revision(task: str) -> str:
    files = f"{task}.config.json", f"{task}.safetensors", f"{WORDS}.safetensors"
    return digest(read_json(SHIPPED / files[0]), [file_hash(SHIPPED / name) for name in files[1:]])


def read_card(name: str) -> dict[str, Any]:
    """Return what a shipped model was trained from."""
    return dict(read_json(SHIPPED / f"{name}.card.json"))


def pack(tensors: Tensors, path: Path) -> None:
    """Write weights as they ship: each large matrix in int8 with its scales, and the rest in float16."""
    packed: dict[str, NDArray[Any]] = {}
    for name, tensor in tensors.items():
        if name == WORD_EMBEDDINGS:
            packed[name], packed[name + _SCALES] = quantized(tensor, 127)
        elif name.startswith("encoder.") and tensor.ndim == 2:
            packed[name], packed[name + _SCALES] = quantized(tensor)
        else:
            packed[name] = tensor.astype(np.float16)
    save_file(packed, path)


def unpack(name: str) -> Mapping[str, NDArray[np.floating]]:
    """Read the weights in a shipped file."""
    packed = load_file(SHIPPED / f"{name}.safetensors")
    return {
        name: tensor * packed[name + _SCALES][:, None] if tensor.dtype == np.int8 else tensor
        for name, tensor in packed.items()
        if not name.endswith(_SCALES)
    }


def write_folder(task: str, folder: Path) -> None:
    """Write a task's ready-made tagger as a Hugging Face folder, which can be run, trained further or exported."""
    tensors = {**unpack(WORDS), **unpack(task)}
    named = {("" if name.startswith("classifier") else "bert.") + name: tensor for name, tensor in tensors.items()}
    save_file({name: t.astype(np.float16) for name, t in named.items()}, folder / WEIGHTS_FILE, {"format": "pt"})
    write_json(folder / "config.json", read_json(SHIPPED / f"{task}.config.json"))
    write_json(folder / "tokenizer_config.json", _TOKENIZER)
    write_text(folder / "tokenizer.json", (SHIPPED / "tokenizer.json").read_text(encoding="utf-8"))
