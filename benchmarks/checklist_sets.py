"""Prints a checklist's labelled set in data/ as gold JSON Lines, for `chartsift evaluate TASK FILE`.

A row of the CSV file has a public note's id, a stretch of it, and `item=option` pairs. Other items have their first
option. The file's name starts with the task's.
"""

import argparse
import csv
import json
from pathlib import Path

from chartsift.kinds import load_task

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("data", type=Path, help="the public data sets: a folder with notes/ and labelled/")
options = parser.parse_args()

sources = [options.data / "notes" / "mtsamples.jsonl", options.data / "labelled" / "case_reports.jsonl"]
texts = {note["note_id"]: note["text"] for path in sources for note in map(json.loads, path.read_bytes().splitlines())}
task = load_task(options.file.stem.rpartition("_")[0])
unsaid = {item: choices[0] for item, choices in task.item_options.items()}
for row in csv.DictReader(options.file.read_text(encoding="utf-8").splitlines()):
    text = texts[row["note_id"]][int(row["start"]) : int(row["end"])]
    answers = unsaid | dict(pair.split("=") for pair in row["answers"].split())
    print(json.dumps({"note_id": f"{row['note_id']}:{row['start']}", "text": text, "answers": answers}))
