"""Reads a project's settings from chartsift.toml."""

import tomllib
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, IPvAnyAddress, model_validator

from chartsift.core.errors import UserError
from chartsift.core.settings import Name, Settings, read_settings_text, validate
from chartsift.ingest.report_layout import with_layouts_read
from chartsift.ingest.settings import NoteSettings
from chartsift.learn.settings import Learning
from chartsift.models.settings import PROFILES, ModelSettings
from chartsift.surveillance.settings import Surveillance


class Automation(Settings):
    """Says when the sensors act, and how often they try."""

    settle_seconds: float = Field(default=10, ge=0)  # how long files must stay unchanged before a rebuild
    quiet_minutes: float = Field(default=30, ge=0)  # how long after the last correction silver labels follow
    attempts: int = Field(default=3, ge=1)


class Ui(Settings):
    """Says where `chartsift ui` listens, at which address people open it, and when it signs them out."""

    host: IPvAnyAddress = ip_address("127.0.0.1")
    port: int = Field(default=3000, ge=1, le=65535)
    url: str | None = Field(default=None, pattern=r"^https://[A-Za-z0-9.-]+(:[0-9]{1,5})?/?$")
    certificate: str | None = None  # PEM files, by their paths from the project's folder
    key: str | None = None
    idle_minutes: float = Field(default=30, gt=0)

    @model_validator(mode="after")
    def _keep_plain_http_on_loopback(self) -> Self:
        if bool(self.certificate) != bool(self.key):
            raise ValueError("give both `certificate` and `key`, or neither")
        if not self.host.is_loopback and not (self.certificate and self.url):
            raise ValueError("a `host` that other machines can reach needs a `certificate`, its `key` and a `url`")
        return self

    @property
    def origin(self) -> str | None:
        """Return `url` as a browser names it."""
        return self.url and self.url.lower().removesuffix("/").removesuffix(":443")

    def link(self, token: str, port: int | None = None) -> str:
        """Return the link that signs in with a token."""
        host = f"[{self.host}]" if self.host.version == 6 else self.host
        own = f"http{'s' * bool(self.certificate)}://{host}:{port or self.port}"
        return f"{self.origin or own}/?token={token}"


class Config(Settings):
    """Holds everything in chartsift.toml, with defaults for what it leaves out."""

    profile: Literal["cpu", "gpu"] = "cpu"
    tasks: tuple[Name, ...] = ()
    models: ModelSettings
    notes: NoteSettings = NoteSettings()
    surveillance: Surveillance = Surveillance()
    learning: Learning = Learning()
    automation: Automation = Automation()
    ui: Ui = Ui()
    pins: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _fill_from_profile(cls, given: dict[str, Any]) -> dict[str, Any]:
        models = given.get("models", {})
        profile = PROFILES.get(str(given.get("profile")), PROFILES["cpu"])
        return given | {"models": profile | models if isinstance(models, dict) else models}


def default_config() -> Config:
    return Config.model_validate({})


def read_config(path: Path) -> Config:
    try:
        given = tomllib.loads(read_settings_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path.name}: {error}. Mend the TOML there; text values need quotes.") from None
    config = validate(Config, with_layouts_read(given, path), path.name)
    return config.model_copy(update={"models": config.models.under(path.parent)})
