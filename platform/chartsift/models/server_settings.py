"""A model server's settings, and the rule on which hosts may be sent text."""

import re
from collections.abc import Collection, Iterable
from ipaddress import ip_address

from pydantic import Field, JsonValue, field_validator

from chartsift.core.settings import Settings, Words

PREFIX = "server:"
# Narrow on purpose: with no user, query or escape in it, every parser reads the same host.
_URL = re.compile(
    r"https?://(?:(?P<name>[\w.-]+)|\[(?P<v6>[0-9a-f:.]+)\])(?::\d{1,5})?(?P<path>/[\w./~-]*)?", re.A | re.I
)
OLLAMA_CLOUD = "https://ollama.com"


class Server(Settings):
    """One model on an OpenAI-style server."""

    url: str
    model: Words
    key_env: Words | None = None  # the environment variable that holds the key
    revision: str = ""  # tells apart weights that a server lists alike
    concurrency: int = Field(default=4, ge=1, le=256)
    timeout: float = Field(default=120, gt=0)  # seconds
    retries: int = Field(default=3, ge=0)
    top_logprobs: int = Field(default=20, ge=2)  # the most that Ollama gives, and vLLM unless told otherwise
    context: int = Field(default=2048, ge=1)  # tokens; used only where the server does not count them
    extra: dict[str, JsonValue] = Field(default_factory=dict)  # more fields for every request

    @field_validator("url")
    @classmethod
    def _as_api_root(cls, url: str) -> str:
        url = url.strip().rstrip("/").removesuffix("/chat/completions")
        if not (parts := _URL.fullmatch(url)):
            raise ValueError("write it like http://127.0.0.1:8080/v1, with no user, password or query")
        return url if parts["path"] else f"{url}/v1"

    @property
    def destinations(self) -> list[str]:
        """Return the URLs that are known to get the text. A local Ollama passes its cloud models on."""
        return [self.url, OLLAMA_CLOUD] if self.model.lower().endswith((":cloud", "-cloud")) else [self.url]


def forbidden_host(urls: Iterable[str], allowed: Collection[str]) -> str | None:
    """Return the first host that is neither this machine nor allowed. No name is looked up."""
    hosts = (host for host in map(host_of, urls) if not _is_this_machine(host))
    return next((host for host in hosts if not is_allowed(host, allowed)), None)


def host_of(url: str) -> str:
    """Return the host that a URL names, in lower case."""
    parts = _URL.fullmatch(url)
    return (parts["name"] or parts["v6"]).lower() if parts else "an unknown host"


def is_allowed(host: str, allowed: Collection[str]) -> bool:
    """Tell whether `allowed_hosts` names a host."""
    return host in {name.lower().strip("[]") for name in allowed}


def is_served(name: str) -> bool:
    """Tell whether a model's name refers to a server."""
    return name.startswith(PREFIX)


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
