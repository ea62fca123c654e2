"""Small tasks, and models whose answers a test decides."""

import zlib

import numpy as np

from chartsift.kinds import load_task
from chartsift.kinds.checklist.answerer import Answerer
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.checklist.screen import Screen
from chartsift.models.heads import COLUMNS, HEADS, WIDTH
from chartsift.models.reader import WordMeanings
from chartsift.text.words import word_extents

ITEMS = {"cough": {"definition": "A cough", "cues": ["cough"]}, "rash": {"definition": "A rash", "cues": ["rash"]}}
GRADES = ["not_mentioned", "mild", "severe"]


def make_task(**changes):
    """The small reader is off unless `reader` is given, so that the rules and a scripted model decide."""
    task = {"name": "site", "kind": "checklist", "items": ITEMS, "reader": {"enabled": False}}
    return ChecklistTask.model_validate(task | changes)


def builtin(name):
    return load_task(name).without_reader()


class WordRetriever:
    def embed(self, texts, owners=None):
        vectors = np.zeros((len(texts), 512), np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for word in text.lower().strip(".").split():
                row[zlib.crc32(word.encode()) % 512] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Scripted:
    """Undecided, unless `choice` says otherwise."""

    def __init__(self, choice=lambda question: [1 / len(question.options)] * len(question.options), reply=None):
        self.choice, self.reply, self.asked = choice, reply, []

    def choose(self, questions):
        self.asked += questions
        return [None if (shares := self.choice(q)) is None else np.array(shares, np.float32) for q in questions]

    def generate(self, requests):
        return [self.reply for _ in requests]


class ScriptedReader:
    """Gives every word one assertion, and no concept."""

    def __init__(self, assertion):
        self.assertion, self.texts = assertion, []

    def read(self, texts, headings, owners):
        self.texts += texts
        row = np.zeros(WIDTH, np.float32)
        row[COLUMNS["assertion"].start + HEADS["assertion"].index(self.assertion)] = 1
        return [WordMeanings(words, np.tile(row, (len(words), 1))) for words in map(word_extents, texts)]


def make_answerer(task, model=None, mention=None, reader=None):
    model = model or Scripted()
    return Answerer(task, WordRetriever(), model, mention or model, Screen(lambda: reader))
