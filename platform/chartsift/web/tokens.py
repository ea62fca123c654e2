"""Issues and revokes named access tokens, and says what each one allows. Only their hashes are kept."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from filelock import FileLock

from chartsift.core.errors import UserError
from chartsift.core.files import read_json, write_json
from chartsift.project import Project

_LONGEST_NAME = 80


class Rights(StrEnum):
    """What a token lets its holder do. Each includes the one before it."""

    READ = "read"
    CORRECT = "correct"  # acknowledge alerts, correct facts and label notes
    FULL = "full"  # use Dagster, which shows and runs the whole project


class Access(NamedTuple):
    """Who holds a token, what they may do, and in which facilities."""

    who: str
    rights: Rights = Rights.FULL
    facilities: Sequence[str] = ()  # none, for all of them

    def allows(self, needed: Rights) -> bool:
        return list(Rights).index(self.rights) >= list(Rights).index(needed)

    @property
    def may_correct(self) -> bool:
        return self.allows(Rights.CORRECT)

    def may_undo(self, author: str | None) -> bool:
        """Say whether the holder may take back a correction that `author` made."""
        return self.rights == Rights.FULL or (self.may_correct and author == self.who)


def new_token() -> str:
    return secrets.token_hex(24)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def checked_name(given: str) -> str:
    """Tidy a person's name, and refuse one that is empty, too long or unprintable."""
    name = " ".join(given.split())
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise UserError(
            f"A name needs 1 to {_LONGEST_NAME} printable characters. Give the one that records should show."
        )
    return name


class Tokens:
    """A project's tokens. They are read afresh each time, so that a running `ui` sees a change at once."""

    def __init__(self, project: Project) -> None:
        self._file = project.state / "tokens.json"
        self._lock = FileLock(project.state / ".tokens.lock")

    def issued(self) -> dict[str, dict[str, Any]]:
        """Return, for each name, its token's `hash`, `rights` and `facilities`, and when it was `issued`."""
        unlimited = {"rights": Rights.FULL, "facilities": []}  # for a token that was stored without them
        return {name: unlimited | token for name, token in read_json(self._file, {}).items()}

    def access(self, hashed: str) -> Access | None:
        """Return what the token with this hash allows, if there is one."""
        found = ((name, token) for name, token in self.issued().items() if token["hash"] == hashed)
        return next((Access(name, Rights(token["rights"]), token["facilities"]) for name, token in found), None)

    def issue(self, name: str, rights: Rights | None = None, facilities: Sequence[str] = ()) -> str:
        """Make a token. By default it is a full one or, if it is for some facilities, one that corrects."""
        rights = rights or (Rights.CORRECT if facilities else Rights.FULL)
        if facilities and rights == Rights.FULL:
            raise UserError("A full token reaches every facility through Dagster. Give `--rights correct` or `read`.")
        name, token = checked_name(name), new_token()
        with self._lock:
            if name in (issued := self.issued()):
                raise UserError(f"{name} has a token already. Revoke it first, or choose another name.")
            now = datetime.now(UTC).isoformat(timespec="seconds")
            about = {"hash": token_hash(token), "issued": now, "rights": rights, "facilities": list(facilities)}
            write_json(self._file, issued | {name: about})
        return token

    def revoke(self, name: str) -> None:
        with self._lock:
            issued = self.issued()
            if not issued.pop(checked_name(name), None):
                raise UserError(f"Nobody named {name} has a token. See `chartsift tokens list`.")
            write_json(self._file, issued)
