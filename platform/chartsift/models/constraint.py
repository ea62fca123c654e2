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
    """A logits processor for one batch of replies. A row with no schema is free."""

    def __init__(self, tokenizer: Any, schemas: list[dict[str, Any] | None]) -> None:
        vocabulary = _vocabulary(tokenizer)
        # Free white space lets a small model write line breaks until its limit.
        layout: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        self._matchers = {
            row: LLMatcher(vocabulary, LLMatcher.grammar_from_json_schema(schema, layout), log_level=0)
            for row, schema in enumerate(schemas)
            if schema
        }
        self._mask = llguidance.numpy.allocate_token_bitmask(len(schemas), vocabulary.vocab_size)
        self._started = False

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for row, matcher in self._matchers.items():
            if self._started and not matcher.is_stopped():
                matcher.consume_token(int(tokens[row, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, self._mask, row)
        self._started = True
        allowed = scores.float().cpu().numpy()
        llguidance.numpy.apply_token_bitmask_inplace(allowed, self._mask)
        return torch.from_numpy(allowed).to(scores.device)
