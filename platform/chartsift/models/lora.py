"""Trains a LoRA adapter, on a 4-bit base for QLoRA. Imports torch, so it is loaded only to train."""

import random
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from chartsift.core.errors import UserError
from chartsift.core.hashing import digest
from chartsift.core.progress import progress
from chartsift.models.batches import TOO_LITTLE_MEMORY, batch_budget
from chartsift.models.call_cache import CallCache
from chartsift.models.hub import Weights
from chartsift.models.language import AdapterTrainingSet, ChoiceItem, GenerationItem, TrainingItem
from chartsift.models.local import LocalModel
from chartsift.models.resume import load_progress, progress_file, save_progress

_SAVE_EVERY = 20  # steps
_WARM_UP = 0.1


class AdapterTrainer(LocalModel):
    """Trains a new adapter, or goes on from the one in `start`. As a LocalModel, it reads prompts as serving does."""

    def __init__(
        self, weights: Weights, device: str, four_bit: bool, data: AdapterTrainingSet, start: Path | None
    ) -> None:
        super().__init__(weights, device, four_bit, CallCache(), start)
        self._data, self._tokens = data, batch_budget(device) // 4

    def train(self, folder: Path) -> None:
        """Write the trained adapter to `folder`. Progress is saved beside it, so a stopped run goes on where it was."""
        items, recipe, seed, rank = self._data
        torch.manual_seed(seed)  # first, since writing a prompt may already make the adapter
        steps = self._steps()
        saved = progress_file(folder.parent, digest(self._key, items, recipe.model_dump(), seed, rank))
        learned = {name: tensor for name, tensor in self._model.named_parameters() if tensor.requires_grad}
        optimizer = torch.optim.AdamW(learned.values(), weight_decay=0)
        done = load_progress(saved, learned, optimizer)
        with progress("Training the adapter", len(steps) - done) as advance:
            for step in range(done, len(steps)):
                rise, fall = (step + 1) / (_WARM_UP * len(steps)), 1 - step / len(steps)
                optimizer.param_groups[0]["lr"] = recipe.rate * min(rise, fall)
                self._step(steps[step], optimizer)
                if (step + 1) % _SAVE_EVERY == 0:
                    save_progress(saved, learned, optimizer, step + 1)
                advance(1)
        self._model.save_pretrained(folder, save_embedding_layers=False)
        saved.unlink(missing_ok=True)

    @cached_property
    def _model(self) -> Any:
        """Load the model to train, in evaluation mode: without dropout, a resumed run ends on the same weights."""
        model = self._load(trainable=True)
        if self._adapter:
            return model
        from peft import LoraConfig, get_peft_model

        rank, family = self._data.rank, "SEQ_2_SEQ_LM" if self._encoder_decoder else "CAUSAL_LM"
        # T5 casts activations to the type of its last feed-forward weight, which a wrapped layer would confuse.
        targets = ["q", "k", "v", "o"] if self._t5 else "all-linear"
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets, task_type=family)
        return get_peft_model(model, config).eval()

    def _steps(self) -> list[list[TrainingItem]]:
        items, recipe, seed, _ = self._data
        fitting = [item for item in items if self._length(item) <= self._context]
        if items and not fitting:
            raise UserError(f"Every training prompt is too long for {self._weights.name}. Use fewer rules or shots.")
        shuffler = random.Random(seed)
        epochs = [shuffler.sample(fitting, len(fitting)) for _ in range(recipe.epochs)]
        return [order[first : first + recipe.batch] for order in epochs for first in range(0, len(order), recipe.batch)]

    def _length(self, item: TrainingItem) -> int:
        if isinstance(item, GenerationItem):
            return len(self._prompt(item.prompt)) + (0 if self._encoder_decoder else len(self._reply(item.reply)))
        return max(len(self._prompt(question.prompt)) for question in item.questions)

    def _step(self, items: Sequence[TrainingItem], optimizer: torch.optim.Optimizer) -> None:
        """Take one optimizer step, in ever smaller batches while the GPU's memory runs out."""
        while self._tokens:
            with suppress(torch.OutOfMemoryError):
                optimizer.zero_grad()
                self._gradients(items)
                break
            self._tokens //= 2
            torch.cuda.empty_cache()
        else:
            raise UserError(TOO_LITTLE_MEMORY)
        torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
        optimizer.step()

    def _gradients(self, items: Sequence[TrainingItem]) -> None:
        choices = [item for item in items if isinstance(item, ChoiceItem)]
        # Gradients are summed over small batches, as training keeps far more in memory than serving.
        sizes = [self._length(choice) * len(choice.questions) for choice in choices]
        while choices:
            count = max(1, self._tokens // max(sizes))
            (self._choice_loss(choices[:count]) / len(items)).backward()
            choices = choices[count:]
        for item in items:
            if isinstance(item, GenerationItem):
                (self._generation_loss(item) / len(items)).backward()

    def _choice_loss(self, choices: Sequence[ChoiceItem]) -> Any:
        rows = [self._prompt(question.prompt) for choice in choices for question in choice.questions]
        logits = iter(self._next_logits(rows, max(map(len, rows))))
        losses = []
        for choice in choices:
            odds = torch.stack([self._option_logits(next(logits), question.options) for question in choice.questions])
            losses.append(-(odds + odds.new_tensor(choice.priors)).log_softmax(1)[:, choice.answer].max())
        return torch.stack(losses).sum()

    def _generation_loss(self, item: GenerationItem) -> Any:
        prompt, reply = self._prompt(item.prompt), self._reply(item.reply)
        given, wanted = (prompt, reply) if self._encoder_decoder else (prompt + reply, [-100] * len(prompt) + reply)
        labels = torch.tensor([wanted], device=self._device)
        return self._model(**self._padded([given], len(given)), labels=labels, use_cache=False).loss

    def _prompt(self, prompt: str) -> list[int]:
        return self._ids(self._readable(prompt))

    def _reply(self, reply: str) -> list[int]:
        return [*self._tokenizer.encode(reply, add_special_tokens=False), self._tokenizer.eos_token_id]
