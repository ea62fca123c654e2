"""Sentence embeddings, for finding similar text."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chartsift.models.calls import Calls
from chartsift.models.hardware import batch_budget, batches, dtype_name, quiet_transformers, torch_dtype
from chartsift.models.hub import Weights
from chartsift.progress import progress


class Retriever:
    def __init__(self, weights: Weights, device: str, calls: Calls) -> None:
        self._weights, self._device, self._calls = weights, device, calls

    def embed(self, texts: Sequence[str], owners: Sequence[str] | None = None) -> NDArray[np.float32]:
        """A unit vector for each of one or more short texts."""
        key = f"embed {self._weights.revision} {self._device} {dtype_name(self._device)}"
        inputs = [text.encode(errors="replace") for text in texts]
        outputs = self._calls.fetch(key, inputs, owners or [""] * len(texts), self._run)
        return np.stack([np.frombuffer(output or b"", np.float16) for output in outputs]).astype(np.float32)

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        quiet_transformers()
        options = {"dtype": torch_dtype(self._device)}
        return SentenceTransformer(str(self._weights.folder), device=self._device, model_kwargs=options).eval()

    def _run(self, inputs: list[bytes]) -> Iterator[list[tuple[int, bytes]]]:
        import torch

        tokenizer = self._model.tokenizer
        rows = tokenizer([rendered.decode() for rendered in inputs], truncation=True)["input_ids"]
        with progress("Embedding", len(rows), quiet_below=1000) as advance:
            for members, width in batches([len(row) for row in rows], batch_budget(self._device)):
                batch = {"input_ids": [rows[index] for index in members]}
                padded = tokenizer.pad(batch, padding="max_length", max_length=width, return_tensors="pt")
                with torch.inference_mode():
                    vectors = self._model(dict(padded.to(self._device)))["sentence_embedding"].float()
                    units = torch.nn.functional.normalize(vectors).half().cpu().numpy()
                yield [(index, vector.tobytes()) for index, vector in zip(members, units, strict=True)]
                advance(len(members))
