"""Runs the reader: the ready-made 4M tagger with two more layers on top, which say what each word means."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from chartsift.core.grouping import group_by
from chartsift.models.call_cache import CallCache
from chartsift.models.heads import COLUMNS, WIDTH
from chartsift.models.hub import resolve
from chartsift.models.int8 import Floats, Int8Layers, in_threads
from chartsift.models.shipped import BUILTIN, MEANINGS, read_card, unpack
from chartsift.models.tagger import Tagger, as_cached
from chartsift.models.word_vectors import WordVectors
from chartsift.text.passages import passages_to_read

TRUNK = BUILTIN + "four_ms"


class WordMeanings(NamedTuple):
    """A text's words, and each word's probabilities under the heads of heads.py."""

    words: list[tuple[int, int]]
    scores: Floats  # a row a word; `COLUMNS` gives each head's columns, and any states come after them


class Reader:
    """Says what each word means. It can leave the tags that it finds on the way for the 4M task to take."""

    def __init__(self, calls: CallCache, word_vectors: WordVectors) -> None:
        self._tagger, tensors = Tagger(resolve(TRUNK).folder, "cpu", calls), unpack(MEANINGS)
        config = self._tagger.encoder.config | {"num_hidden_layers": read_card(MEANINGS)["layers"]}
        self._layers, lean = Int8Layers(tensors, config, list(COLUMNS.values())), tensors["heading.weight"]
        # A heading is added to the tagger's states, so the tags of a text are the same under any heading.
        self._lean = lru_cache(1000)(lambda heading: lean.astype(np.float32) @ word_vectors.embed([heading])[0])

    def read(
        self, texts: Sequence[str], headings: Sequence[str], owners: Sequence[str] = (), with_states: bool = False
    ) -> list[WordMeanings]:
        """Read each text under its heading, a note's type or a section's name.

        With `owners`, the ids of the texts' notes, their tags are kept in the call cache. `with_states` adds each
        word's states, in the tagger's last layer and in the reader's.
        """
        tagger, passages = self._tagger, passages_to_read(texts, self._tagger.passage_chars)
        cut = tagger.cut(encoded := tagger.encode([passage.text for passage in passages]))
        asks = [(window.ids, headings[passages[window.text].unit]) for window in cut]
        distinct, tags, meant = list(dict.fromkeys(asks)), {}, {}
        width = WIDTH + 2 * tagger.encoder.config["hidden_size"] * with_states

        def run(number: int) -> None:
            ids, heading = ask = distinct[number]
            states, probabilities = tagger.encoder(np.frombuffer(ids, np.int32))
            last, scores = self._layers(states + self._lean(heading))
            tags[ids] = as_cached(probabilities)
            meant[ask] = (np.hstack([scores, states, last]) if with_states else scores)[1:-1]

        list(in_threads("Reading", len(distinct), run))
        if owners:
            tagger.fetch(cut, [owners[p.unit] for p in passages], lambda missing: [enumerate(map(tags.get, missing))])
        scores = map(meant.__getitem__, asks)
        read = [(p, text.words, tagger.by_word(text, scores, width)) for p, text in zip(passages, encoded, strict=True)]
        found = [WordMeanings([], np.zeros((0, width), np.float32))] * len(texts)
        for unit, parts in group_by(read, lambda part: part[0].unit).items():
            words = [(passage.start + start, passage.start + end) for passage, own, _ in parts for start, end in own]
            found[unit] = WordMeanings(words, np.concatenate([rows for _, _, rows in parts]))
        return found
