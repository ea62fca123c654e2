"""Sentence embeddings, for finding similar text."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chartsift.core.files import read_json
from chartsift.models.batches import padded, run_batches
from chartsift.models.call_cache import Batches, CallCache, Output
from chartsift.models.hardware import dtype_name, import_transformers
from chartsift.models.hub import Weights
from chartsift.models.int8 import Int8Encoder, in_threads, runs_in_int8
from chartsift.models.tokenizer import tokenizer_fixes

_MOST_TOKENS = 256


class Embedder(Protocol):
    """Anything that turns short texts into unit vectors."""

    def embed(self, texts: Sequence[str], owners: Sequence[str] | None = None) -> NDArray[np.float32]: ...


class Retriever:
    """Embeds texts with a sentence-transformers model."""

    def __init__(self, weights: Weights, device: str, calls: CallCache) -> None:
        self._weights, self._device, self._calls = weights, device, calls
        self._in_int8 = runs_in_int8(weights.folder, device) and _is_mean_of_tokens(weights.folder)
        self._fixes = {} if self._in_int8 else tokenizer_fixes(weights.folder)

    def embed(self, texts: Sequence[str], owners: Sequence[str] | None = None) -> NDArray[np.float32]:
        """Return a unit vector for each of one or more short texts."""
        numbers, run = ("int8", self._run_in_int8) if self._in_int8 else (dtype_name(self._device), self._run_in_torch)
        key = " ".join(["embed", self._weights.revision, self._device, numbers, *self._fixes])
        inputs = [text.encode(errors="replace") for text in texts]
        outputs = self._calls.fetch(key, inputs, owners or [""] * len(texts), run, self._weights.revision)
        return np.stack([np.frombuffer(output or b"", np.float16) for output in outputs]).astype(np.float32)

    def bertscore(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return BERTScore's F1 for each pair of phrases: every token is matched with the other side's nearest."""
        if not pairs:
            return []
        texts = sorted({text for pair in pairs for text in pair})
        encoded = self._model.encode(texts, output_value="token_embeddings", batch_size=1, show_progress_bar=False)
        tokens = {text: rows[1:-1].float().cpu().numpy() for text, rows in zip(texts, encoded, strict=True)}
        units = {text: rows / np.linalg.norm(rows, axis=1, keepdims=True) for text, rows in tokens.items()}
        scores = []
        for first, second in pairs:
            cosines = units[first] @ units[second].T
            recall, precision = (cosines.max(1).mean(), cosines.max(0).mean()) if cosines.size else (0, 0)
            scores.append(float(2 * recall * precision / (recall + precision)) if min(recall, precision) > 0 else 0.0)
        return scores

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        import_transformers()
        folder, options = str(self._weights.folder), {"dtype": dtype_name(self._device)}
        return SentenceTransformer(
            folder, device=self._device, model_kwargs=options, processor_kwargs=dict(self._fixes)
        ).eval()

    @cached_property
    def _encoder(self) -> tuple[Tokenizer, Int8Encoder]:
        tokenizer = Tokenizer.from_file(str(self._weights.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        return tokenizer, Int8Encoder(self._weights.folder)

    def _run_in_int8(self, inputs: list[bytes]) -> Batches:
        tokenizer, encoder = self._encoder
        rows = tokenizer.encode_batch_fast([rendered.decode() for rendered in inputs])

        def run(number: int) -> bytes:
            total = encoder(np.array(rows[number].ids))[0].sum(0)
            return bytes((total / np.linalg.norm(total)).astype(np.float16).tobytes())

        return in_threads("Embedding", len(rows), run)

    def _run_in_torch(self, inputs: list[bytes]) -> Batches:
        import torch

        tokenizer = self._model.tokenizer
        rows = tokenizer([rendered.decode() for rendered in inputs], truncation=True)["input_ids"]

        def run(members: list[int], width: int) -> list[Output]:
            batch = padded([rows[index] for index in members], width, tokenizer.pad_token_id, self._device)
            vectors = self._model(batch)["sentence_embedding"].float()
            return [unit.tobytes() for unit in torch.nn.functional.normalize(vectors).half().cpu().numpy()]

        return run_batches("Embedding", dict(enumerate(map(len, rows))), self._device, run, quiet_below=1000, fill=True)


def _is_mean_of_tokens(folder: Path) -> bool:
    """Tell whether a sentence-transformers model only averages its encoder's last states."""
    parts = {module["type"].rpartition(".")[2] for module in read_json(folder / "modules.json", [])}
    is_mean = read_json(folder / "1_Pooling" / "config.json", {}).get("pooling_mode_mean_tokens", False)
    return is_mean and parts <= {"Transformer", "Pooling", "Normalize"} and (folder / "tokenizer.json").exists()
