"""Runs cases of charting as the residents of one project, and counts those that are read rightly."""

import argparse
import csv
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import yaml

import chartsift

CASES = Path(__file__).parent / "data" / "charting.yaml"
GROUPS = ("own", "rewordings")
COLUMNS = ("note_id", "resident_id", "written_at", "note_type", "thread_id", "author", "text")
TABLES = ("facts", "episodes", "new_problems", "decline_alerts", "urgent_events", "high_risk_drugs", "residents")
ONE_RESIDENT = "with " + ", ".join(f"{table} as (from main.{table} where patient_id = $resident)" for table in TABLES)
PASTIMES = ("bingo", "trivia", "chapel", "crafts", "the sing-along", "the movie", "cards", "coffee hour", "book club")


def load_cases(path: Path) -> list[dict]:
    """Return every case with its kind's defaults and a resident of its own."""
    kinds = yaml.safe_load(path.read_text(encoding="utf-8"))["kinds"]
    cases = [
        defaults | case | {"kind": kind, "group": group}
        for kind, defaults in kinds.items()
        for group in GROUPS
        for case in defaults[group]
    ]
    return [case | {"resident": f"R{number:03}"} for number, case in enumerate(cases, 1)]


def notes_of(case: dict) -> Iterator[dict]:
    """Yield a case's notes, after its baseline. The baseline's words vary, or it would be left out as boilerplate."""
    resident = case["resident"]
    if case["baseline"]:
        draw = random.Random(resident)
        for days in (21, 14, 8, 3):
            when = datetime.fromisoformat(case["notes"][0]["at"]) - timedelta(days, minutes=draw.randrange(240))
            vitals = f"BP {draw.randint(112, 134)}/{draw.randint(64, 82)}, pulse {draw.randint(62, 86)}"
            yield {"written_at": when, "text": f"Attended {' and '.join(draw.sample(PASTIMES, 2))}. {vitals}."}
    for note in case["notes"]:
        for shift in range(note.get("shifts", 1)):
            yield {
                "written_at": datetime.fromisoformat(note["at"]) + timedelta(hours=8 * shift),
                "note_type": note.get("type"),
                "thread_id": note.get("thread") and f"{resident}-{note['thread']}",
                "author": note.get("author"),
                "text": note["text"],
            }


def make_project(root: Path, cases: list[dict]) -> None:
    (root / "notes").mkdir(parents=True, exist_ok=True)
    (root / "chartsift.toml").write_text('tasks = ["four_ms"]\n')
    concepts = {name: concept for case in cases for name, concept in case.get("concepts", {}).items()}
    (root / "vocabulary.yaml").write_text(yaml.safe_dump({"concepts": concepts}))
    with (root / "notes" / "charting.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for case in cases:
            for number, note in enumerate(notes_of(case)):
                writer.writerow(note | {"note_id": f"{case['resident']}-{number}", "resident_id": case["resident"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a folder for the project, which later runs reuse")
    parser.add_argument("--errors", action="store_true", help="list the cases that fail")
    parser.add_argument("--cases", type=Path, default=CASES, help="another file of cases")
    options = parser.parse_args()
    cases = load_cases(options.cases)
    make_project(options.project, cases)
    subprocess.run([Path(sys.executable).with_name("chartsift"), "run", "--project", options.project], check=True)
    with chartsift.connect(options.project) as db:
        for case in cases:
            rows = db.execute(f"{ONE_RESIDENT} {case['query']}", {"resident": case["resident"]}).fetchall()
            case["got"] = [list(row) for row in rows]
            case["passed"] = Counter(rows) == Counter(map(tuple, case["rows"]))

    print(f"{'kind':28}", *(f"{group:>10}" for group in GROUPS))
    for kind in [*dict.fromkeys(case["kind"] for case in cases), "all"]:
        results = [[c["passed"] for c in cases if c["group"] == g and kind in (c["kind"], "all")] for g in GROUPS]
        print(f"{kind:28}", *(f"{sum(passed)}/{len(passed)}".rjust(10) for passed in results))
    for case in cases:
        if options.errors and not case["passed"]:
            texts = [note["text"] for note in case["notes"]]
            print(
                f"{case['resident']} {case['kind']} ({case['group']}): {texts} gave {case['got']}, not {case['rows']}"
            )


if __name__ == "__main__":
    main()
