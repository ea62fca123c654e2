"""The models that one process uses, each loaded when first needed and then kept."""

import logging
from collections.abc import Sized
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from chartsift.core.errors import UserError
from chartsift.models.call_cache import CallCache
from chartsift.models.hub import Weights, hub_commit, resolve
from chartsift.models.language import OUTDATED, LanguageModel
from chartsift.models.local import LocalModel
from chartsift.models.reader import Reader
from chartsift.models.retriever import Retriever
from chartsift.models.server import ServerModel
from chartsift.models.server_settings import PREFIX, is_served
from chartsift.models.settings import ModelSettings
from chartsift.models.tagger import Tagger
from chartsift.models.word_vectors import WordVectors

log = logging.getLogger(__name__)


class MissingModelError(UserError):
    """The revision that a checkpoint's card names is not on this machine and cannot be fetched."""


class MissingModel:
    """A language model whose every call fails. It raises nothing, so an old version cannot hold up its successor."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _fail(self, calls: Sized, /) -> list[Any]:
        if len(calls):
            log.warning(OUTDATED, self._name)
        return [None] * len(calls)

    choose = generate = _fail


class Runtime:
    """Hands out models by name. Given the `revision` on a checkpoint's card, it uses those weights and no others."""

    def __init__(self, settings: ModelSettings, calls: CallCache | None = None) -> None:
        self.settings, self.calls = settings, calls or CallCache()
        self.tagger = lru_cache(maxsize=3)(lambda folder: Tagger(folder, settings.device, self.calls))
        self.word_vectors = cache(WordVectors)
        self.reader = cache(lambda: Reader(self.calls, self.word_vectors()))
        self._languages = lru_cache(maxsize=2 + len(settings.reviser_names("")))(LocalModel)
        self._retrievers = lru_cache(maxsize=2)(Retriever)

    def language(self, name: str, adapter: Path | None = None, revision: str | None = None) -> LanguageModel:
        """Return a language model, with the LoRA weights in `adapter`. If the revision is gone, its calls fail."""
        with suppress(MissingModelError):
            if is_served(name):
                return self._served(name, revision)
            weights = self._weights(name, revision)
            return self._languages(weights, self.settings.device, self.settings.four_bit, self.calls, adapter)
        return MissingModel(name)

    def retriever(self, name: str, revision: str | None = None) -> Retriever:
        """Return a sentence encoder. If the revision is gone, raise MissingModelError."""
        return self._retrievers(self._weights(name, revision), self.settings.device, self.calls)

    def revision(self, name: str) -> str:
        """Return the revision that a model's name stands for now, here or on a server."""
        return self._served(name).revision() if is_served(name) else self._weights(name).revision

    def _weights(self, name: str, revision: str | None = None) -> Weights:
        if not revision:
            weights = resolve(name)
            self.calls.record_name(name, weights.revision)
            return weights
        # A project that was moved or copied has its model folders under new names.
        folders = [other for other in (name, *self.settings.names) if Path(other).is_dir()]
        for place in [name] if hub_commit(revision) else folders:
            with suppress(UserError):
                if (weights := resolve(place, hub_commit(revision))).revision == revision:
                    return weights
        raise MissingModelError(OUTDATED % name)

    def _served(self, name: str, revision: str | None = None) -> ServerModel:
        if not (server := self.settings.servers.get(key := name.removeprefix(PREFIX))):
            error = MissingModelError if revision else UserError
            raise error(f"No server is named `{key}`. Add [models.servers.{key}] to chartsift.toml.")
        return ServerModel(name, server, self.settings.allowed_hosts, self.calls, revision)
