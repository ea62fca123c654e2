"""The ready-made models: what ships, what a first use costs, and when another model takes their place."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from chartsift.config import Config
from chartsift.core.errors import UserError
from chartsift.core.findings import Unit
from chartsift.kinds import kind_of, load_task
from chartsift.kinds.candidates import tag
from chartsift.learn.checkpoints import CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.call_cache import CallCache
from chartsift.models.hub import resolve
from chartsift.models.runtime import Runtime
from chartsift.models.shipped import SHIPPED, read_card
from chartsift.models.tagger import Tagger
from chartsift.tasks.markup import parse_markup

FIRST_USE = """
import json, sys, chartsift
[record] = chartsift.load(sys.argv[1]).extract(["She presents with chest pain since noon, and uses a walker."])
print(json.dumps([[span["label"] for span in record["spans"]], "torch" in sys.modules]))
"""


def settings(profile="cpu", **models):
    return Config.model_validate({"profile": profile, "models": models}).models


def test_what_ships_is_small_holds_no_pickle_and_has_cards():
    files = list(SHIPPED.iterdir())
    assert sum(file.stat().st_size for file in files) <= 40_000_000
    assert {file.suffix for file in files} == {".safetensors", ".json", ".md"}
    for name in "four_ms", "meanings", "opqrst":
        assert (
            read_card(name)["base_model"]["licence"] == "Apache-2.0" and "ACI-Bench" in read_card(name)["public_data"]
        )


@pytest.mark.parametrize(("task", "label"), [("four_ms", "mobility"), ("opqrst", "chief_complaint")])
def test_a_first_use_downloads_nothing_and_needs_no_torch(task, label, tmp_path):
    empty = {"CHARTSIFT_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", FIRST_USE, task], env=os.environ | empty, capture_output=True, check=True
    )
    labels, has_torch = json.loads(done.stdout)
    assert label in labels and not has_torch and not (tmp_path / "hub").exists()


def test_a_note_is_read_once_for_its_meanings_and_its_tags(tmp_path):
    runtime, text = Runtime(settings(), CallCache(tmp_path / "calls.sqlite")), "Res fell.\nGave Tylenol 650 mg. " * 30
    folder = resolve("builtin:four_ms").folder
    runtime.reader().read([text], ["Incident Note"], ["n1"])
    runtime.calls.reached.clear()
    assert tag(runtime.tagger(folder), [Unit(text, "n1")]) == tag(Tagger(folder, "cpu"), [Unit(text)]) != [[]]
    assert not runtime.calls.reached


def test_a_language_model_takes_part_only_where_a_site_asks_for_one():
    task = load_task("four_ms")
    always = task.model_copy(update={"reviser": task.reviser.model_copy(update={"always": True})})
    assert kind_of(task).models(settings(), True) == {"base": "builtin:four_ms"}
    assert kind_of(always).models(settings(), True)["reviser"] == "google/flan-t5-base"
    assert kind_of(task).models(settings(reviser="some/model"), True)["reviser"] == "some/model"
    assert kind_of(task).models(settings("gpu"), True)["base"] == "builtin:four_ms"
    assert kind_of(load_task("opqrst")).models(settings(language="some/model"), True)["reviser"] == "some/model"


def test_another_tagger_or_recipe_replaces_the_ready_made_one(tmp_path):
    (tmp_path / "four_ms.yaml").write_text("training: {first: {epochs: 20}}")
    assert kind_of(load_task("four_ms")).encoder(settings(tagger="some/encoder")) == "some/encoder"
    assert kind_of(load_task("four_ms", tmp_path)).encoder(settings()) == "sentence-transformers/all-MiniLM-L6-v2"
    with pytest.raises(UserError, match="No ready-made model"):
        resolve("builtin:mobility")


def test_a_sites_training_starts_from_it_and_keeps_how_it_reads(tmp_path):
    (tmp_path / "four_ms.yaml").write_text("training: {replay: 20, further: {epochs: 24}}\nreviser: {mode: off}")
    gold = [parse_markup(f"{name} needs the\n[zorbix](mobility) today") for name in ("Ann", "Bo", "Cy", "Di")]
    gold = [replace(example, split="train") for example in gold]
    runtime, registry = Runtime(settings()), CheckpointRegistry(tmp_path / "models")
    trainer = Trainer(kind_of(load_task("four_ms", tmp_path)), runtime, registry, gold)
    assert trainer.starter().weights.is_relative_to(tmp_path) and not registry.trained
    tagger, shipped = Tagger(trainer.from_gold().weights, "cpu"), Tagger(trainer.starter().weights, "cpu")
    [found] = tag(tagger, [Unit("Ed needs the\nzorbix today. Start Lasix")])
    assert [candidate[:3] for candidate in found if candidate.tagged] == [(13, 19, "mobility"), (33, 38, "medication")]
    assert tagger.passage_chars == shipped.passage_chars
    assert tagger.encode(["☒ fell\nagain"])[0].ids == shipped.encode(["x fell ¶ again"])[0].ids
