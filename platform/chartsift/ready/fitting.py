"""The training loop that teachers and students share."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from chartsift.core.progress import progress
from chartsift.models.hardware import dtype_name
from chartsift.models.resume import load_progress, save_progress
from chartsift.models.tagger import words_of_tokens
from chartsift.ready.lessons import Heads, Lesson

log = logging.getLogger(__name__)
_HEAD_RATE, _WARM_UP = 2e-3, 0.04


class EncodedLesson(NamedTuple):
    """A lesson's tokens, and the word that each belongs to. Special tokens and line breaks have -1."""

    lesson: Lesson
    ids: torch.Tensor
    word_of: NDArray[np.intp]


class Schedule(NamedTuple):
    """How long and how fast a network learns."""

    epochs: int
    rate: float
    batch_tokens: int


class Network(torch.nn.Module):
    """An encoder with heads. Calling it on a batch gives each token's logits; its `encoder` learns more slowly."""

    encoder: Any  # a transformers model
    tokenizer: Tokenizer
    outputs: Heads

    def encode(self, lessons: Sequence[Lesson]) -> list[EncodedLesson]:
        encoded = zip(lessons, self.tokenizer.encode_batch([lesson.text for lesson in lessons]), strict=True)
        return [EncodedLesson(own, torch.tensor(t.ids), words_of_tokens(own.extents, t.offsets)) for own, t in encoded]

    def inputs(self, batch: Sequence[EncodedLesson]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return a batch's padded ids, and which of them are no padding."""
        ids = pad_sequence([row.ids for row in batch], True, -1)
        return ids.clamp(min=0), ids >= 0


def in_batches(rows: Sequence[EncodedLesson], tokens: int, draw: random.Random) -> list[list[EncodedLesson]]:
    """Group rows of about one length, so that little is padding, and shuffle the groups."""
    groups: list[list[EncodedLesson]] = [[]]
    for row in sorted(rows, key=lambda row: len(row.ids) + 3 * draw.random()):
        if groups[-1] and len(row.ids) * (len(groups[-1]) + 1) > tokens:
            groups.append([])
        groups[-1].append(row)
    return draw.sample(groups, len(groups))


def quick_numbers() -> torch.autocast:
    return torch.autocast("cpu", enabled=dtype_name("cpu") == "bfloat16")


def fit(network: Network, lessons: Callable[[random.Random], list[Lesson]], schedule: Schedule, saved: Path) -> None:
    """Train on what `lessons` draws for each epoch. Each epoch is saved, so a second call goes on where this stops."""
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    slow, fast = ([w for name, w in weights.items() if name.startswith("encoder.") == own] for own in (True, False))
    optimizer = torch.optim.AdamW([{"params": slow}, {"params": fast}], betas=(0.9, 0.98), fused=True)
    network.train()
    for epoch in range(load_progress(saved, weights, optimizer), schedule.epochs):
        draw, total = random.Random(epoch), 0.0
        torch.manual_seed(epoch)
        batches = in_batches(network.encode(lessons(draw)), schedule.batch_tokens, draw)
        with progress(f"{saved.stem}, epoch {epoch + 1} of {schedule.epochs}", len(batches)) as advance:
            for number, batch in enumerate(batches):
                done = (epoch + (number + 0.5) / len(batches)) / schedule.epochs
                for group, rate in zip(optimizer.param_groups, (schedule.rate, _HEAD_RATE), strict=True):
                    group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                (loss := sum(_losses(network, batch), torch.zeros(())) / schedule.batch_tokens).backward()
                torch.nn.utils.clip_grad_norm_(weights.values(), 1, foreach=True)
                optimizer.step()
                optimizer.zero_grad()
                total += loss.item()
                advance(1)
        log.info("%s, epoch %d: loss %.4f over %d steps", saved.stem, epoch + 1, total / len(batches), len(batches))
        save_progress(saved, weights, optimizer, epoch + 1)
    network.eval()


def _losses(network: Network, batch: Sequence[EncodedLesson]) -> Iterator[torch.Tensor]:
    """Yield each head's cross-entropy. Every token of a word learns the word's targets."""
    targets = pad_sequence([torch.from_numpy(row.lesson.targets[row.word_of]) for row in batch], True).float()
    known = [torch.from_numpy(row.lesson.weights[row.word_of] * (row.word_of >= 0)[:, None]) for row in batch]
    weights = pad_sequence(known, True).float()
    with quick_numbers():
        logits = network(batch).float()
    for head, columns in enumerate(network.outputs.columns.values()):
        yield -((targets[..., columns] * logits[..., columns].log_softmax(-1)).sum(-1) * weights[..., head]).sum()
