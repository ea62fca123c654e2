"""The models that one process uses, each loaded when first needed and then kept."""

from functools import lru_cache
from pathlib import Path

from chartsift.config import ModelSettings
from chartsift.models.calls import Calls
from chartsift.models.hub import resolve
from chartsift.models.language import LanguageModel
from chartsift.models.local import LocalModel
from chartsift.models.retriever import Retriever
from chartsift.models.tagger import Tagger


class Runtime:
    def __init__(self, settings: ModelSettings, calls: Calls | None = None) -> None:
        self.settings = settings
        self.calls = calls or Calls()
        self.tagger = lru_cache(maxsize=3)(self._tagger)
        self._languages = lru_cache(maxsize=3)(self._language)
        self.retriever = lru_cache(maxsize=1)(self._retriever)

    def language(self, name: str, adapter: Path | None = None) -> LanguageModel:
        """`adapter` is a folder of LoRA weights for that model."""
        return self._languages(name, adapter)

    def _tagger(self, folder: Path) -> Tagger:
        return Tagger(folder, self.settings.device, self.calls)

    def _language(self, name: str, adapter: Path | None) -> LanguageModel:
        return LocalModel(resolve(name), self.settings.device, self.settings.four_bit, self.calls, adapter)

    def _retriever(self, name: str) -> Retriever:
        return Retriever(resolve(name), self.settings.device, self.calls)
