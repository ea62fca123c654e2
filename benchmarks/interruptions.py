"""Disturbs `chartsift run`, runs it again, and compares every table with those of an undisturbed run.

python benchmarks/interruptions.py kill --times 20 [--tagger]
python benchmarks/interruptions.py terminate
unshare --map-root-user --mount python benchmarks/interruptions.py fill
"""

import argparse
import json
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import psutil

from chartsift.scaffold import SAMPLES
from chartsift.tasks.load import starter_examples

TASK = """\
kind: spans
labels:
  medication: {definition: "A drug", cues: [tylenol, lasix]}
  mobility: {definition: "Moving about", cues: [walker, fell, fall]}
training:
  first: {rate: 5e-4, epochs: 4, min_steps: 0, batch_tokens: 256}
reviser: {mode: off}
"""
CLOCKED = ("created_at_utc", "card")
Tables = dict[str, list[str]]


def start(root: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-c", "from chartsift.cli import main; main()", "run", "--json", "--project", str(root)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def run(root: Path) -> dict[str, object]:
    process = start(root)
    out, said = process.communicate()
    return json.loads(out) if process.returncode == 0 else {"error": said}


def tables(root: Path) -> Tables | None:
    if not (root / "warehouse.duckdb").exists():
        return None
    with duckdb.connect(root / "warehouse.duckdb", read_only=True) as db:
        query = f"select columns(lambda name: name not in {CLOCKED}) from"
        names = [name for (name,) in db.sql("show tables").fetchall()]
        return {name: sorted(map(repr, db.sql(f"{query} {name}").fetchall())) for name in names}


def projects(folder: Path, tagger: bool) -> list[Path]:
    """One that has never run, and one that has published half of its notes. With `tagger`, both must train one."""
    header, *rows = (SAMPLES / "four_ms/notes/messages.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    new, used = folder / "new", folder / "used"
    for name, text in {"tasks/care.yaml": TASK, "notes/export.csv": header + "".join(rows[:120])}.items():
        (new / name).parent.mkdir(parents=True)
        (new / name).write_text(text, encoding="utf-8")
    (new / "chartsift.toml").write_text('[models]\ntagger = "sentence-transformers/all-MiniLM-L6-v2"\n')
    run(shutil.copytree(new, used))
    gold = []
    for example in [e for e in starter_examples("four_ms") if len(e.text) < 70][:200] if tagger else []:
        spans = [span._asdict() for span in example.spans if span.label in ("medication", "mobility")]
        gold.append(json.dumps({"text": example.text, "spans": spans}))
    for root in (new, used):
        (root / "notes/export.csv").write_text(header + "".join(rows[100:]), encoding="utf-8")
        (root / "gold/care").mkdir(parents=True)
        (root / "gold/care/labels.jsonl").write_text("\n".join(gold))
    return [new, used]


def signalled(root: Path, number: int, after: float) -> str:
    """`after` is in CPU-seconds, so that a busy machine does not move it."""
    process = start(root)
    while process.poll() is None and sum(psutil.Process(process.pid).cpu_times()[:2]) < after:
        time.sleep(0.01)
    process.send_signal(number)
    said = process.communicate()[1].splitlines()
    return f"at {after:.1f} s, exit {process.returncode}, during {said[-1:]}"


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def filled(root: Path, room: int) -> str:
    (filler := root.parent / "filler").write_bytes(bytes(shutil.disk_usage(root).free - room))
    said = str(run(root).get("error", "no error")).splitlines()
    filler.unlink()
    return f"{room // 1024} KiB free: {said[-1:]}"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("how", choices=["kill", "terminate", "fill"])
    parser.add_argument("--times", type=int, default=2)
    parser.add_argument("--tagger", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options, good = parser.parse_args(), 0
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as name:
        folder, cases = Path(name), []
        for source in projects(folder, options.tagger):
            spent = sum(psutil.Process().cpu_times()[2:4])
            print("undisturbed:", run(calm := shutil.copytree(source, source.with_suffix(".calm"))), flush=True)
            cases.append((source, tables(source), tables(calm), sum(psutil.Process().cpu_times()[2:4]) - spent))
        for number in range(options.times):
            source, before, wanted, seconds = cases[number % 2]
            (disk := folder / str(number)).mkdir()
            with small_disk(disk) if options.how == "fill" else tempfile.TemporaryDirectory():
                root = shutil.copytree(source, disk / "project")
                if options.how == "fill":
                    what = filled(root, number * 4_000_000 // options.times // 4096 * 4096)
                else:
                    sign = signal.SIGKILL if options.how == "kill" else signal.SIGTERM
                    what = signalled(root, sign, rng.uniform(0.1, 0.95) * seconds)
                whole, second = tables(root) in (before, wanted), run(root)
                equal = "error" not in second and tables(root) == wanted
                left = len(list(root.rglob("." + "[0-9a-f]" * 32 + "*")))
                good += whole and equal
                print(f"{source.name} {what}; whole {whole}, equal {equal}, drafts {left}, then {second}", flush=True)
    print(f"{good} of {options.times} left the warehouse whole and ended with equal tables")


if __name__ == "__main__":
    main()
