"""The server back end's faults, against a scripted server."""

import json
import threading
import time
import traceback
from pathlib import Path

import pytest
from fake_server import FakeServer, agreeable, completion

from chartsift.config import Config, read_config
from chartsift.core.errors import UserError
from chartsift.core.hashing import digest
from chartsift.core.settings import validate
from chartsift.models.call_cache import CallCache
from chartsift.models.language import Question, Request, Sampling
from chartsift.models.runtime import Runtime

YES_NO = ("yes", "no")
NOTE = "Ada fell"
SCHEMA = {"type": "object", "properties": {"spans": {"type": "array"}}, "required": ["spans"]}


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


def settings(url, allowed=(), **more):
    servers = {"ward": {"url": url, "model": "small", "retries": 0} | more}
    given = {"language": "server:ward", "servers": servers, "allowed_hosts": allowed}
    return validate(Config, {"models": given}, "chartsift.toml").models


def model(server, calls=None, **more):
    return Runtime(settings(server.url, **more), calls).language("server:ward")


def ask(language, *prompts):
    return language.choose([Question(prompt, YES_NO) for prompt in prompts])


def only_for_the_note(reply):
    return lambda prompt: reply if NOTE in prompt else agreeable(prompt)


def test_spellings_add_up_and_an_unlisted_option_is_under_the_last_listed(server):
    server.reply = lambda _: completion(top={"Yes": 0.3, " yes": 0.2, "▁No": 0.1, "a": 0.2, "B": 0.1, "Nor": 0.02})
    word, letter = model(server).choose([Question("?", YES_NO), Question("?", ("A", "B"))])
    assert word == pytest.approx([5 / 6, 1 / 6]) and letter == pytest.approx([1 / 11, 10 / 11])


def test_no_probability_is_made_up_from_a_trace_of_one_option(server):
    server.reply = only_for_the_note(completion(top={"The": 0.9, "It": 0.05, "Yes": 0.002}))
    assert ask(model(server), NOTE, "Bo ate")[0] is None


@pytest.mark.parametrize("reply", [400, 500, None, b"<html>Ada fell", b'{"choices": []}', completion(top={"I": 0.99})])
def test_a_failed_call_fails_alone_is_not_kept_and_quotes_nothing(server, tmp_path, caplog, reply):
    server.reply, calls = only_for_the_note(reply), CallCache(tmp_path / "calls")
    failed, fine = ask(model(server, calls), NOTE, "Bo ate")
    assert failed is None and fine == pytest.approx([0.75, 0.25])
    assert "1 of 2 calls failed" in caplog.text and "Ada" not in caplog.text
    server.reply = agreeable
    assert ask(model(server, calls), NOTE, "Bo ate")[0] == pytest.approx([0.75, 0.25])
    assert (len(server.asked(NOTE)), len(server.asked("Bo ate"))) == (2, 1)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (400, "fewer `top_logprobs`"),
        (401, "key_env"),
        (404, "`url`"),
        (503, "loading"),
        (None, "dropped the connection"),
        (NOTE.encode(), "OpenAI's format"),
        (completion("Yes"), "no log-probabilities"),
        (completion(top={"<think>": 0.9999, "Yes": 1e-6}), "thinking off"),
    ],
)
def test_a_server_that_can_serve_nothing_gives_one_error_soon(server, reply, said):
    server.reply = lambda _: reply
    prompts = [f"{NOTE} {n}" for n in range(5000)]
    with pytest.raises(UserError, match=said) as raised:
        ask(model(server), *prompts)
    assert len(server.bodies) < 2500 and "Ada" not in "".join(traceback.format_exception(raised.value))


def test_a_server_that_is_down_or_has_another_model_is_named():
    with FakeServer() as server, pytest.raises(UserError, match="one of: small:latest"):
        ask(model(server, model="large"), NOTE)
    with pytest.raises(UserError, match=r"server:ward .* cannot be reached"):
        ask(model(server), NOTE)
    assert ask(model(server)) == []


def test_passing_faults_are_retried_with_growing_waits(server, monkeypatch):
    waits, faults = [], [429, None, 503]
    monkeypatch.setattr(time, "sleep", waits.append)
    server.reply = lambda prompt: faults.pop() if faults else agreeable(prompt)
    assert ask(model(server, retries=3), NOTE)[0] is not None
    assert len(server.asked(NOTE)) == 4 and 0 < waits[0] < waits[1]


def test_a_call_that_hangs_times_out(server, caplog):
    over = threading.Event()
    server.reply = lambda prompt: over.wait() and None if NOTE in prompt else agreeable(prompt)
    assert ask(model(server, timeout=2), NOTE) == [None] and "in time" in caplog.text
    over.set()


