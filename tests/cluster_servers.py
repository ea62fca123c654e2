"""Real Redis and PostgreSQL on loopback, each behind a password."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

PASSWORDS = {"CHARTSIFT_REDIS_PASSWORD": "Quince/@:%41 #7", "PGPASSWORD": "Medlar/@:%41 #7"}
_PATH = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])


class Servers(NamedTuple):
    redis: str
    postgres: str
    folder: Path

    def all_that_redis_was_sent(self):
        return b"".join(path.read_bytes() for path in self.folder.rglob("*.aof")).decode(errors="replace")

    def all_that_postgres_holds(self):
        return subprocess.check_output([program("pg_dump"), self.postgres], text=True)


def program(name):
    lacking = f"needs {name}; on Debian, `apt install redis-server postgresql`"
    return shutil.which(name, path=_PATH) or pytest.skip(lacking)


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


@contextmanager
def _server(command, log, ready, stop, **options):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            until(lambda: ready in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.send_signal(stop)


@contextmanager
def running_servers():
    redis, initdb = program("redis-server"), Path(program("initdb")).resolve()
    with ExitStack() as stack:
        # PostgreSQL refuses to run as root, and no other user can enter root's tmp_path.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        user = {"cwd": folder} | ({"user": "nobody"} if os.getuid() == 0 else {})
        (folder / "password").write_text(PASSWORDS["PGPASSWORD"])
        if "user" in user:
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        setup = ["-D", "data", "-U", "sift", "-A", "md5", "--pwfile=password", "-E", "UTF8", "--no-locale"]
        subprocess.run([initdb, *setup, "--no-sync"], check=True, stdout=subprocess.DEVNULL, **user)

        port = free_port()
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F", "-c", "timezone=America/Denver"]
        command = [initdb.with_name("postgres"), *options]
        stack.enter_context(_server(command, folder / "postgres.log", "ready to accept", 2, **user))
        postgres, port = f"postgresql://sift@127.0.0.1:{port}/postgres", free_port()

        options = ["--bind", "127.0.0.1", "--port", str(port), "--appendonly", "yes", "--save", ""]
        command = [redis, *options, "--requirepass", PASSWORDS["CHARTSIFT_REDIS_PASSWORD"]]
        stack.enter_context(_server(command, folder / "redis.log", "Ready to accept", 15, cwd=folder))
        yield Servers(f"redis://127.0.0.1:{port}/0", postgres, folder)
