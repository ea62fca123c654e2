"""Constrained decoding: only tokens that keep a reply inside a JSON schema."""

from functools import lru_cache
from typing import Any

import llguidance.hf
import llguidance.numpy
import torch
from llguidance import LLMatcher, LLTokenizer


@lru_cache(maxsize=4)
def _vocabulary(tokenizer: Any) -> LLTokenizer:
    return llguidance.hf.from_tokenizer(tokenizer)


class JsonConstraint:
    """A logits processor for one reply."""

    def __init__(self, tokenizer: Any, schema: dict[str, Any]) -> None:
        self._vocabulary = _vocabulary(tokenizer)
        # Free white space lets a small model write line breaks until its limit.
        layout: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        self._matcher = LLMatcher(self._vocabulary, LLMatcher.grammar_from_json_schema(schema, layout), log_level=0)
        self._mask = llguidance.numpy.allocate_token_bitmask(1, self._vocabulary.vocab_size)
        self._started = False

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if self._started:
            self._matcher.consume_token(int(tokens[0, -1]))
        self._started = True
        llguidance.numpy.fill_next_token_bitmask(self._matcher, self._mask)
        allowed = scores.float().cpu().numpy()
        llguidance.numpy.apply_token_bitmask_inplace(allowed, self._mask)
        return torch.from_numpy(allowed).to(scores.device)
