"""Resolves a model's name to weights on this machine."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from chartsift.errors import UserError
from chartsift.hashing import digest, file_hash

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


class Weights(NamedTuple):
    name: str
    revision: str  # the hub's commit, or a hash of a local folder
    folder: Path


def user_cache() -> Path:
    """Holds what is the same for all of a user's projects: starter checkpoints. Never a site's text."""
    return Path(os.environ.get("CHARTSIFT_CACHE") or user_cache_path("chartsift"))


@cache
def resolve(name: str) -> Weights:
    """Uses the copy on this machine if there is one, so that a model never changes or connects unasked."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _cached(name) or _download(name)
        return Weights(name, folder.name, folder)
    if not _has_weights(folder):
        raise UserError(f"{name} holds no model. Name a Hugging Face model folder under [models] in chartsift.toml.")
    return Weights(name, folder_hash(folder), folder)


def folder_hash(folder: Path) -> str:
    paths = sorted({path for pattern in _SMALL_FILES + _WEIGHT_FILES for path in folder.glob(pattern)})
    return digest([(path.name, file_hash(path)) for path in paths])


def _has_weights(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(any(folder.glob(pattern)) for pattern in _WEIGHT_FILES)


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a hub name; the download says so
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    whole = folder and _has_weights(folder) and any((folder / f).exists() for f in ("tokenizer.json", "vocab.txt"))
    return folder if whole else None


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        for weights in _WEIGHT_FILES:
            patterns = [*_SMALL_FILES, weights]
            folder = Path(str(snapshot_download(name, allow_patterns=patterns, ignore_patterns=_OTHER_RUNTIMES)))
            if _has_weights(folder):
                return folder
        cause = "it has no PyTorch weights"
    except (OSError, ValueError) as error:
        cause = type(error).__name__
    raise UserError(
        f"The model {name} is not on this machine and could not be downloaded ({cause}). Check its name under "
        "[models] in chartsift.toml, or run `chartsift models fetch` where there is a network."
    )