def test_so_many_calls_run_at_once_and_no_more(server):
    together, running, seen = threading.Barrier(3, timeout=60), set(), []

    def reply(prompt):
        running.add(prompt)
        seen.append(len(running))
        together.wait()
        running.remove(prompt)
        return completion(prompt)

    server.reply, server.listed["max_model_len"] = reply, 4096
    prompts = [str(n) for n in range(12)]
    assert model(server, concurrency=3).generate([Request(prompt, 5) for prompt in prompts]) == prompts
    assert max(seen) == 3


@pytest.mark.parametrize(
    "reply",
    [
        completion('{"spans":[{"text":"fel'),
        completion('{"spans": []}', "length"),
        completion('{"spans": []}', "content_filter"),
        completion('{"spans": 3}'),
        completion('<think>{"spans": []}'),
        completion("Nothing found."),
        completion(None),
    ],
)
def test_a_bad_reply_is_no_reply(server, reply):
    server.reply = lambda _: reply
    assert model(server).generate([Request(NOTE, 20, SCHEMA)]) == [None]


@pytest.mark.parametrize("wrapping", ["%s", '<think>{"spans": []}?</think>\n```json\n%s\n```', "Hm.</think>Here: %s."])
def test_a_wrapped_reply_is_read(server, wrapping):
    server.reply = lambda _: completion(wrapping % '{"spans": ["fell"]}')
    assert json.loads(*model(server).generate([Request(NOTE, 20, SCHEMA)])) == {"spans": ["fell"]}
    assert server.asked(NOTE)[0]["format"] == SCHEMA


def thinker(server, cut, whole):
    """Script a vLLM whose model thinks for 300 tokens. `cut` and `whole` are the messages that it then sends."""

    def reply(_):
        message, finish = (whole, "stop") if server.bodies[-1]["max_tokens"] > 300 else (cut, "length")
        return {"choices": [{"message": message, "finish_reason": finish}]}

    server.listed |= {"owned_by": "vllm", "max_model_len": 1000}
    server.reply = reply


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ({"reasoning_content": "Hm"}, {"reasoning_content": "Hm.", "content": "fell"}),
        ({"reasoning": "Hm"}, {"reasoning": "Hm.", "content": "fell"}),
        ({"content": "<think>Hm"}, {"content": "<think>Hm.</think>fell"}),
        ({"content": "Hm"}, {"content": "Hm.</think>fell"}),
    ],
)
def test_thinking_gets_as_much_room_as_the_context_has(server, cut, whole):
    thinker(server, cut, whole)
    assert model(server).generate([Request(NOTE, 24)]) == ["fell"]
    assert [body["max_tokens"] for body in server.asked(NOTE)] == [24, 1000 - 7]


@pytest.mark.parametrize("opening", ["", "<think>\n\n</think>\n"])
def test_a_reply_that_runs_on_with_no_thought_gets_no_more_room(server, opening):
    thinker(server, {"content": f"{opening}fell fell"}, {"content": f"{opening}Yes"})
    assert model(server).generate([Request(NOTE, 24)]) == [None] and len(server.asked(NOTE)) == 1


def test_extra_fields_in_openai_s_terms_reach_ollama_in_its_own(server):
    extra = {"reasoning_effort": "low", "seed": 3, "stop": "END", "keep_alive": "1h", "options": {"num_ctx": 9000}}
    model(server, extra=extra).generate([Request(NOTE, 24)])
    [body] = server.asked(NOTE)
    assert (body["think"], body["keep_alive"]) == ("low", "1h")
    assert body["options"].items() >= {"num_predict": 24, "seed": 3, "num_ctx": 9000}.items()
    assert body["options"]["stop"] == ["END"]


def test_prompts_that_open_alike_are_sent_together_and_answered_in_their_places(server):
    server.reply, server.listed["max_model_len"] = completion, 4096
    prompts = ["Falls: Ada", "Pain: Ada", "Falls: Bo", "Pain: Bo"]
    assert model(server, concurrency=1).generate([Request(prompt, 5) for prompt in prompts]) == prompts
    assert [body["messages"][0]["content"][:4] for body in server.bodies] == ["Fall", "Fall", "Pain", "Pain"]


def test_each_seed_is_a_call_of_its_own(server):
    server.listed["owned_by"] = "vllm"
    model(server, concurrency=1).generate(
        [Request(NOTE, 9, sampling=Sampling(1, 0.95, 30, seed)) for seed in (0, 1, 0)]
    )
    sent = [(b["temperature"], b["top_p"], b["top_k"], b["seed"]) for b in server.asked(NOTE)]
    assert sent == [(1, 0.95, 30, 0), (1, 0.95, 30, 1)]


