"""Every speed figure, ours beside the peer's, with no cache. Run it on a machine that is otherwise idle."""

import argparse
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

_PARTS = {
    "tagging": "tagging",
    "training": "tagging",
    "reviser": "language",
    "langextract": "language",
    "kinds": "commands",
    "overhead": "commands",
    "growth": "commands",
    "million": "commands",
}


def _run_part(name: str, data: Path, work: Path) -> None:
    getattr(import_module(_PARTS[name]), name)(data, work)


def _run_in_new_process(name: str, data: Path, work: Path) -> None:
    """A command's peak memory counts that of the process that started it, so no part may inherit another's models."""
    process = get_context("spawn").Process(target=_run_part, args=(name, data, work))
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(f"The part `{name}` failed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data sets: a folder with notes/ and labelled/")
    parser.add_argument("work", type=Path, help="a folder for weights and projects")
    parser.add_argument("--only", nargs="+", choices=list(_PARTS), default=[p for p in _PARTS if p != "million"])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    print("| what | ours | peer | ratio | ours and the peer's |\n|---|---|---|---|---|", flush=True)
    for name in options.only:
        if name == "langextract" and not (find_spec(name) and os.environ.get("BENCH_SERVER")):
            print("| LangExtract | | | | not run: install the `bench` extra and set BENCH_SERVER |", flush=True)
        else:
            _run_in_new_process(name, options.data, options.work)


if __name__ == "__main__":
    main()
