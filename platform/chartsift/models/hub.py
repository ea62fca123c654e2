"""Finds a model's weights in the package, in a folder or in the hub's cache, and downloads them if need be."""

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from chartsift.core.errors import UserError
from chartsift.core.files import made_once, read_json
from chartsift.core.hashing import digest, file_hash
from chartsift.models.server_settings import is_served
from chartsift.models.shipped import BUILTIN, ready_made, shipped_revision, write_folder

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]
_VOCABULARIES = ["tokenizer.json", "vocab.*", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


class Weights(NamedTuple):
    """One revision of a model, and the folder that holds it."""

    name: str
    revision: str  # the hub's commit, or a hash of a local folder
    folder: Path


def user_cache() -> Path:
    """Return the folder of starter checkpoints that all of a user's projects share. It never holds a site's text."""
    return Path(os.environ.get("CHARTSIFT_CACHE") or user_cache_path("chartsift"))


def resolve(name: str, commit: str | None = None) -> Weights:
    """Find a model's weights, at a hub `commit` if one is given.

    The copy on this machine comes first, so that a model never changes or connects unasked.
    """
    if name.startswith(BUILTIN):
        return _unpacked(name)
    folder = Path(name).expanduser()
    if commit or not folder.is_dir():
        folder = _cached(name, commit) or _download(name, commit)
        revision = folder.name
    elif _has_weights(folder):
        revision = folder_hash(folder)
    else:
        raise UserError(f"{name} holds no model. Name a Hugging Face model folder under [models] in chartsift.toml.")
    if "auto_map" in (config := read_json(folder / "config.json")):  # transformers would offer to fetch and run it
        from transformers import CONFIG_MAPPING

        if config.get("model_type") not in CONFIG_MAPPING:
            raise UserError(f"The model {name} needs code of its own, which chartsift never runs. Name another.")
    return Weights(name, revision, folder)


def _unpacked(name: str) -> Weights:
    """Return a ready-made tagger, which its first use writes out in the user's cache."""
    if not ready_made(task := name.removeprefix(BUILTIN)):
        raise UserError(f"No ready-made model is named {name}. Use builtin:four_ms or builtin:opqrst.")
    revision = shipped_revision(task)
    return Weights(name, revision, made_once(user_cache() / "weights" / revision, partial(write_folder, task)))


def hub_commit(revision: str) -> str | None:
    """Return the revision if it is a hub commit, and None if it is the shorter hash of a local folder."""
    return revision if re.fullmatch("[0-9a-f]{40}", revision) else None


def is_here(name: str, revision: str = "") -> bool:
    """Tell whether a model can be used with no download."""
    is_local = name.startswith(BUILTIN) or Path(name).expanduser().is_dir()
    return is_served(name) or is_local or bool(_cached(name, hub_commit(revision)))


def adapter_in(folder: Path | None) -> Path | None:
    """Return the folder if it holds a LoRA adapter. A base model's folder holds none, nor does an untrained phase's."""
    return folder if folder and (folder / ADAPTER_FILES[0]).exists() else None


def folder_hash(folder: Path) -> str:
    """Hash a model folder's weights, configuration and tokenizer."""
    return digest([(path.name, file_hash(path)) for path in _files(folder, _SMALL_FILES + _WEIGHT_FILES)])


def _files(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def _has_weights(folder: Path) -> bool:
    return (folder / "config.json").exists() and bool(_files(folder, _WEIGHT_FILES))


def _cached(name: str, commit: str | None) -> Path | None:
    """Return the model's snapshot in the hub's cache, unless a download that was cut short left it in part."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=commit)
    except ValueError:  # not a hub name; the download says so
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    if not (folder and _has_weights(folder) and _files(folder, _VOCABULARIES)):
        return None
    indexes = [read_json(index)["weight_map"].values() for index in folder.glob("*.index.json")]
    return folder if not indexes or any(all((folder / shard).exists() for shard in set(i)) for i in indexes) else None


def _download(name: str, commit: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

    try:
        for weights in _WEIGHT_FILES:
            wanted = [*_SMALL_FILES, weights]
            found = snapshot_download(name, revision=commit, allow_patterns=wanted, ignore_patterns=_OTHER_RUNTIMES)
            if _has_weights(folder := Path(str(found))):
                return folder
        cause = "it has no PyTorch weights"
    except GatedRepoError:
        raise UserError(f"The model {name} is gated. Accept its terms on huggingface.co, and set HF_TOKEN.") from None
    except RepositoryNotFoundError:  # the hub does not say whether a private model exists
        raise UserError(
            f"The hub shows no model named {name}. Check its name under [models] in chartsift.toml or, if it is "
            "private, set HF_TOKEN."
        ) from None
    except (OSError, ValueError) as error:
        cause = type(error).__name__
    raise UserError(
        f"The model {name} is not on this machine and could not be downloaded ({cause}). Check its name under "
        "[models] in chartsift.toml, or run `chartsift models fetch` where there is a network."
    )
