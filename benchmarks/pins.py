"""Checks that constraints.txt resolves to wheels on each supported system and Python, and adds up the download.

python benchmarks/pins.py    (needs uv on PATH, and installs nothing)
"""

import os
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
MAC = "aarch64-apple-darwin"
SYSTEMS = ["x86_64-manylinux_2_31", "aarch64-manylinux_2_31", MAC, "x86_64-pc-windows-msvc"]
PYTHONS = ["3.11.0", "3.12.0", "3.13.0", "3.14.0"]
COMPILED = {(MAC, "3.14.0"): "watchdog"}  # no release that Dagster allows has a wheel there
WITH_TORCH = ("torch", "triton", "nvidia-", "cuda-")


def wheel_sizes(system: str, python: str, *options: str) -> dict[str, int]:
    """Return the bytes of each package's wheel, or raise CalledProcessError after uv has said what does not resolve."""
    command = ["uv", "pip", "compile", "pyproject.toml", "--constraint", "constraints.txt", "--quiet", *options]
    command += ["--python-platform", system, "--python-version", python, "--format", "pylock.toml"]
    command += ["--only-binary", ":all:"]
    if package := COMPILED.get((system, python)):
        command += ["--no-binary", package]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    lock = tomllib.loads(subprocess.check_output(command, cwd=ROOT, env=environment, text=True))
    return {p["name"]: max(w["size"] for w in p["wheels"]) for p in lock["packages"] if p.get("wheels")}


def check(system: str, python: str) -> bool:
    """Print the download for one system and Python, and say whether the pins resolve there."""
    try:
        core = wheel_sizes(system, python)
        everything = wheel_sizes(system, python, "--extra", "cluster", "--extra", "dev")
    except subprocess.CalledProcessError:
        print(f"{system}, {python}: does not resolve", flush=True)
        return False
    total, torch = sum(core.values()), sum(size for name, size in core.items() if name.startswith(WITH_TORCH))
    extras = sum(everything.values()) - total
    sizes = f"{total / 1e6:,.0f} MB, of which torch brings {torch / 1e6:,.0f}; the extras add {extras / 1e6:,.0f}"
    print(f"{system}, {python}: {sizes}", flush=True)
    return True


if __name__ == "__main__":
    resolved = [check(system, python) for system, python in product(SYSTEMS, PYTHONS)]
    sys.exit(not all(resolved))
