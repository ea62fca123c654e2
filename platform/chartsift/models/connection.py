"""HTTP requests to a model server. No proxy variable is read, and no redirect is followed."""

import os
from typing import TypeVar

import urllib3
from pydantic import BaseModel, ValidationError
from urllib3.exceptions import HTTPError, MaxRetryError, ReadTimeoutError, SSLError

from chartsift.core.errors import UserError
from chartsift.models.server_settings import Server

M = TypeVar("M", bound=BaseModel)

_RETRIED = (408, 429, 500, 502, 503, 504)
_CONNECT_SECONDS = 15  # to connect, or to list the models
_LONGEST_WAIT = 30
_KEY = "Set `key_env` to the name of the environment variable that holds its key"
_REMEDIES = {401: _KEY, 403: _KEY, 404: "Check its `url` and `model`", 503: "It may still be loading its model"}


class Failure(Exception):
    """One call failed. The message is in our own words, since the server's may quote the prompt."""


class ServerRefusal(Failure):
    """The server read the request and would not serve it, as with a prompt past its context."""


class Connection:
    """A pool of connections to one server, with retries and the API key."""

    def __init__(self, name: str, server: Server) -> None:
        self.name, self.server = name, server
        self._pool = urllib3.PoolManager(maxsize=server.concurrency, block=True)

    def error(self, what: object) -> UserError:
        """Return an error that names this server."""
        return UserError(f"{self.name} ({self.server.model} at {self.server.url}): {what}.")

    def call(self, path: str, shape: type[M], body: object = None, patient: bool = True) -> M:
        """Send a GET, or a POST if there is a body, and parse the reply. Unless `patient`, a time-out is final."""
        # A path that starts with a slash is beside /v1, not under it.
        url = self.server.url.removesuffix("/v1") + path if path.startswith("/") else f"{self.server.url}/{path}"
        retries = urllib3.Retry(
            total=self.server.retries,
            read=None if patient else 0,
            other=0,
            allowed_methods=None,
            status_forcelist=_RETRIED,
            raise_on_status=False,
            backoff_factor=0.5,
            backoff_jitter=0.25,
            backoff_max=_LONGEST_WAIT,
            retry_after_max=_LONGEST_WAIT,
        )
        quick = min(_CONNECT_SECONDS, self.server.timeout)
        try:
            response = self._pool.request(
                "POST" if body else "GET",
                url,
                json=body,
                headers=self._headers(),
                timeout=urllib3.Timeout(connect=quick, read=self.server.timeout if body else quick),
                retries=retries,
                redirect=False,
            )
            if response.status == 200:
                return shape.model_validate_json(response.data)
            failure = _status_failure(response.status)
        except HTTPError as error:
            failure = _network_failure(error.reason if isinstance(error, MaxRetryError) else error)
        except ValidationError:
            failure = Failure("its reply is not in OpenAI's format. Check its `url`")
        raise failure  # out here, so that it has no cause that quotes the reply

    def _headers(self) -> dict[str, str]:
        if not self.server.key_env:
            return {}
        key = os.environ.get(self.server.key_env, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            # The setting is not shown, in case someone has put the key itself there.
            raise self.error("the environment variable that `key_env` names holds no key. Set it, on one line")
        return {"Authorization": f"Bearer {key}"}


def _status_failure(status: int) -> Failure:
    if status in (400, 413, 422):
        return ServerRefusal(f"it refused the request (HTTP {status})")
    if 300 <= status < 400:
        return Failure(f"it redirects (HTTP {status}), and no redirect is followed. Give the final address as `url`")
    return Failure(f"it answered HTTP {status}. {_REMEDIES.get(status, 'See its log')}")


def _network_failure(error: Exception | None) -> Failure:
    if isinstance(error, ReadTimeoutError):
        return Failure("it did not answer in time. If it is only slow, raise `timeout` or lower `concurrency`")
    if isinstance(error, SSLError):
        return Failure("TLS failed. Check that it speaks https; SSL_CERT_FILE names your own certificate authority")
    return Failure("it cannot be reached, or it dropped the connection. Start it, or check its `url`")
