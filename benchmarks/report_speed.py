"""Processor time of the reports: from nothing, and after 100 more messages on a new day.

PYTHONPATH=tests python benchmarks/report_speed.py WORK [--messages 100000]
"""

import argparse
import json
import random
import subprocess
import sys
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

from homes import Home, message

RESIDENTS, FACILITIES, DAYS, FIRST = 2000, 20, 730, datetime(2024, 7, 1)
# In a new process, as in a publish, so that compiling the templates counts.
TIMED = """
import sys, time
from pathlib import Path
from chartsift.surveillance.settings import Surveillance
from chartsift.report.data_summary import SiteState
from chartsift.report.pages import write_reports
from chartsift.store.warehouse import open_warehouse
with open_warehouse(Path(sys.argv[1])) as db:
    start = time.process_time()
    write_reports(db, Path(sys.argv[2]), SiteState(Surveillance()))
    print(time.process_time() - start)
"""


def marked_messages() -> list[str]:
    """The reader's example messages, whose marks `Home` takes for a reading."""
    examples = files("chartsift.surveillance.reader") / "examples"
    paths = sorted((path for path in examples.iterdir() if path.name.endswith(".txt")), key=str)
    lines = [line for path in paths for line in path.read_text("utf-8").splitlines()]
    return [line[1:].replace("⏎", "\n") for line in lines if line.startswith("\t") and "](finding" not in line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--messages", type=int, default=100_000)
    options, draw, texts = parser.parse_args(), random.Random(0), marked_messages()
    messages = []
    for number in range(options.messages + 100):
        resident, day = draw.randrange(RESIDENTS), draw.randrange(DAYS) if number < options.messages else DAYS
        when = str(FIRST + timedelta(day, minutes=draw.randrange(1440)))
        messages.append(
            message(f"m{number}", when, f"R{resident}", draw.choice(texts), facility=f"Home {resident % FACILITIES}")
        )
    roster = "resident_id,facility\n" + "".join(f"R{n},Home {n % FACILITIES}\n" for n in range(RESIDENTS))
    seconds = {}
    for name, own in (("first", messages[:-100]), ("100 more", messages)):
        (folder := options.work / name).mkdir(parents=True)
        command = [sys.executable, "-c", TIMED, Home(folder, own, roster).path, options.work / "reports"]
        seconds[name] = round(float(subprocess.check_output(command)), 2)
    largest = max(page.stat().st_size for page in (options.work / "reports").rglob("*.html"))
    print(json.dumps({"seconds": seconds, "largest_page_kb": largest // 1000}))


if __name__ == "__main__":
    main()
