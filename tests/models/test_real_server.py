"""The server back end on llama.cpp and on Ollama, beside the same weights in process."""

import json
import os
import shutil

import llama_server
import ollama_server
import pytest
from fake_server import FakeServer
from fakes import THINKING_TEMPLATE, THINKING_TURNS
from sites import Site

from chartsift.config import Config
from chartsift.core.errors import UserError
from chartsift.models.connection import Connection
from chartsift.models.language import Question, Request, Sampling
from chartsift.models.ollama import find_model
from chartsift.models.runtime import Runtime
from chartsift.models.server_settings import Server

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 256
NOTE = Question("Ada fell. Did she fall? Answer yes or no.", ("yes", "no"))
QUESTIONS = [
    Question('Is "lunch" the name of a drug? Answer yes or no.', ("no", "yes")),
    Question('Is "walker" a mobility aid? Answer yes or no.', ("yes", "no")),
    Question("Which is a drug?\n(A) Haldol\n(B) lunch\nAnswer with a letter.", ("A", "B")),
]


def program(name, variable):
    lacking = f"needs {name} on PATH, or its path in {variable}; .ci/run installs it from conda-forge"
    return os.environ.get(variable) or shutil.which(name) or pytest.skip(lacking)


def llama_cpp(weights, *options):
    limits = ["--ctx-size", str(CONTEXT), "--parallel", "1", "--threads", "1"]
    return llama_server.serving(program("llama-server", "LLAMA_SERVER"), weights, *limits, *options)


def runtime_at(url, model="small", **models):
    servers = {"ward": {"url": url, "model": model}}
    return Runtime(Config.model_validate({"models": {"servers": servers, **models}}).models)


def model_at(*server, **models):
    return runtime_at(*server, **models).language("server:ward")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    llama_server.write_gguf(SMALL, path := tmp_path_factory.mktemp("gguf") / "small.gguf")
    yield path
    path.unlink()


@pytest.fixture(scope="module")
def llama_url(weights):
    with llama_cpp(weights, "--alias", "small") as url:
        yield url


@pytest.fixture(scope="module")
def ollama(weights, tmp_path_factory):
    with ollama_server.serving(program("ollama", "OLLAMA"), home := tmp_path_factory.mktemp("ollama"), CONTEXT) as real:
        real.upload(weights)
        real.create("small")
        yield real
    shutil.rmtree(home)


@pytest.fixture(params=["llama.cpp", "Ollama"])
def served(request):
    url = request.getfixturevalue("ollama").url if request.param == "Ollama" else request.getfixturevalue("llama_url")
    return model_at(url)


@pytest.fixture(scope="module")
def in_process():
    return Runtime(Config.model_validate({}).models).language(SMALL).choose(QUESTIONS)


def test_choose_agrees_with_the_same_weights_in_process(served, in_process):
    for theirs, ours in zip(served.choose(QUESTIONS), in_process, strict=True):
        assert theirs == pytest.approx(ours, abs=0.1)  # in process, the weights may be bfloat16


def test_generation_follows_a_schema_and_what_is_cut_off_fails(served):
    fields = {"colour": {"enum": ["red", "blue"]}}
    schema = {"type": "object", "properties": fields, "required": ["colour"], "additionalProperties": False}
    story = "Tell a long story about the sea."
    whole, cut = served.generate([Request(story, 20, schema, sampling=Sampling(1, 0.95, 30)), Request(story, 3)])
    assert json.loads(whole)["colour"] in ("red", "blue") and cut is None


