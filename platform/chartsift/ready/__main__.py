"""Rebuilds the ready-made models from the repository's examples and public data."""

import argparse
import logging
from pathlib import Path

from chartsift.kinds.checklist.fit_weights import fit_weights
from chartsift.models.shipped import SHIPPED
from chartsift.ready.care_model import build_care_model
from chartsift.ready.opqrst_model import build_opqrst_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m chartsift.ready", description=__doc__)
    parser.add_argument("data", type=Path, help="the public data sets: a folder with notes/ and labelled/")
    parser.add_argument("work", type=Path, help="where progress is kept; empty it after changing any example")
    parser.add_argument("--homes", type=Path, default=Path("benchmarks/homes/development"), help="synthetic homes")
    parser.add_argument("--only", choices=["four_ms", "opqrst"], help="build one model; four_ms includes the reader")
    parser.add_argument("--to", type=Path, default=SHIPPED, help="by default, the package's own folder")
    options = parser.parse_args()
    if not options.homes.is_dir():
        parser.error(f"{options.homes} is no folder. Run this from the repository's root, or give --homes.")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("chartsift").setLevel(logging.INFO)
    if options.only != "opqrst":
        build_care_model(options.data, options.homes, options.work, options.to)
        if options.to == SHIPPED:  # the checklists' weights rest on the shipped reader
            fit_weights()
    if options.only != "four_ms":
        build_opqrst_model(options.data, options.work, options.to)


if __name__ == "__main__":
    main()
