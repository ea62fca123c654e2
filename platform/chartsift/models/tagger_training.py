"""Trains a token classifier on labelled passages."""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from chartsift.core.example import Example, Span
from chartsift.core.progress import progress
from chartsift.models.batches import padded
from chartsift.models.hardware import dtype_name, import_transformers
from chartsift.models.tagger import Encoded, Tagger, windows
from chartsift.models.tokenizer import load_tokenizer
from chartsift.tasks.schema import Recipe

_UNLABELLED = -100
_WARM_UP = 0.08
_OUTSIDE_PRIOR = 4.0  # in log odds; a new head then starts at about the share of words that lie outside spans
TrainingWindow = tuple[list[int], list[int]]  # token ids and their tags
TrainingBatch = tuple[list[TrainingWindow], int]  # with its padded length


class TaggerTrainingSet(NamedTuple):
    """The passages and settings that decide a tagger's weights."""

    passages: Sequence[Example]
    swaps: Mapping[str, Sequence[str]]  # for each label, further phrases that may stand in for its spans
    recipe: Recipe
    seed: int
    layers: range | None = None  # the encoder's layers that learn: those below are frozen, and those above are dropped


def train_tagger(
    start: Path,
    labels: Sequence[str],
    data: TaggerTrainingSet,
    folder: Path,
    device: str,
    recall: Callable[[Tagger], float],
) -> None:
    """Train from `start` and write a Hugging Face folder. `recall` scores an epoch, for recipes that keep the best."""
    recipe, rng = data.recipe, random.Random(data.seed)
    torch.manual_seed(data.seed)
    model, tokenizer, head_is_new = _load(start, labels, data, device)
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    model.to(device)
    if device == "cpu" and recipe.dropout:
        reuse_dropout_masks(model, recipe.dropout, rng)
    tagger = Tagger(folder, device, model=model)
    steps = _epoch(data, tagger, labels, rng)
    epochs = max(recipe.epochs, min(recipe.max_epochs, math.ceil(recipe.min_steps / max(len(steps), 1))))
    optimizer = _optimizer(model, recipe.new_head_factor if head_is_new else 1)
    tag_weights = torch.tensor([recipe.outside_weight, *[1.0] * 2 * len(labels)], device=device)
    loss_of = torch.nn.CrossEntropyLoss(tag_weights, reduction="sum")
    best: tuple[float, dict[str, Any]] | None = None
    with progress("Training the tagger", epochs * 100) as advance:
        for number in range(epochs):
            model.train()
            for index, (batch, width) in enumerate(steps):
                done = (number + (index + 0.5) / len(steps)) / epochs
                for group in optimizer.param_groups:
                    group["lr"] = recipe.rate * group["factor"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                inputs = padded([ids for ids, _ in batch], width, tokenizer.pad_token_id, device)
                tags = padded([tags for _, tags in batch], width, _UNLABELLED, device)["input_ids"]
                # Hiding tokens makes the tagger read context, which is all it has for a word it never saw.
                hidden = (torch.rand(tags.shape, device=device) < recipe.word_dropout) & (tags != _UNLABELLED)
                inputs["input_ids"].masked_fill_(hidden, tokenizer.mask_token_id)
                with torch.autocast(device, torch.bfloat16, enabled=dtype_name(device) == "bfloat16"):
                    logits = model(**inputs).logits
                (loss_of(logits.float().flatten(0, 1), tags.flatten()) / recipe.batch_tokens).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
                optimizer.step()
                optimizer.zero_grad()
                advance(100 * (index + 1) // len(steps) - 100 * index // len(steps))
            if recipe.keep == "best_recall":
                model.eval()
                score = recall(tagger)
                if best is None or score >= best[0]:
                    best = score, copy.deepcopy(model.state_dict())
            steps = _epoch(data, tagger, labels, rng) if number + 1 < epochs else []
    if best:
        model.load_state_dict(best[1])
    model.half().save_pretrained(folder)


def _load(start: Path, labels: Sequence[str], data: TaggerTrainingSet, device: str) -> tuple[Any, Any, bool]:
    """Return the model, its tokenizer, and whether its head has yet to learn these labels."""
    transformers = import_transformers()
    names = ["O", *(f"{part}-{label}" for label in labels for part in "BI")]
    numbers = {name: index for index, name in enumerate(names)}
    head_is_new = transformers.AutoConfig.from_pretrained(start).id2label != dict(enumerate(names))
    config = transformers.AutoConfig.from_pretrained(start, id2label=dict(enumerate(names)), label2id=numbers)
    if data.layers:
        config.num_hidden_layers = data.layers.stop
    rates = {"attention_probs_dropout_prob": 0.0, "attention_dropout": 0.0, "hidden_dropout_prob": data.recipe.dropout}
    config.update({name: rate for name, rate in rates.items() if hasattr(config, name)})
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        start,
        config=config,
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
        attn_implementation="eager" if device == "cpu" else None,  # the CPU's fused backward is slow on short texts
    )
    # Half of a small encoder's weights; frozen, seen and unseen words stay comparable and steps are cheaper.
    model.get_input_embeddings().requires_grad_(False)
    if data.layers:  # the backward pass stops at the lowest weight that learns
        model.base_model.embeddings.requires_grad_(False)
        model.base_model.encoder.layer[: data.layers.start].requires_grad_(False)
    if head_is_new:
        model.classifier.bias.data[0] = _OUTSIDE_PRIOR
    return model, load_tokenizer(start), head_is_new


def _optimizer(model: Any, head_factor: float) -> torch.optim.Optimizer:
    """Return AdamW, with each group's multiple of the recipe's rate as its `factor`."""
    encoder = [weight for weight in model.base_model.parameters() if weight.requires_grad]
    head = [weight for name, weight in model.named_parameters() if not name.startswith(model.base_model_prefix)]
    groups = [{"params": encoder, "factor": 1}, {"params": head, "factor": head_factor}]
    return torch.optim.AdamW(groups, weight_decay=0.01, fused=True)


def reuse_dropout_masks(model: Any, rate: float, rng: random.Random) -> None:
    """Make dropout slice one long mask. On a CPU, drawing a mask costs as much as the matrix product before it."""
    masks = torch.nn.functional.dropout(torch.ones(2**23), rate)

    def drop(module: torch.nn.Module, values: torch.Tensor) -> torch.Tensor:
        if not module.training or values.numel() >= len(masks):
            return torch.nn.functional.dropout(values, rate, module.training)
        first = rng.randrange(len(masks) - values.numel())
        return values * masks[first : first + values.numel()].view(values.shape)

    for module in model.modules():
        if isinstance(module, torch.nn.Dropout) and module.p == rate:
            module.forward = partial(drop, module)  # type: ignore[method-assign]


def _swapped(data: TaggerTrainingSet, rng: random.Random) -> list[Example]:
    """Put other phrases of the same label in some spans' places, so each is seen in more contexts."""
    phrases = defaultdict(list, {label: list(extra) for label, extra in data.swaps.items()})
    for passage in data.passages:
        for span in passage.spans:
            phrases[span.label].append(passage.text[span.start : span.end])
    swapped = []
    for passage in data.passages:
        nested = any(a.end > b.start for a, b in zip(passage.spans, passage.spans[1:], strict=False))
        if nested or passage.known is not None:
            swapped.append(passage)
            continue
        text, spans, position = "", [], 0
        for start, end, label in passage.spans:
            phrase = rng.choice(phrases[label]) if rng.random() < data.recipe.swap else passage.text[start:end]
            text += passage.text[position:start]
            spans.append(Span(len(text), len(text) + len(phrase), label))
            text, position = text + phrase, end
        swapped.append(replace(passage, text=text + passage.text[position:], spans=tuple(spans)))
    return swapped


def _tagged_windows(passages: Sequence[Example], tagger: Tagger, labels: Sequence[str]) -> list[TrainingWindow]:
    rows = []
    for passage, text in zip(passages, tagger.encode([p.text for p in passages]), strict=True):
        tags = _token_tags(passage, text, labels)
        for first, last in windows(len(tags), tagger.window):
            if max(tags[first:last]) >= 0:
                rows.append((tagger.framed(text.ids[first:last]), [_UNLABELLED, *tags[first:last], _UNLABELLED]))
    return rows


def _token_tags(passage: Example, text: Encoded, labels: Sequence[str]) -> list[int]:
    """Return each token's tag, which is that of its word. Where spans overlap, the longer one wins."""
    starts, ends = np.array(text.words, int).reshape(-1, 2).T
    tags = np.full(len(starts), 0 if passage.known is None else _UNLABELLED)
    for start, end in passage.known or ():
        tags[(starts < end) & (ends > start)] = 0
    for start, end, label in sorted(passage.spans, key=lambda span: span.start - span.end):
        inside = np.flatnonzero((starts < end) & (ends > start))
        if len(inside) and tags[inside].max() <= 0:
            tags[inside] = 2 * labels.index(label) + 2
            tags[inside[0]] -= 1
    return [int(tags[word]) if word >= 0 else _UNLABELLED for word in text.word_of]


def _epoch(data: TaggerTrainingSet, tagger: Tagger, labels: Sequence[str], rng: random.Random) -> list[TrainingBatch]:
    """Draw one epoch's batches, with its own swaps and order."""
    rows, recipe = _tagged_windows(_swapped(data, rng), tagger, labels), data.recipe
    rng.shuffle(rows)
    if size := recipe.batch_texts:
        groups = [rows[first : first + size] for first in range(0, len(rows), size)]
        return [(group, max(len(ids) for ids, _ in group)) for group in groups]
    rows.sort(key=lambda row: -len(row[0]))  # so that batches are full and need next to no padding
    steps, first = [], 0
    while first < len(rows):
        width = len(rows[first][0])
        size = max(1, round(recipe.batch_tokens / width))
        steps.append((rows[first : first + size], width))
        first += size
    rng.shuffle(steps)
    return steps
