"""Loads the patterns and word lists of cues.yaml."""

from pathlib import Path

from chartsift.text.patterns import compile_groups, read_data_file

_DATA = read_data_file(Path(__file__).with_suffix(".yaml"))
CUES = compile_groups(_DATA["cues"], _DATA["parts"])
PLACES = compile_groups(_DATA["places"], {})
WORDS = {name: frozenset(words.split()) for name, words in _DATA["words"].items()}
