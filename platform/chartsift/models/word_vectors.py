"""Embeds a phrase as the mean of the shipped word embeddings, which takes no pass through a model."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from chartsift.models.int8 import WORD_EMBEDDINGS, Floats
from chartsift.models.shipped import SHIPPED, WORDS, unpack


class WordVectors:
    """Finds texts that have similar words, whatever their order."""

    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(SHIPPED / "tokenizer.json"))
        self._embeddings = unpack(WORDS)[WORD_EMBEDDINGS]

    def embed(self, texts: Sequence[str], owners: Sequence[str] | None = None) -> Floats:
        """Return a unit vector for each of one or more texts, or zeros for a text with no words. Nothing is cached."""
        safe = [text.encode(errors="replace").decode() for text in texts]
        encoded = self._tokenizer.encode_batch_fast(safe, add_special_tokens=False)
        sums = np.stack([self._embeddings[tokens.ids].sum(0) for tokens in encoded])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9), np.float32)
