"""Reads the opening that many prompts share only once, for a causal model in this process.

Where a prompt is split depends on that prompt alone, and its prefix is read alone. So a result is the same whatever
its batch mates are.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from chartsift.models.batches import Prefix

_FEWEST_TOKENS = 48  # a shorter prefix does not pay for the smaller batches
_ROPE_BY_LENGTH = ("dynamic", "longrope")  # these encode a position differently in a longer text


def shared_tokens(row: Sequence[int], opening: Sequence[int]) -> Prefix:
    """Return the tokens that a prompt has in common with its opening, which may end in the middle of a token."""
    pairs = enumerate(zip(row[:-1], opening, strict=False))
    count = next((n for n, (ours, theirs) in pairs if ours != theirs), min(len(row) - 1, len(opening)))
    return tuple(row[:count]) if count >= _FEWEST_TOKENS else ()


def can_share(model: Any) -> bool:
    """Tell whether all that a model keeps of a prefix is each token's keys and values, which a recurrent one is not."""
    layers = DynamicCache(config=model.config).layers
    rope = getattr(model.config, "rope_parameters", None) or {}
    plain = all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)
    return plain and not getattr(model, "_is_stateful", False) and rope.get("rope_type") not in _ROPE_BY_LENGTH


class PrefixCache:
    """Holds the keys and values of the latest prefix. Batches come in the order of their prefixes, so one is enough."""

    def __init__(self, model: Any) -> None:
        self._model = model
        forward = (model.get_base_model() if hasattr(model, "peft_config") else model).forward
        # transformers renamed this argument within the versions that we support.
        self._argument = "cache" if "cache" in inspect.signature(forward).parameters else "past_key_values"
        self._prefix: Prefix = ()
        self._layers: list[Any] = []

    def for_batch(self, prefix: Prefix, paddings: Sequence[int]) -> dict[str, Any]:
        """Return the model's argument that holds a batch's first `len(prefix)` columns, left padding included."""
        if prefix != self._prefix:
            read, ids = DynamicCache(), torch.tensor([prefix], device=self._model.device)
            self._model(input_ids=ids, use_cache=True, logits_to_keep=1, **{self._argument: read})
            self._prefix, self._layers = prefix, list(read.layers)

        def shifted(states: torch.Tensor) -> torch.Tensor:
            # The tokens that roll round to the front stand where the padding is, so they are masked and read again.
            return torch.cat([states.roll(padding, dims=2) for padding in paddings])

        cache = DynamicCache()
        for number, layer in enumerate(self._layers):
            cache.update(shifted(layer.keys), shifted(layer.values), number)
        return {self._argument: cache}
