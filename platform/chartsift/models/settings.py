"""The `[models]` table of chartsift.toml: which model plays each role."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from chartsift.core.settings import Name, Settings
from chartsift.models.server_settings import PREFIX, Server, forbidden_host, is_served

AUTO = "auto"
_ROLES = ("tagger", "language", "writer", "reviser", "teacher", "adjudicator", "skeptic", "judge", "retriever")
_RETRIEVER = "sentence-transformers/all-MiniLM-L6-v2"
PROFILES: dict[str, dict[str, Any]] = {
    "cpu": {
        "tagger": AUTO,
        "language": "google/flan-t5-base",
        "writer": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "retriever": _RETRIEVER,
        "device": "cpu",
        "four_bit": False,
        "long_prompts": False,
    },
    "gpu": {
        "tagger": AUTO,
        "language": "Qwen/Qwen2.5-14B-Instruct",
        "writer": "Qwen/Qwen2.5-14B-Instruct",
        "retriever": _RETRIEVER,
        "device": "cuda",
        "four_bit": True,
        "long_prompts": True,
    },
}


class ModelSettings(Settings):
    """The model for each role: a hub name, a local folder or, for a language model, `server:NAME`."""

    tagger: str  # `auto` is a task's ready-made model, or else an encoder that suits the device
    language: str  # answers `choose` questions
    writer: str  # writes JSON; fetched only when a task asks for that
    reviser: str | tuple[str, ...] = ()  # of several, each label gets its best; `language` or `writer` unless set
    teacher: str | None = None  # makes silver labels and doubts gold ones; `language` unless set
    adjudicator: str | None = None  # this and the next two are `teacher` unless set
    skeptic: str | None = None
    judge: str | None = None  # says whether two phrases mean the same
    retriever: str
    device: Literal["cpu", "cuda"]
    four_bit: bool
    long_prompts: bool  # whether questions about a span carry its context and exemplars, which hurt small models
    servers: dict[Name, Server] = Field(default_factory=dict)
    allowed_hosts: tuple[str, ...] = ()  # besides this machine

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @model_validator(mode="after")
    def _check_servers(self) -> Self:
        for role, names in self.by_role.items():
            for name in names:
                if "://" in name:
                    raise ValueError(f'`{role}` is a URL. Put it under [models.servers.NAME], and write "{PREFIX}NAME"')
                if is_served(name) and role in ("tagger", "retriever"):
                    raise ValueError(f"the {role} cannot be on a server. Give a hub name or a folder")
                if is_served(name) and name.removeprefix(PREFIX) not in self.servers:
                    raise ValueError(f"`{role}` is {name}. Add [models.servers.{name.removeprefix(PREFIX)}]")
        for name, server in self.servers.items():
            if host := forbidden_host(server.destinations, self.allowed_hosts):
                raise ValueError(
                    f"the server `{name}` would send patients' text to {host}. Use 127.0.0.1 for this machine; "
                    f'if that host may read the text, add allowed_hosts = ["{host}"] under [models]'
                )
        return self

    @property
    def by_role(self) -> dict[str, tuple[str, ...]]:
        """Return the names of the models for each role that is set."""
        given = {role: getattr(self, role) for role in _ROLES}
        return {role: (names,) if isinstance(names, str) else tuple(names) for role, names in given.items() if names}

    @property
    def names(self) -> list[str]:
        """Return the name of every model that has a role."""
        return sorted({name for names in self.by_role.values() for name in names})

    def reviser_names(self, default: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.by_role.get("reviser", (default,))))

    @property
    def teacher_name(self) -> str:
        return self.teacher or self.language

    @property
    def adjudicator_name(self) -> str:
        return self.adjudicator or self.teacher_name

    @property
    def skeptic_name(self) -> str:
        return self.skeptic or self.teacher_name

    @property
    def judge_name(self) -> str:
        return self.judge or self.teacher_name

    def under(self, root: Path) -> Self:
        """Return these settings with each model folder made absolute, starting from `root`."""

        def located(name: str) -> str:
            folder = root / Path(name).expanduser()
            return str(folder) if not is_served(name) and folder.is_dir() else name

        found = {role: tuple(map(located, names)) for role, names in self.by_role.items()}
        return self.model_copy(update={role: names if len(names) > 1 else names[0] for role, names in found.items()})
