"""Trains a site's own task on all the training reports, and prints the time and the scores."""

import argparse
import time
from pathlib import Path

from case_reports import read_reports, runtime_for, task_with

from chartsift.core.example import in_split
from chartsift.kinds import kind_of
from chartsift.kinds.evaluation import evaluate
from chartsift.learn.checkpoints import CheckpointRegistry
from chartsift.learn.trainer import Trainer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reports", type=Path)
parser.add_argument("work", type=Path, help="a folder for checkpoints and cached calls")
parser.add_argument("--split", choices=["validation", "test"], default="test")
parser.add_argument("--reviser", choices=["choose", "off"], default="choose")
parser.add_argument("--models", nargs="*", default=[], help="settings such as tagger=answerdotai/ModernBERT-base")
options = parser.parse_args()
reports, runtime = read_reports(options.reports), runtime_for(options.models, options.work / "calls.sqlite")
trainer = Trainer(kind_of(task_with(0, options.reviser)), runtime, CheckpointRegistry(options.work), reports)
began = time.process_time()
gold = trainer.from_gold()
print(f"trained in {time.process_time() - began:.0f} processor seconds")
for system, scores in evaluate(gold, in_split(reports, options.split), runtime).scores.items():
    print(system, *(score for score in scores if score[:3] == ("ent_type", "micro", "f1")))
