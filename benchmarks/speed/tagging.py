"""4M extraction beside `transformers.pipeline`, and training beside the paper's recipe."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from measure import FOUR_MS, messages, read_lines, row, short_texts, span_f1, timed
from transformers import pipeline

import chartsift
from chartsift.core.example import Example, Span, in_split
from chartsift.core.findings import Candidate, Unit
from chartsift.kinds.candidates import tag
from chartsift.kinds.entity_kind import QUICK_ENCODER
from chartsift.models.hardware import dtype_name
from chartsift.models.hub import resolve
from chartsift.models.tagger import Tagger
from chartsift.models.tagger_training import TaggerTrainingSet, train_tagger
from chartsift.tasks.load import starter_examples
from chartsift.tasks.schema import Recipe

PAPER = Recipe(
    rate=1e-5, epochs=20, min_steps=0, batch_texts=2, keep="best_recall", swap=0, word_dropout=0, new_head_factor=1
)
_BATCH_SIZES = (1, 4, 16, 64)


def tagged(tagger: Tagger, texts: Sequence[str]) -> list[list[Candidate]]:
    return [[c for c in own if c.tagged] for own in tag(tagger, [Unit(text) for text in texts])]


def piped(peer: Any, texts: Sequence[str], size: int) -> list[list[Span]]:
    return [[Span(e["start"], e["end"], e["entity_group"]) for e in own] for own in peer(list(texts), batch_size=size)]


def peer_for(weights: Path, dtype: torch.dtype = torch.float32, device: str = "cpu") -> Any:
    return pipeline(
        "token-classification", str(weights), aggregation_strategy="first", stride=32, dtype=dtype, device=device
    )


def _train(base: str, recipe: Recipe, count: int, folder: Path) -> Path:
    starter = [example for example in starter_examples("four_ms") if example.note_id.startswith("messages")]
    validation = in_split(starter, "validation")[: count // 6]

    def recall(tagger: Tagger) -> float:
        found = tagged(tagger, [example.text for example in validation])
        return sum(
            any(c[2] == s[2] and c[0] < s[1] and s[0] < c[1] for c in own)
            for e, own in zip(validation, found, strict=True)
            for s in e.spans
        )

    folder.mkdir(exist_ok=True)
    lesson = TaggerTrainingSet(in_split(starter, "train")[:count], {}, recipe, 0)
    train_tagger(resolve(base).folder, sorted(FOUR_MS.labels), lesson, folder, "cpu", recall)
    return folder


def _compare(what: str, peer: Any, examples: Sequence[Example], trial: int) -> None:
    """`trial` texts find the peer's best batch size."""
    texts, extractor = [example.text for example in examples], chartsift.load("four_ms")
    extractor.extract(texts[:trial])
    ours, _ = timed(partial(extractor.extract, texts))
    sizes = [size for size in _BATCH_SIZES if size <= trial]
    size = min(sizes, key=lambda size: timed(partial(piped, peer, texts[:trial], size))[0])
    theirs, _ = timed(partial(piped, peer, texts, size))
    row(what, ours, theirs, f"the peer in {dtype_name('cpu')}, in batches of {size}")


def tagging(data: Path, work: Path) -> None:
    """Time all of 4M extraction beside a peer that only tags, with a MiniLM-L6 that has learned a few messages."""
    weights = _train(QUICK_ENCODER, Recipe(rate=5e-4, epochs=2, min_steps=0, dropout=0), 600, work / "minilm")
    peer = peer_for(weights, getattr(torch, dtype_name("cpu")))
    _compare("4M extraction, 300 messages", peer, messages(), 64)
    _compare("4M extraction, 2,000 sentences", peer, [Example("", text) for text in short_texts(data, 2000)], 64)
    _compare("4M extraction, 30 long notes", peer, read_lines(data / "notes" / "mtsamples.jsonl")[::70], 4)


def training(data: Path, work: Path) -> None:
    base, test = "intfloat/e5-small-v2", messages()

    def trained(recipe: Recipe) -> tuple[float, float]:
        seconds, folder = timed(partial(_train, base, recipe, 100, work / "trained"))
        return seconds, span_f1(test, tagged(Tagger(folder, "cpu"), [example.text for example in test]))

    theirs, goal = trained(PAPER)
    ours, score = trained(FOUR_MS.training.first)
    row("Training on 100 messages", ours, theirs, f"F1 {score:.3f} and {goal:.3f}")