def test_a_prompt_is_answered_at_half_the_context_and_up_to_its_end_and_fails_past_it(served):
    fillers = [CONTEXT // 2 - 43, CONTEXT - 50, CONTEXT - 35, 3 * CONTEXT]  # the rest of a prompt is 43 tokens
    answers = served.choose([NOTE._replace(prompt="Note:" + " word" * n + f"\n{NOTE.prompt}") for n in fillers])
    assert [answer is not None for answer in answers] == [True, True, False, False]


def test_ollama_s_own_repetition_penalty_does_not_reword_a_quotation(ollama):
    note = "Res c/o pain in left hip, pain 7/10, pain med given, pain 2/10."
    [reply] = model_at(ollama.url).generate([Request(f'Copy this sentence exactly: "{note}"', 40)])
    assert "pain in left hip, pain 7/10" in reply


def test_a_router_serves_a_checkpoint_before_it_has_loaded_the_model_and_keeps_its_revision(llama_url, weights):
    revision = runtime_at(llama_url).revision("server:ward")
    with llama_cpp(weights.parent) as url:
        assert runtime_at(url).language("server:ward", revision=revision).choose([NOTE])[0] is not None
        assert runtime_at(url).revision("server:ward") == revision


def test_a_model_that_always_thinks_is_given_room_on_llama_cpp(weights):
    with llama_cpp(weights, "--alias", "small", "--jinja", "--chat-template", THINKING_TEMPLATE) as url:
        assert model_at(url).generate([Request("Is blood red? Answer yes or no.", 5)]) == ["Yes."]


@pytest.mark.parametrize("opening", ["", "<think>"], ids=["the model opens the tag", "its template does"])
def test_a_model_that_always_thinks_is_given_room_on_ollama(ollama, opening):
    ollama.create("thinker", template=THINKING_TURNS + ollama_server.CHATML + opening, system="")
    assert model_at(ollama.url, "thinker").generate([Request("Is blood red? Answer yes or no.", 5)]) == ["Yes."]


@pytest.mark.parametrize("name", ["remote", "hf.co/ann/remote:Q4"])
def test_no_text_reaches_the_host_of_a_remote_model_until_that_is_allowed(ollama, name):
    with FakeServer() as far:
        ollama.create_remote(name, far)
        with pytest.raises(UserError, match=r"remote model, and Ollama may send patients' text to 127\.0\.0\.1"):
            model_at(ollama.url, name).choose([NOTE])
        assert far.bodies == []
        far.reply = lambda _: {"message": {"role": "assistant", "content": "Yes"}, "done": True, "done_reason": "stop"}
        assert model_at(ollama.url, name, allowed_hosts=["127.0.0.1"]).generate([Request(NOTE.prompt, 5)]) == ["Yes"]
        assert far.asked("Ada fell")


def test_no_text_reaches_a_remote_model_that_takes_the_name_in_the_middle_of_a_batch(ollama, monkeypatch):
    def swap(*_):
        """Stand in the gap between the check of the model and the request that follows it."""
        monkeypatch.undo()
        ollama.create_remote("swapped", far)
        return checked

    ollama.create("swapped")
    checked = find_model(Connection("", Server(url=ollama.url, model="swapped")), "swapped:latest")
    monkeypatch.setattr("chartsift.models.ollama.find_model", swap)
    with FakeServer() as far:
        with pytest.raises(UserError, match="replaced during the run"):
            model_at(ollama.url, "swapped").choose([NOTE])
        assert far.bodies == []


@pytest.mark.parametrize("name", ["renewed", "hf.co/ann/renewed:Q4"])
def test_ollama_s_revision_follows_what_the_model_is_and_not_when_it_was_stored(ollama, name):
    def store(**changes):
        ollama.create(name, **changes)
        return runtime_at(ollama.url, name).revision("server:ward")

    first = store()
    ollama.backdate(name)
    assert runtime_at(ollama.url, name).revision("server:ward") == first == store() != store(system="Be brief.")
    assert runtime_at(ollama.url, name).language("server:ward", revision=first).choose([NOTE]) == [None]


def test_a_task_gives_the_same_tables_through_either_back_end(llama_url, tmp_path):
    site, shapes = Site(tmp_path), []
    site.write(
        "tasks/visit.yaml",
        'kind: checklist\nitems:\n  cough: {definition: "A cough", cues: [cough]}\nreader: {sure: 1}\n',
    )
    site.write_notes([("a", "1", "2026-01-05", "She has a bad cough."), ("b", "2", "2026-01-06", "No cough today.")])
    for name in ("server:llama", SMALL):
        servers = f'[models.servers.llama]\nurl = "{llama_url}"\nmodel = "small"\n'
        site.write("chartsift.toml", f'[models]\nlanguage = "{name}"\n{servers}')
        assert site.run()["inferred"] == 2
        columns = "select table_name, column_name, data_type from information_schema.columns order by all"
        answers = "select note_id, section, item, answer, evidence_start, evidence_end from answers order by all"
        shapes.append([site.sql(columns), site.sql(answers), site.sql("select status from coverage")])
    assert shapes[0] == shapes[1] and [row[3] for row in shapes[0][1]] == ["present", "absent"]
