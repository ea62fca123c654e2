"""Prints a test set of data/ as gold JSON Lines, for `chartsift evaluate TASK FILE`.

A set of MTSamples text holds only ids, offsets and labels, so it needs the folder of public data sets.
"""

import argparse
import json
from pathlib import Path

from chartsift.tasks.markup import read_markup

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("data", type=Path, nargs="?", help="the public data sets: a folder with notes/")
options = parser.parse_args()

if options.file.suffix == ".txt":
    for example in read_markup(options.file):
        spans = [span._asdict() for span in example.spans]
        print(json.dumps({"note_id": example.note_id, "text": example.text, "spans": spans}))
elif not options.data:
    parser.error("this set needs the folder of public data sets")
else:
    notes = map(json.loads, (options.data / "notes" / "mtsamples.jsonl").read_bytes().splitlines())
    texts = {note["note_id"]: note["text"] for note in notes}
    for row in map(json.loads, options.file.read_bytes().splitlines()):
        start, end = row.pop("start"), row.pop("end")
        print(json.dumps(row | {"note_id": f"{row['note_id']}:{start}", "text": texts[row["note_id"]][start:end]}))
