"""Batches and pads rows of tokens, in such a way that a result never depends on its batch mates."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from chartsift.core.errors import UserError
from chartsift.core.grouping import group_by
from chartsift.core.progress import progress
from chartsift.models.call_cache import Batches, Output

TOO_LITTLE_MEMORY = "The GPU has too little memory for this model. Set `four_bit`, or name a smaller model."
_LENGTH_STEP = 8
Prefix = tuple[int, ...]  # the tokens that open a row, and that are read once for all the rows that have them


def batch_budget(device: str) -> int:
    """Return the tokens in a batch: what fits a CPU's cache, or fills a GPU."""
    return 8192 if device == "cuda" else 2048


def batches(lengths: Mapping[int, int], tokens: int, prefixes: Mapping[int, Prefix]) -> Iterator[tuple[list[int], int]]:
    """Yield each batch's indices and its padded length. A row's own length sets its padding.

    The rows of a batch have the same prefix, or none, and batches with the same prefix come together.
    """
    groups = group_by(lengths, lambda n: (prefixes.get(n, ()), math.ceil(lengths[n] / _LENGTH_STEP) * _LENGTH_STEP))
    for (_, width), members in sorted(groups.items()):
        size = max(1, tokens // width)
        for first in range(0, len(members), size):
            yield members[first : first + size], width


def run_batches(
    what: str,
    lengths: Mapping[int, int],
    device: str,
    run: Callable[[list[int], int], list[Output]],
    quiet_below: int,
    fill: bool = False,
    prefixes: Mapping[int, Prefix] | None = None,
) -> Batches:
    """Have `run` turn each batch's indices and padded length into outputs, in halves if the GPU's memory runs out.

    A GPU picks its kernels by the batch's shape, so with `fill` every batch of a length has the same number of rows.
    """
    import torch

    def attempt(members: list[int], width: int) -> list[Output]:
        with suppress(torch.OutOfMemoryError), torch.inference_mode():  # leaving the block frees the failed tensors
            return run(members, width)
        if not (half := len(members) // 2):
            raise UserError(TOO_LITTLE_MEMORY)
        torch.cuda.empty_cache()
        return attempt(members[:half], width) + attempt(members[half:], width)

    with progress(what, len(lengths), quiet_below=quiet_below) as advance:
        for members, width in batches(lengths, budget := batch_budget(device), prefixes or {}):
            filler = members[:1] * (budget // width - len(members)) if fill and device == "cuda" else []
            yield zip(members, attempt(members + filler, width), strict=False)
            advance(len(members))


def padded(rows: Sequence[Sequence[int]], width: int, fill: int, device: str, left: bool = False) -> dict[str, Any]:
    """Return the `input_ids` and `attention_mask` of rows padded to `width`."""
    import torch

    ids, mask = np.full((len(rows), width), fill, np.int64), np.zeros((len(rows), width), np.int64)
    for number, row in enumerate(rows):
        place = number, slice(width - len(row), None) if left else slice(len(row))
        ids[place], mask[place] = row, 1
    return {"input_ids": torch.from_numpy(ids).to(device), "attention_mask": torch.from_numpy(mask).to(device)}
