"""Runs a tagger: reads a text in windows of tokens, and gives tag probabilities for every word."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chartsift.core.files import read_json
from chartsift.models.batches import padded, run_batches
from chartsift.models.call_cache import Batches, CallCache, Compute, Output
from chartsift.models.hardware import dtype_name, import_transformers
from chartsift.models.hub import folder_hash
from chartsift.models.int8 import Floats, Int8Encoder, in_threads, runs_in_int8
from chartsift.text.passages import PASSAGE_CHARS
from chartsift.text.words import word_extents

WINDOW = 126  # the most tokens that are read at once, unless the tagger's config.json allows more
# Taggers learn on sentences and lose their way in a long run-on, so that is read in sentence-sized steps.
_STEP, _OVERLAP = 46, 22
_FROM_THE_EDGE = np.minimum(np.arange(1, _STEP + 1), np.arange(_STEP, 0, -1)).astype(np.float32)[:, None]


class Encoded(NamedTuple):
    """A text's words, as offsets, and its tokens."""

    words: list[tuple[int, int]]
    ids: list[int]
    word_of: NDArray[np.intp]  # for each token; -1 for a line break


class TagScores(NamedTuple):
    """A text's words, and each word's probability for each tag."""

    words: list[tuple[int, int]]
    tags: Floats  # a row a word: outside, then begin and inside for each label


class Window(NamedTuple):
    """The tokens that a model reads in one call."""

    text: int  # the number of the text that they come from
    ids: bytes  # as int32, with the special tokens around them


def windows(length: int, most: int = WINDOW) -> list[tuple[int, int]]:
    """Return the start and end of overlapping windows that cover so many tokens."""
    if length <= most:
        return [(0, length)] if length else []
    firsts = [*range(0, length - _STEP, _STEP - _OVERLAP), length - _STEP]
    return [(first, first + _STEP) for first in firsts]


def words_of_tokens(words: Sequence[tuple[int, int]], tokens: Sequence[tuple[int, int]]) -> NDArray[np.intp]:
    """Return the number of the word in which each token ends, or -1. Both are given as offsets."""
    starts = [start for start, _ in words]
    found = [(bisect_left(starts, end) - 1, end) for _, end in tokens]
    return np.array([word if end <= words[word][1] else -1 for word, end in found], np.intp)


class Tagger:
    """Runs the token classifier in a folder. `model` stands in for its weights while they are being trained."""

    def __init__(self, folder: Path, device: str, calls: CallCache | None = None, model: Any = None) -> None:
        self._folder, self._device, self._calls, self._given = folder, device, calls or CallCache(), model
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a typed `[SEP]` stays text
        self._first, *_, self._last = self._tokenizer.encode("").ids
        config = read_json(folder / "config.json")
        self.labels = [config["id2label"][str(index)][2:] for index in range(1, len(config["id2label"]), 2)]
        # A ready-made tagger, and any that is trained from it, has learned to read longer passages.
        self.passage_chars, self.window = config.get("passage_chars", PASSAGE_CHARS), config.get("window", WINDOW)
        self._in_int8 = model is None and runs_in_int8(folder, device)
        self._key = f"tag {folder_hash(folder)} {device} {'int8' if self._in_int8 else dtype_name(device)}"

    def read(self, texts: Sequence[str], owners: Sequence[str]) -> list[TagScores]:
        """Tag each text. `owners` are the ids of the notes that the texts come from."""
        encoded, width = self.encode(texts), 1 + 2 * len(self.labels)
        outputs = self.fetch(self.cut(encoded), owners, self._run_in_int8 if self._in_int8 else self._run_in_torch)
        scores = (np.frombuffer(output or b"", np.float16).reshape(-1, width) for output in outputs)
        return [TagScores(text.words, self.by_word(text, scores, width)) for text in encoded]

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Tokenize texts, and tie each token to its word."""
        # A lone surrogate would stop the tokenizer; `?` keeps the offsets.
        safe = [text.encode(errors="replace").decode() for text in texts]
        encoded = []
        for text, tokens in zip(safe, self._tokenizer.encode_batch(safe, add_special_tokens=False), strict=True):
            words = word_extents(text)
            encoded.append(
                Encoded(words, tokens.ids if words else [], words_of_tokens(words, words and tokens.offsets))
            )
        return encoded

    def framed(self, ids: Sequence[int]) -> list[int]:
        """Put the special start and end tokens around a window."""
        return [self._first, *ids, self._last]

    def cut(self, encoded: Sequence[Encoded]) -> list[Window]:
        return [
            Window(number, np.array(self.framed(text.ids[first:last]), np.int32).tobytes())
            for number, text in enumerate(encoded)
            for first, last in windows(len(text.ids), self.window)
        ]

    def fetch(self, cut: Sequence[Window], owners: Sequence[str], run: Compute) -> list[bytes | None]:
        """Return the tags of each window from the call cache, where `run` puts those that are missing."""
        inputs, own = [window.ids for window in cut], [owners[window.text] for window in cut]
        return self._calls.fetch(self._key, inputs, own, run, self._folder.name)

    def by_word(self, text: Encoded, scores: Iterator[NDArray[np.floating]], width: int) -> Floats:
        """Average the scores of each word's tokens, taking the text's windows from `scores`."""
        if len(extents := windows(len(text.ids), self.window)) == 1:
            tokens = next(scores).astype(np.float32)
        else:  # where windows overlap, a token's reading counts for more the further it is from the edge
            tokens, weights = np.zeros((len(text.ids), width), np.float32), np.zeros((len(text.ids), 1), np.float32)
            for first, last in extents:
                tokens[first:last] += next(scores) * _FROM_THE_EDGE
                weights[first:last] += _FROM_THE_EDGE
            tokens /= weights
        counts = np.bincount(text.word_of + 1, minlength=len(text.words) + 1)[1:]
        if counts.sum() < len(tokens):
            tokens = tokens[text.word_of >= 0]
        words, read = np.zeros((len(counts), width), np.float32), counts > 0
        words[:, 0] = 1  # a word that the tokenizer drops is outside
        words[read] = np.add.reduceat(tokens, (counts.cumsum() - counts)[read]) / counts[read, None]
        return words

    @cached_property
    def encoder(self) -> Int8Encoder:
        return Int8Encoder(self._folder)

    def _run_in_int8(self, inputs: list[bytes]) -> Batches:
        encoder = self.encoder
        return in_threads("Tagging", len(inputs), lambda n: as_cached(encoder(np.frombuffer(inputs[n], np.int32))[1]))

    @cached_property
    def _model(self) -> Any:
        if self._given is not None:
            return self._given
        family = import_transformers().AutoModelForTokenClassification
        return family.from_pretrained(self._folder, dtype=dtype_name(self._device)).to(self._device).eval()

    def _run_in_torch(self, inputs: list[bytes]) -> Batches:
        rows = [np.frombuffer(rendered, np.int32).tolist() for rendered in inputs]
        model, filler = self._model, self._model.config.pad_token_id or 0

        def run(members: list[int], width: int) -> list[Output]:
            batch = padded([rows[index] for index in members], width, filler, self._device)
            tags = model(**batch).logits.float().softmax(-1).cpu().numpy()
            return [as_cached(tags[n, : len(rows[index])]) for n, index in enumerate(members)]

        return run_batches("Tagging", dict(enumerate(map(len, rows))), self._device, run, quiet_below=500, fill=True)


def as_cached(tags: Floats) -> bytes:
    """Return a window's tag probabilities as the call cache holds them, without those of the special tokens."""
    return tags[1:-1].astype(np.float16).tobytes()
