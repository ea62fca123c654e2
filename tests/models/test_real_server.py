"""The server back end on llama.cpp, beside the same weights in process."""

import json
import os
import shutil

import pytest
from llama_server import serving, write_gguf
from sites import Site

from chartsift.config import Config
from chartsift.models.language import Question, Request, Sampling
from chartsift.models.runtime import Runtime

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROGRAM = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs llama-server on PATH, or its path in LLAMA_SERVER")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    write_gguf(SMALL, path := tmp_path_factory.mktemp("gguf") / "small.gguf")
    yield path
    path.unlink()


@pytest.fixture(scope="module")
def url(weights):
    with serving(PROGRAM, weights, "--alias", "small", "--ctx-size", "512", "--parallel", "1", "--threads", "1") as url:
        yield url


@pytest.fixture
def runtime(url):
    return Runtime(Config.model_validate({"models": {"servers": {"llama": {"url": url, "model": "small"}}}}).models)


def test_choose_agrees_with_the_same_weights_in_process(runtime):
    questions = [
        Question('Is "lunch" the name of a drug? Answer yes or no.', ("no", "yes")),
        Question('Is "walker" a mobility aid? Answer yes or no.', ("yes", "no")),
        Question("Which is a drug?\n(A) Haldol\n(B) lunch\nAnswer with a letter.", ("A", "B")),
    ]
    served, local = (runtime.language(name).choose(questions) for name in ("server:llama", SMALL))
    for theirs, ours in zip(served, local, strict=True):
        assert theirs == pytest.approx(ours, abs=0.1)  # in process, the weights may be bfloat16


def test_a_router_that_has_loaded_nothing_yet_serves_a_checkpoint(runtime, weights):
    with serving(PROGRAM, weights.parent, "--ctx-size", "512", "--threads", "1") as url:
        router = Runtime(
            Config.model_validate({"models": {"servers": {"llama": {"url": url, "model": "small"}}}}).models
        )
        model = router.language("server:llama", revision=runtime.revision("server:llama"))
        assert model.choose([Question("Is snow white? Answer yes or no.", ("yes", "no"))])[0] is not None


def test_generation_follows_a_schema_and_what_is_cut_off_fails(runtime):
    fields = {"colour": {"enum": ["red", "blue"]}}
    schema = {"type": "object", "properties": fields, "required": ["colour"], "additionalProperties": False}
    story = "Tell a long story about the sea."
    whole, cut, too_long = runtime.language("server:llama").generate(
        [Request(story, 20, schema, sampling=Sampling(1, 0.95, 30)), Request(story, 3), Request("stable. " * 600, 9)]
    )
    assert json.loads(whole)["colour"] in ("red", "blue") and cut is None and too_long is None


def test_a_task_gives_the_same_tables_through_either_back_end(url, tmp_path):
    site, shapes = Site(tmp_path), []
    site.write(
        "tasks/visit.yaml",
        'kind: checklist\nitems:\n  cough: {definition: "A cough", cues: [cough]}\nreader: {sure: 1}\n',
    )
    site.write_notes([("a", "1", "2026-01-05", "She has a bad cough."), ("b", "2", "2026-01-06", "No cough today.")])
    for name in ("server:llama", SMALL):
        servers = f'[models.servers.llama]\nurl = "{url}"\nmodel = "small"\n'
        site.write("chartsift.toml", f'[models]\nlanguage = "{name}"\n{servers}')
        assert site.run()["inferred"] == 2
        columns = "select table_name, column_name, data_type from information_schema.columns order by all"
        answers = "select note_id, section, item, answer, evidence_start, evidence_end from answers order by all"
        shapes.append([site.sql(columns), site.sql(answers), site.sql("select status from coverage")])
    assert shapes[0] == shapes[1] and [row[3] for row in shapes[0][1]] == ["present", "absent"]
