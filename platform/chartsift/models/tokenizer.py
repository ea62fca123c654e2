"""Loads a pretrained model's tokenizer so that it splits text as it did when the model was trained."""

from pathlib import Path
from typing import Any

from chartsift.core.files import read_json
from chartsift.models.hardware import import_transformers

_MISTRALS = ("mistral", "mistral3", "ministral")
_TEKKEN_VOCABULARY = 100_000  # Mistral's older tokenizers are smaller, and their files are right


def tokenizer_fixes(folder: Path) -> dict[str, bool]:
    """Return the options that mend what a model's files leave out or get wrong. Most models need none."""
    config = read_json(folder / "config.json", {})
    if config.get("model_type") in _MISTRALS and config.get("vocab_size", 0) > _TEKKEN_VOCABULARY:
        return {"fix_mistral_regex": True}
    # BERT's tokenizer lowers the case unless its files say not to. Bio_ClinicalBERT's and BioBERT's do not say.
    if "do_lower_case" not in read_json(folder / "tokenizer_config.json", {}) and _is_cased(folder / "vocab.txt"):
        return {"do_lower_case": False}
    return {}


def load_tokenizer(folder: Path) -> Any:
    """Load a tokenizer with its fixes. Its warnings are shown, since a wrong tokenizer raises no error."""
    transformers = import_transformers()
    transformers.logging.set_verbosity_warning()
    try:
        return transformers.AutoTokenizer.from_pretrained(folder, **tokenizer_fixes(folder))
    finally:
        transformers.logging.set_verbosity_error()


def _is_cased(vocabulary: Path) -> bool:
    """Tell whether a vocabulary has capitalized words. Special tokens such as `[CLS]` do not count."""
    words = vocabulary.read_text(encoding="utf-8", errors="replace").split() if vocabulary.exists() else []
    return any(word.isascii() and word.isalpha() and word.istitle() for word in words)
