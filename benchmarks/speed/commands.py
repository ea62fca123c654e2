"""Whole commands, each in a process of its own: their time and their peak memory."""

import csv
import os
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import row, short_texts, timed

_PROGRAM = str(Path(sys.executable).with_name("chartsift"))
_START, _SPAN = datetime(2025, 1, 1), timedelta(days=729)
_CUES = "kind: spans\nlabels:\n  mobility: {definition: Moving about, cues: [fall, fell, walker, gait, weakness]}\n"


def command(*args: object, **variables: str) -> tuple[float, float]:
    """Seconds and gigabytes."""

    def run() -> float:
        process = subprocess.Popen(
            [_PROGRAM, *map(str, args)],
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"chartsift {args[0]} failed")
        return usage.ru_maxrss / 2**20

    return timed(run)


def _write(data: Path, path: Path, count: int, first: int = 0) -> None:
    """The first file spreads over 24 months, and a later one falls on their last day."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "facility", "resident_id", "sent_at", "message"])
        for n, text in enumerate(short_texts(data, count, first), first):
            resident, sent = n * 31 % 2000, _START + (_SPAN if first else _SPAN * (n / count))
            writer.writerow([n, f"Home {resident % 20}", f"R{resident}", sent.isoformat(" ", "seconds"), text])


def _project(data: Path, work: Path, count: int, cues_only: bool = False) -> Path:
    root = work / f"project-{count}"
    shutil.rmtree(root, ignore_errors=True)
    command("init", root)
    if cues_only:
        (root / "chartsift.toml").write_text("tasks = []\n")
        (root / "tasks" / "moving.yaml").write_text(_CUES)
    _write(data, root / "notes" / "first.csv", count)
    return root


def _line(what: str, seconds: float, memory: float) -> None:
    print(f"| {what} | {seconds:.3g} s | | | {memory:.2f} GB |", flush=True)


def overhead(data: Path, work: Path) -> None:
    root = _project(data, work, 20_000)
    plain, _ = command("extract", "four_ms", root / "notes")
    whole, memory = command("run", "--project", root)
    row("`run` beside `extract`, 20,000 messages", whole, plain, f"allowed {1.25 * plain + 30:.0f} s; {memory:.2f} GB")
    for args in (["run"], ["status"], ["doctor"], ["sql", "select count(*) from entities"], ["report"]):
        _line(f"`{args[0]}` after that", *command(*args, "--project", root))
    _line("`--help`", *command("--help"))


def growth(data: Path, work: Path) -> None:
    for count in (1000, 100_000):
        root = _project(data, work, count)
        _line(f"`run`, {count:,} messages", *command("run", "--project", root))
        _write(data, root / "notes" / "more.csv", 100, count)
        _line(f"100 more on {count:,}", *command("run", "--project", root))


def million(data: Path, work: Path) -> None:
    _line("`run`, a million notes, cues only", *command("run", "--project", _project(data, work, 10**6, True)))


def kinds(data: Path, work: Path) -> None:
    for task in ("four_ms", "symptoms_treatment", "opqrst"):
        file, one = data / "labelled" / f"{task}.jsonl", work / "one.jsonl"
        lines = file.read_text(encoding="utf-8").strip().split("\n")
        one.write_text(lines[0], encoding="utf-8")
        with TemporaryDirectory(dir=work) as empty:
            _line(f"`extract {task}`, 1 text, first use", *command("extract", task, one, CHARTSIFT_CACHE=empty))
        _line(f"`extract {task}`, {len(lines)} texts", *command("extract", task, file))
