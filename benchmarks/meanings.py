"""Scores the reader's heads on labelled mentions that it was not trained on: `python benchmarks/meanings.py DATA`.

DATA is the folder of public data sets. The labels for its notes hold only ids and offsets. Without the folder, the
synthetic messages alone are scored.
"""

import argparse
import csv
import json
from collections import Counter, defaultdict
from pathlib import Path

from scipy.stats import binomtest

from chartsift.config import default_config
from chartsift.core.example import Span
from chartsift.models.runtime import Runtime
from chartsift.ready.meaning_examples import read_negex
from chartsift.ready.unlabelled import oregon_findings
from chartsift.surveillance.meanings import meanings
from chartsift.surveillance.reading import NoteReading, read_words
from chartsift.surveillance.vocabulary import read_vocabulary
from chartsift.tasks.markup import parse_markup

DATA = Path(__file__).parent / "data"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, nargs="?")
options = parser.parse_args()
reader = Runtime(default_config().models).reader()


def read(text, spans=(), with_missed=False):
    [words] = read_words(reader, [("", text, None)])
    return list(meanings(NoteReading(text, words), spans, read_vocabulary(), with_missed=with_missed))


def show(name, marks):
    low, high = binomtest(sum(marks), len(marks)).proportion_ci(method="wilson")
    print(f"{name:40}{sum(marks):4} of {len(marks):4}  {sum(marks) / len(marks):.3f} ({low:.2f}-{high:.2f})")


def labelled_mentions():
    for line in (DATA / "meanings_messages.txt").read_text(encoding="utf-8").splitlines()[1:]:
        labels, marked = line.split(" | ", 1)
        example = parse_markup(marked)
        yield "messages", example.text, example.spans[0], *labels.split()
    if options.data:
        texts = {
            (path.stem, note["note_id"]): note["text"]
            for path in options.data.glob("notes/*.jsonl")
            for note in map(json.loads, path.read_bytes().splitlines())
        }
        for row in csv.DictReader((DATA / "meanings_notes.csv").read_text(encoding="utf-8").splitlines()):
            span = Span(int(row["start"]), int(row["end"]), row["label"])
            yield "notes", texts[row["file"], row["note_id"]], span, row["assertion"], row["action"]


right = defaultdict(list)
for source, text, span, assertion, action in labelled_mentions():
    [found] = read(text, [span])
    for part in ("all", source, f"labelled {assertion}"):
        right[f"assertion, {part}"].append(found.assertion == assertion)
    for part in ("all", source, f"labelled {action}") if span.label == "medication" else ():
        right[f"drug action, {part}"].append((found.drug_action or "-") == action)
for name, marks in sorted(right.items()):
    show(name, marks)

if options.data:
    pairs = Counter(
        (span.label.split()[1], read(passage.text, [span._replace(label="condition")])[0].assertion)
        for passage in read_negex(options.data / "labelled" / "assertions.jsonl", held_out=True)
        for span in passage.spans
    )
    for name in ("negated", "past"):
        labelled, said = (sum(count for pair, count in pairs.items() if pair[side] == name) for side in (0, 1))
        print(
            f"NegEx, held-out half, {name}: F1 {2 * pairs[name, name] / (labelled + said):.3f} on {labelled} labelled"
        )

    findings = oregon_findings(options.data, held_out=True)
    for topic in ("fall", "money_or_property"):
        texts = [row["text"] for row in findings if row["topic"] == topic]
        falls = ([m for m in read(text, with_missed=True) if m.concept == "fall"] for text in texts)
        show(f"Oregon, {topic}, a fall is found", [any(m.assertion == "affirmed" for m in own) for own in falls])
