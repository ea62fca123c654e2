"""Keeps phrases from the training data, and measures how much a candidate resembles them."""

import random
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.core.example import Example, Span, overlap
from chartsift.core.files import read_json, replacing, write_json
from chartsift.core.hashing import unit_hash
from chartsift.models.retriever import Embedder
from chartsift.text.passages import around, one_line
from chartsift.text.words import word_extents

_CONTEXT_CHARS = 20
_MOST_SPANS, _MOST_OTHERS = 4000, 2000
_NEIGHBOURS = 3
NO_LABEL = ""  # unlabelled words are exemplars too: of what an entity is not


class MarkedWords(NamedTuple):
    """A phrase, given as a stretch of the text that it stands in."""

    text: str
    start: int
    end: int
    owner: str = ""

    @property
    def phrase(self) -> str:
        return one_line(self.text[self.start : self.end])

    def context(self, chars: int) -> str:
        return "".join(around(self.text, self.start, self.end, chars))


class Similarity(NamedTuple):
    """Mean cosine with the nearest exemplars of each label, for the phrase alone and for it in its context."""

    cosines: dict[str, tuple[float, float]]
    nearest: dict[str, list[str]]

    def features(self, label: str) -> list[float]:
        """Return the cosines with exemplars of this label, of no label, and of the closest other label."""
        others = [cosines for name, cosines in self.cosines.items() if name not in (label, NO_LABEL)]
        same, none = (self.cosines.get(name, (0.0, 0.0)) for name in (label, NO_LABEL))
        return [*same, *none, *(max((cosines[n] for cosines in others), default=0.0) for n in range(2))]


class Exemplars:
    """Labelled and unlabelled phrases from the training data, with their embeddings."""

    def __init__(self, phrases: list[str], labels: list[str], vectors: NDArray[np.float32]) -> None:
        """Take each exemplar's phrase, its label, and two vectors: of the phrase alone and in its context."""
        self.phrases, self.labels, self._vectors = phrases, labels, vectors
        members = {label: np.flatnonzero(np.array(labels) == label) for label in sorted(set(labels))}
        self._by_label = {label: (rows, vectors[rows].transpose(1, 2, 0).copy()) for label, rows in members.items()}

    @staticmethod
    def of(passages: Sequence[Example], retriever: Embedder) -> "Exemplars":
        """Draw exemplars from training passages. The draw is bounded, and changes little after a correction."""
        spans = [(MarkedWords(p.text, s.start, s.end), s.label) for p in passages for s in p.spans]
        others = [(MarkedWords(p.text, s.start, s.end), NO_LABEL) for p in passages for s in _unlabelled(p)]
        chosen = []
        for group, most in ((spans, _MOST_SPANS), (others, _MOST_OTHERS)):
            distinct = {(mention.context(_CONTEXT_CHARS), label): (mention, label) for mention, label in group}
            chosen += [distinct[key] for key in sorted(distinct, key=unit_hash)[:most]]
        mentions = [mention for mention, _ in chosen]
        return Exemplars([m.phrase for m in mentions], [label for _, label in chosen], _embed(mentions, retriever))

    @staticmethod
    def load(folder: Path) -> "Exemplars":
        phrases, labels = read_json(folder / "exemplars.json")
        return Exemplars(phrases, labels, np.load(folder / "exemplars.npy").astype(np.float32))

    def save(self, folder: Path) -> None:
        write_json(folder / "exemplars.json", [self.phrases, self.labels])
        np.save(folder / "exemplars.npy", self._vectors.astype(np.float16))

    def compare(self, mentions: Sequence[MarkedWords], retriever: Embedder, shown: int) -> list[Similarity]:
        """Measure each mention's similarity to every label, and name the `shown` nearest phrases of each."""
        found = [Similarity({}, {}) for _ in mentions]
        queries = _embed(mentions, retriever).transpose(1, 0, 2)
        for first in range(0, len(mentions), 1000):
            for label, (rows, vectors) in self._by_label.items():
                cosines = queries[:, first : first + 1000] @ vectors
                count = min(_NEIGHBOURS, len(rows))
                # Rounded, so that the last bits of a matrix product cannot make a score depend on its batch.
                means = np.partition(cosines, -count)[..., -count:].mean(-1, dtype=float).round(4).T.tolist()
                for n, (alone, in_context) in enumerate(means):
                    found[first + n].cosines[label] = alone, in_context
                    if shown:
                        ranked = (self.phrases[rows[i]] for i in np.argsort(-cosines[1, n])[: 8 * shown])
                        found[first + n].nearest[label] = list({p.lower(): p for p in ranked}.values())[:shown]
        return found


def scrub_exemplars(folder: Path, others: Sequence[Example], theirs: Sequence[Example]) -> None:
    """Delete the saved exemplar phrases that may have come from a forgotten person's notes.

    `theirs` are the forgotten examples, and `others` those that stay. A phrase is kept only if it occurs in `others`,
    and in no training text of `theirs`.
    """
    allowed = "\0".join(one_line(example.text) for example in others)
    # A phrase that both have may be embedded with the words around theirs.
    trained_on = "\0".join(one_line(example.text) for example in theirs if example.split == "train")
    for file in folder.rglob("exemplars.json"):
        columns = read_json(file)
        keep = [phrase in allowed and phrase not in trained_on for phrase in columns[0]]
        if all(keep):
            continue
        # The vectors go first. If they are fewer than the phrases, a kill came between the two writes.
        if len(vectors := np.load(file.with_suffix(".npy"))) == len(keep):
            with replacing(file.with_suffix(".npy")) as draft:
                np.save(draft, vectors[keep])
        write_json(file, [list(compress(column, keep)) for column in columns])


def _embed(mentions: Sequence[MarkedWords], retriever: Embedder) -> NDArray[np.float32]:
    if not mentions:
        return np.zeros((0, 2, 1), np.float32)
    texts = [text for mention in mentions for text in (mention.phrase, mention.context(_CONTEXT_CHARS))]
    owners = [mention.owner for mention in mentions for _ in range(2)]
    return retriever.embed(texts, owners).reshape(len(mentions), 2, -1)


def _unlabelled(passage: Example) -> list[Span]:
    """Return short runs of words that the labeller saw and left unmarked."""
    if passage.known is not None:
        stretches = [Span(start, end, NO_LABEL) for start, end in passage.known]
    else:
        words, rng = word_extents(passage.text), random.Random(passage.text)
        firsts = [n for n, (start, end) in enumerate(words) if end - start > 3]
        lasts = {n: min(n + rng.choice([0, 0, 1, 2]), len(words) - 1) for n in rng.sample(firsts, min(8, len(firsts)))}
        stretches = [Span(words[first][0], words[last][1], NO_LABEL) for first, last in lasts.items()]
    return [stretch for stretch in stretches if not any(overlap(stretch, span) for span in passage.spans)]
