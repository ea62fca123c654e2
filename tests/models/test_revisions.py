"""A checkpoint gets the revisions on its card, or failures. The models here are folders that are never loaded."""

import shutil

import pytest

from chartsift.config import Config
from chartsift.kinds import kind_of, load_task
from chartsift.kinds.extraction import extract_notes
from chartsift.learn.checkpoints import CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.hub import ADAPTER_FILES, is_here, resolve
from chartsift.models.language import Question, Request
from chartsift.models.local import LocalModel
from chartsift.models.retriever import Retriever
from chartsift.models.runtime import MissingModelError, Runtime

OLD, NEW, ABSENT = "a" * 40, "b" * 40, "c" * 40


def write_model(folder, weights):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"config.json": "{}", "tokenizer.json": "{}", "model.safetensors": weights}.items():
        (folder / name).write_text(text)
    return str(folder)


def runtime_with(**models):
    return Runtime(Config.model_validate({"models": models}).models)


def answer(runtime, *model):
    return runtime.language(*model).generate([Request("?", 5)])[0]


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A hub cache with two snapshots of `ward/small`, and no network. Each model answers with its weights."""

    def weights_of(model, *_):
        yield [(0, (model._weights.folder / "model.safetensors").read_bytes())]

    def offline(*_, **__):
        raise OSError

    repository = tmp_path / "hub" / "models--ward--small"
    write_model(repository / "snapshots" / OLD, "old!")
    write_model(repository / "snapshots" / NEW, "new!")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(NEW)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    monkeypatch.setattr(LocalModel, "_generate", weights_of)
    monkeypatch.setattr(Retriever, "_run_in_torch", weights_of)
    return repository


def test_a_card_keeps_its_snapshot_after_the_hub_model_is_updated(tmp_path):
    runtime = runtime_with()
    for name in ADAPTER_FILES:
        (tmp_path / name).touch()
    assert answer(runtime, "ward/small") == "new!"
    assert answer(runtime, "ward/small", None, OLD) == answer(runtime, "ward/small", tmp_path, OLD) == "old!"
    assert runtime.retriever("ward/small", OLD).embed(["?"]).astype("float16").tobytes() == b"old!"
    assert runtime.language("ward/small", None, NEW) is runtime.language("ward/small")


def test_a_snapshot_that_is_not_cached_is_fetched_or_its_calls_fail(hub, monkeypatch, caplog):
    runtime = runtime_with()
    assert is_here("ward/small", OLD) and not is_here("ward/small", ABSENT)
    assert answer(runtime, "ward/small", None, ABSENT) is None and "Restore that model" in caplog.text
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda _, revision, **__: write_model(hub / "snapshots" / revision, "got")
    )
    assert answer(runtime, "ward/small", None, ABSENT) == "got"


def test_a_folder_that_has_changed_answers_nothing_until_it_is_restored(tmp_path):
    runtime, name = runtime_with(), write_model(tmp_path / "mine", "first")
    fitted = runtime.revision(name)
    assert answer(runtime, name, None, fitted) == "first"
    write_model(tmp_path / "mine", "the second")
    assert runtime.language(name, None, fitted).choose([Question("?", ("yes", "no"))]) == [None]
    assert answer(runtime, name) == "the second"
    with pytest.raises(MissingModelError, match="mine is not the model"):
        runtime.retriever(name, fitted)
    write_model(tmp_path / "mine", "first")
    assert answer(runtime, name, None, fitted) == "first"


def test_a_folder_that_moved_with_its_project_is_found_by_its_content(tmp_path):
    fitted = resolve(name := write_model(tmp_path / "mine", "first")).revision
    moved = shutil.move(name, tmp_path / "moved")
    assert answer(runtime_with(language=str(moved)), name, None, fitted) == "first"
    assert answer(runtime_with(), name, None, fitted) is None


def test_a_checkpoint_whose_retriever_has_changed_fails_its_notes(tmp_path):
    runtime = runtime_with(language="ward/small", retriever=write_model(tmp_path / "mine", "first"))
    checkpoint = Trainer(kind_of(load_task("radiology")), runtime, CheckpointRegistry(tmp_path / "models")).starter()
    write_model(tmp_path / "mine", "the second")
    (outcome,) = extract_notes(checkpoint, [("1", "A nodule.")], runtime)
    assert outcome.status == "failed" and "mine is not the model" in outcome.reason
