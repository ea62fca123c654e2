"""Measures how many rare drug names `four_ms` finds in published case reports: `python benchmarks/rare_drugs.py DATA`.

A rare name is a word that the reports' annotators marked as a medication, that MedlinePlus lists as a drug, and that is
not among the task's cues. An unseen one is any one-word medication that is in none of the project's examples and lists.
"""

import csv
import json
import re
import sys
from pathlib import Path

from scipy.stats import binomtest

import chartsift
from chartsift.kinds import load_task

data, package = Path(sys.argv[1]), Path(chartsift.__file__).parent


def words(text):
    return set(re.findall("[a-z]{6,}", text.lower()))


with (data / "drug_brands.tsv").open(encoding="utf-8") as file:
    listed = {name for row in csv.DictReader(file, delimiter="\t") for name in words(row["drug"].split()[0])}
rare = listed - words(" ".join(load_task("four_ms").labels["medication"].cues))
taught = [*package.glob("ready/**/*.txt"), *package.glob("tasks/**/*.txt"), package / "surveillance" / "drugs.yaml"]
seen = words(" ".join(path.read_text(encoding="utf-8") for path in taught))

reports = list(map(json.loads, (data / "labelled" / "case_reports.jsonl").read_bytes().splitlines()))
found = {"rare": [], "unseen": []}
for report, record in zip(reports, chartsift.load("four_ms").extract(r["text"] for r in reports), strict=True):
    drugs = [span for span in record["spans"] if span["label"] == "medication"]
    for span in (span for span in report["spans"] if span["label"] == "medication"):
        is_found = any(drug["start"] < span["end"] and span["start"] < drug["end"] for drug in drugs)
        marked = report["text"][span["start"] : span["end"]]
        if words(marked) & rare:
            found["rare"].append(is_found)
        if marked.isalpha() and words(marked) - seen:
            found["unseen"].append(is_found)
for name, marks in found.items():
    low, high = binomtest(sum(marks), len(marks)).proportion_ci(method="wilson")
    print(f"{name}: {sum(marks)} of {len(marks)}, {sum(marks) / len(marks):.3f} ({low:.2f}-{high:.2f})")
