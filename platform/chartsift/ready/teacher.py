"""The teacher: a large encoder that learns the labelled examples, and then labels much more text for a student."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chartsift.core.progress import progress
from chartsift.models.hardware import dtype_name, import_transformers
from chartsift.models.hub import resolve
from chartsift.ready.fitting import EncodedLesson, Network, in_batches
from chartsift.ready.lessons import Heads, Lesson, blank_lesson

TEACHER = "answerdotai/ModernBERT-base"
_FROZEN_LAYERS = 8  # of 22; this saves a quarter of the time


class Teacher(Network):
    """ModernBERT with one linear layer that holds all the heads. It reads a heading as the first words of the text."""

    def __init__(self, outputs: Heads) -> None:
        super().__init__()
        folder = resolve(TEACHER).folder
        encoder = import_transformers().AutoModel.from_pretrained(folder, dtype="float32", attn_implementation="eager")
        encoder.embeddings.requires_grad_(False)
        encoder.layers[:_FROZEN_LAYERS].requires_grad_(False)
        self.encoder, self.outputs = encoder, outputs
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.heads = torch.nn.Linear(encoder.config.hidden_size, outputs.width)
        torch.nn.init.zeros_(self.heads.weight)

    def encode(self, lessons: Sequence[Lesson]) -> list[EncodedLesson]:
        return super().encode([self._as_read(lesson) for lesson in lessons])

    def forward(self, batch: Sequence[EncodedLesson]) -> torch.Tensor:
        ids, mask = self.inputs(batch)
        return self.heads.forward(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state)

    def probabilities(self, lessons: Sequence[Lesson]) -> list[NDArray[np.float16]]:
        """Return, for each lesson, what the trained teacher says of every word."""
        self.to(getattr(torch, dtype_name("cpu")))
        rows, said = self.encode(lessons), {}
        with progress("The teacher labels", len(rows), quiet_below=500) as advance, torch.inference_mode():
            for batch in in_batches(rows, 1024, random.Random(0)) if rows else []:
                logits = self(batch).float()
                heads = [logits[..., columns].softmax(-1) for columns in self.outputs.columns.values()]
                for row, tokens in zip(batch, torch.cat(heads, -1).half().numpy(), strict=True):
                    # A word has the scores of its first token. One token may hold several marks, as in `).`
                    reached = np.maximum.accumulate(row.word_of)
                    said[id(row)] = tokens[
                        np.searchsorted(reached, range(len(row.lesson.words))).clip(max=len(reached) - 1)
                    ]
                advance(len(batch))
        return [said[id(row)][-len(lesson.words) :] for row, lesson in zip(rows, lessons, strict=True)]

    def _as_read(self, lesson: Lesson) -> Lesson:
        """Put the heading first. Text in capitals is lowered, as the tokenizer would cut it into single letters."""
        if sum(map(str.isupper, lesson.words)) > len(lesson.words) / 2:
            lesson = lesson._replace(words=[word.lower() for word in lesson.words])
        return lesson.spliced(0, 0, blank_lesson(f"<{lesson.heading}> " if lesson.heading else "", self.outputs))
