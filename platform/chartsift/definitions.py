"""Dagster's entry point. It serves the project that CHARTSIFT_PROJECT names, or else the sample project in demo/."""

import os
from pathlib import Path

from chartsift.project import CONFIG_FILE, Project
from chartsift.scaffold import make_demo
from chartsift.sensors.wiring import definitions_for

_root = os.environ.get("CHARTSIFT_PROJECT") or (Path() if Path(CONFIG_FILE).exists() else make_demo(Path("demo")))
defs = definitions_for(Project(_root))