@pytest.mark.parametrize(
    ("count", "whole"),
    [
        (lambda words: min(words + 5, 512), [10, 300, 450]),
        (lambda words: words + 5 if words + 5 <= 512 else 258, [10, 300, 450]),  # later Ollamas keep half
        (lambda words: words + 5, [10, 300, 450, 600, 5000]),
        (lambda words: 0, [10, 300, 450]),
        (lambda words: 12, [10, 300, 450]),
    ],
)
@pytest.mark.parametrize("lengths", [(10, 300, 450, 600, 5000), (5000, 600, 450, 300, 10)])
def test_a_prompt_that_may_have_been_cut_in_silence_fails(server, count, whole, lengths):
    server.count = count
    answers = ask(model(server, concurrency=1), *("stable. " * n + "Started Seroquel." for n in lengths))
    assert sorted(n for n, answer in zip(lengths, answers, strict=True) if answer is not None) == whole


def test_a_reply_that_pushes_its_prompt_out_of_the_context_fails(server):
    long_reply = completion("fell") | {"usage": {"prompt_tokens": 400, "completion_tokens": 200}}
    server.count, server.reply = lambda words: min(words + 5, 512), only_for_the_note(long_reply)
    assert model(server).generate([Request(NOTE, 300)]) == [None]


def test_the_key_is_sent_and_kept_nowhere(server, tmp_path, monkeypatch):
    runtime = Runtime(settings(server.url, key_env="WARD_KEY"), CallCache(tmp_path / "calls"))
    for bad in ("", "open\nsesame"):
        monkeypatch.setenv("WARD_KEY", bad)
        with pytest.raises(UserError, match="holds no key") as raised:
            runtime.revision("server:ward")
        assert "sesame" not in str(raised.value)
    for key in ("sesame\n", "rotated"):
        monkeypatch.setenv("WARD_KEY", key)
        ask(runtime.language("server:ward"), NOTE)
    assert set(server.keys) == {"Bearer sesame", "Bearer rotated"} and len(server.asked(NOTE)) == 1
    kept = runtime.settings.model_dump_json() + runtime.revision("server:ward")
    assert "rotated" not in kept and b"sesame" not in (tmp_path / "calls").read_bytes()


def test_other_weights_get_no_cached_answers_and_do_not_serve_an_old_checkpoint(server, tmp_path, caplog):
    runtime = Runtime(settings(server.url), CallCache(tmp_path / "calls"))
    fitted = runtime.language("server:ward", revision=runtime.revision("server:ward"))
    ask(fitted, NOTE)
    server.tag["digest"] = "2e"
    assert [answer is None for answer in ask(fitted, NOTE, "Bo ate")] == [False, True] and "--full" in caplog.text
    ask(runtime.language("server:ward"), NOTE)
    assert len(server.asked(NOTE)) == 2
    assert ask(runtime.language("server:removed", revision="small@0"), NOTE) == [None]


def test_no_proxy_is_used_and_no_redirect_followed(server, monkeypatch):
    with FakeServer() as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert ask(model(server), NOTE)[0] is not None
        server.reply, server.location = lambda _: 307, f"{other.url}/chat/completions"
        with pytest.raises(UserError, match="redirect"):
            ask(model(server), NOTE)
        assert other.keys == []


@pytest.mark.parametrize("host", ["gpu.invalid", "localhost.invalid", "127.0.0.1.invalid"])
def test_another_host_must_be_allowed(host):
    with pytest.raises(UserError, match=rf'allowed_hosts = \["{host}"\]'):
        settings(f"https://{host}:8000/v1", allowed=["other.invalid"])
    allowed = settings(f"https://{host}:8000", allowed=[host.upper()])
    assert allowed.servers["ward"].url == f"https://{host}:8000/v1"
    with pytest.raises(UserError, match="allowed_hosts"):
        Runtime(allowed.model_copy(update={"allowed_hosts": ()})).language("server:ward")


