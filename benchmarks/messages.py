"""Prints the held-out test messages as gold JSON Lines, for `chartsift evaluate four_ms FILE`."""

import json
from pathlib import Path

from chartsift.tasks.markup import read_markup

for example in read_markup(Path(__file__).parent / "data" / "four_ms_messages.txt"):
    spans = [span._asdict() for span in example.spans]
    print(json.dumps({"note_id": example.note_id, "text": example.text, "spans": spans}))
