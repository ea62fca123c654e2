"""The student: the small encoder that learns from labels and from the teacher, and is what ships."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, normalizers

from chartsift.core.files import write_json
from chartsift.models.hardware import import_transformers
from chartsift.models.hub import resolve
from chartsift.models.int8 import WORD_EMBEDDINGS
from chartsift.models.shipped import MEANINGS, WORDS, pack
from chartsift.models.tagger_training import reuse_dropout_masks
from chartsift.ready.fitting import EncodedLesson, Network
from chartsift.ready.lessons import TAGS, Heads

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
PASSAGE_CHARS, WINDOW = 560, 254  # about the longest training example, and the tokens that it may have
_DROPOUT = 0.05
# The tokenizer would drop a line break, and has no token for a ticked or an empty box.
_SPELLINGS = {"\n": " ¶ ", "[☐□❑○◻]": "_", "[☒☑✓✔✅■●◉]": " x ", "’": "'"}


class Student(Network):
    """MiniLM. Its first `depth` layers give the tags; any others also take a heading, and give the other heads.

    Its word embeddings stay as they were pretrained, so all students share them.
    """

    def __init__(self, outputs: Heads, depth: int, word_dropout: float) -> None:
        super().__init__()
        folder, rates = resolve(STUDENT).folder, {"hidden_dropout_prob": _DROPOUT, "attention_probs_dropout_prob": 0.0}
        family = import_transformers().BertModel
        self.encoder = family.from_pretrained(folder, add_pooling_layer=False, attn_implementation="eager", **rates)
        self.encoder.get_input_embeddings().requires_grad_(False)
        reuse_dropout_masks(self.encoder, _DROPOUT, random.Random(0))
        self.outputs, self.depth, self.tokenizer = outputs, depth, Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        spellings = [normalizers.Replace(Regex(pattern), spelling) for pattern, spelling in _SPELLINGS.items()]
        self.tokenizer.normalizer = normalizers.Sequence([*spellings, self.tokenizer.normalizer])
        self.layers, self._word_dropout = self.encoder.config.num_hidden_layers, word_dropout
        width, tags = self.encoder.config.hidden_size, len(outputs.classes[TAGS])
        self.classifier, self.heading = torch.nn.Linear(width, tags), torch.nn.Linear(width, width, bias=False)
        self.meanings = torch.nn.Linear(width, outputs.width - tags) if outputs.width > tags else None
        torch.nn.init.zeros_(self.heading.weight)

    def forward(self, batch: Sequence[EncodedLesson]) -> torch.Tensor:
        ids, mask = self.inputs(batch)
        if self.training:  # hiding a token makes it read context, which is all it has for a word that it never saw
            hidden = torch.rand(ids.shape) < self._word_dropout
            ids = ids.masked_fill(hidden, self.tokenizer.token_to_id("[MASK]") or 0)
        states, ignored = self.encoder.embeddings(ids), -1e4 * ~mask[:, None, None]
        for layer in self.encoder.encoder.layer[: self.depth]:
            states = layer(states, ignored)
        tags = self.classifier.forward(states)
        if self.meanings is None:
            return tags
        states = states + self.heading(self._heading_vectors(batch))[:, None]
        for layer in self.encoder.encoder.layer[self.depth :]:
            states = layer(states, ignored)
        return torch.cat([tags, self.meanings(states)], -1)

    def _heading_vectors(self, batch: Sequence[EncodedLesson]) -> torch.Tensor:
        """Embed each lesson's heading as `WordVectors` does."""
        headings = self.tokenizer.encode_batch([row.lesson.heading for row in batch], add_special_tokens=False)
        table = self.encoder.get_input_embeddings().weight
        return torch.nn.functional.normalize(torch.stack([table[tokens.ids].sum(0) for tokens in headings]))

    def write(self, task: str, folder: Path) -> None:
        """Write the files that ship: the task's tagger, the layers above it, and what all students share."""
        folder.mkdir(parents=True, exist_ok=True)
        layers, tags = self.encoder.encoder.layer, self.outputs.classes[TAGS]
        tagger = _arrays(embeddings=self.encoder.embeddings, layer=layers[: self.depth], classifier=self.classifier)
        pack({WORD_EMBEDDINGS: tagger.pop(WORD_EMBEDDINGS)}, folder / f"{WORDS}.safetensors")
        pack(tagger, folder / f"{task}.safetensors")
        if self.meanings is not None:
            above = _arrays(layer=layers[self.depth :], heading=self.heading, classifier=self.meanings)
            pack(above, folder / f"{MEANINGS}.safetensors")
        self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        own = {
            "architectures": ["BertForTokenClassification"],
            "dtype": "float16",
            "num_hidden_layers": self.depth,
            "id2label": dict(enumerate(tags)),
            "label2id": {tag: number for number, tag in enumerate(tags)},
            "passage_chars": PASSAGE_CHARS,
            "window": WINDOW,
        }
        write_json(folder / f"{task}.config.json", self.encoder.config.to_diff_dict() | own)


def _arrays(**modules: torch.nn.Module) -> dict[str, np.ndarray]:
    """Return the weights of some modules, under the names that they have in a BERT model."""
    return {
        f"{'encoder.layer' if part == 'layer' else part}.{name}": weight.detach().numpy()
        for part, module in modules.items()
        for name, weight in module.named_parameters()
    }