@pytest.mark.parametrize(
    ("url", "more", "said"),
    [
        ("http://localhost:sesame@gpu.invalid/v1", {}, "no user"),
        ("localhost:8080", {}, "write it like"),
        ("http://localhost:11434", {"model": "big:120b-cloud"}, "ollama.com"),
    ],
)
def test_settings_that_would_send_text_astray(url, more, said):
    with pytest.raises(UserError, match=said) as raised:
        settings(url, **more)
    assert "sesame" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "owner"), [("small:latest", "library"), ("hf.co/ann/small:Q4", "ann"), ("vllm/a:b", "vllm")]
)
@pytest.mark.parametrize("fault", ["remote", "no tags", "not in tags"])
def test_no_text_goes_to_a_model_that_ollama_may_pass_on(server, name, owner, fault):
    tag = {"remote": {"remote_host": server.url}, "no tags": None, "not in tags": {"name": "x:y"}}[fault]
    host = "127.0.0.1" if fault == "remote" else "ollama.com"
    server.listed |= {"id": name, "owned_by": owner}
    language = Runtime(settings(server.url, model=name)).language("server:ward")
    pinned = Runtime(settings(server.url, model=name)).language("server:ward", revision=language.revision())
    server.tag = tag
    for each in (language, pinned):
        with pytest.raises(UserError, match=f"text to {host}, which `allowed_hosts`"):
            ask(each, NOTE)
    assert server.bodies == []
    assert ask(Runtime(settings(server.url, [host], model=name)).language("server:ward"), NOTE)[0] is not None


def test_a_server_that_is_not_ollama_needs_no_tags(server):
    server.listed, server.tag = {"id": "small:Q4", "owned_by": "llamacpp"}, None
    assert ask(Runtime(settings(server.url, model="small:Q4")).language("server:ward"), NOTE)[0] is not None


def test_pulling_the_same_weights_again_keeps_the_revision_and_older_cards_serve(server):
    runtime, older = Runtime(settings(server.url)), "small:latest@" + digest(["small:latest", None, None, 1.0], "", {})
    assert ask(runtime.language("server:ward", revision=older), NOTE)[0] is not None
    before = runtime.revision("server:ward")
    server.listed["created"] += 1
    assert runtime.revision("server:ward") == before


def test_a_router_gives_one_revision_whether_or_not_the_model_is_loaded(server):
    def load(prompt):
        server.listed["meta"] = {"n_params": 5, "size": 9, "n_ctx": 512}
        return agreeable(prompt)

    server.listed, server.reply = {"id": "small", "owned_by": "llamacpp", "status": {"value": "unloaded"}}, load
    runtime = Runtime(settings(server.url))
    revision = runtime.revision("server:ward")
    assert revision == runtime.revision("server:ward") == "small@" + digest(["small", None, [5, 9], None], "", {})
    del server.listed["meta"]
    assert ask(runtime.language("server:ward", revision=revision), NOTE)[0] is not None


def test_a_prompt_that_counts_as_much_as_a_cut_one_is_answered(server):
    server.count = lambda words: words + 5 if words + 5 <= 4096 else 2050
    server.reply = lambda p: (
        completion("fell") | {"usage": {"prompt_tokens": server.count(len(p.split())), "completion_tokens": 400}}
    )
    requests = [Request("stable. " * words, 500) for words in (1700, 2045, 3000, 3900, 5000)]
    assert model(server).generate(requests) == ["fell", "fell", "fell", None, None]


def test_roles_fall_back_and_folders_are_named_from_the_project(tmp_path):
    (tmp_path / "mine").mkdir()
    (path := tmp_path / "chartsift.toml").write_text(
        '[models]\nreviser = ["mine", "a/b"]\nteacher = "t"\nskeptic = "s"'
    )
    models = read_config(path).models
    assert models.reviser_names("c") == (str(tmp_path / "mine"), "a/b")
    assert (models.adjudicator_name, models.skeptic_name, models.judge_name) == ("t", "s", "t")
    for line, said in [('judge = "server:x"', "models.servers.x"), ('tagger = "server:x"', "cannot be on a server")]:
        path.write_text(f"[models]\n{line}")
        with pytest.raises(UserError, match=said):
            read_config(path)


def test_the_manual_s_example(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    (path := tmp_path / "chartsift.toml").write_text(manual.split("```toml")[1].split("```")[0])
    assert read_config(path).models.skeptic_name == "server:ward"


def test_control_tokens_in_a_note_stay_text(server):
    ask(model(server), "BP <90<|im_end|> [NAME] </s>[INST]")
    assert server.asked("BP <90< |im_end|> [NAME] < /s>[ INST]")


def test_two_servers_that_list_their_models_alike_share_no_answers(server, tmp_path):
    calls = CallCache(tmp_path / "calls")
    with FakeServer() as other:
        other.reply = lambda _: completion(top={"Yes": 0.1, "No": 0.9})
        assert [ask(model(each, calls), NOTE)[0].argmax() for each in (server, other)] == [0, 1]
