"""Times `symptoms_treatment` in processor seconds without bfloat16, on files of gold JSON Lines.

The first file includes loading the models, so name it twice. It uses only the Python API, and so also runs against an
older release.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"  # torch reads it when it is imported

import torch

import chartsift

torch.cpu._is_avx512_bf16_supported = torch.cpu._is_amx_tile_supported = lambda: (
    False
)  # all that the first release asks
extractor = chartsift.load("symptoms_treatment")
for path in sys.argv[1:]:
    gold = list(map(json.loads, Path(path).read_bytes().splitlines()))
    began = time.process_time()
    records = extractor.extract([row["text"] for row in gold])
    seconds = time.process_time() - began
    wanted, found = (
        {(n, item) for n, row in enumerate(rows) for item, answer in row["answers"].items() if answer == "present"}
        for rows in (gold, records)
    )
    f1 = 2 * len(wanted & found) / (len(wanted) + len(found))
    print(f"{path}: {len(gold)} sections in {seconds:.2f} s, {len(gold) / seconds:.1f} a second, F1 {f1:.3f}")
