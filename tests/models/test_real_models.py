"""Each model path on a real small model."""

import json

import pytest
from fakes import THINKING_TEMPLATE

from chartsift.config import Config
from chartsift.core.errors import UserError
from chartsift.core.files import read_json
from chartsift.core.findings import Candidate, Unit
from chartsift.kinds import load_task
from chartsift.kinds.spans.exemplars import Exemplars, MarkedWords
from chartsift.kinds.spans.json_reviser import revise_by_json
from chartsift.kinds.spans.reviser import Advisers
from chartsift.models.call_cache import CallCache
from chartsift.models.hardware import import_bitsandbytes
from chartsift.models.hub import Weights, resolve
from chartsift.models.language import Question, Request
from chartsift.models.local import LocalModel
from chartsift.models.runtime import Runtime
from chartsift.models.tagger import Tagger
from chartsift.models.tagger_training import TaggerTrainingSet, train_tagger
from chartsift.tasks.markup import parse_markup
from chartsift.tasks.schema import Recipe

T5, CAUSAL = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
# Shows SmolLM2 what a model that was trained to think knows: after an empty thought comes the answer.
EMPTY_THOUGHT = (
    "<|im_start|>user\nIs milk white? Answer yes or no.<|im_end|>\n"
    "<|im_start|>assistant\n<think>\n\n</think>\n\nYes.<|im_end|>\n"
)
PASSAGES = [parse_markup(text) for text in ("give [Haldol](medication) now", "uses a [cane](mobility)", "eats lunch")]


@pytest.fixture(scope="module")
def runtime():
    return Runtime(Config.model_validate({}).models)


@pytest.mark.parametrize(("name", "four_bit"), [(T5, False), (CAUSAL, False), (T5, True)])
def test_choose(name, four_bit):
    if four_bit:
        import_bitsandbytes()
        pytest.importorskip("bitsandbytes")
    model = Runtime(Config.model_validate({"models": {"four_bit": four_bit}}).models).language(name)
    prompts = [
        f"Text: The ball is {colour}.\nWhat colour is the ball? Answer in one word." for colour in ("red", "blue")
    ]
    red, blue, too_long = model.choose([Question(p, ("red", "blue")) for p in [*prompts, "stable. " * 9000]])
    assert red[0] > 0.5 > blue[0] and red.sum() == pytest.approx(1)
    assert too_long is None


def test_an_option_of_several_tokens_is_refused(runtime):
    with pytest.raises(UserError, match="not one token"):
        runtime.language(T5).choose([Question("?", ("yes", "nonweightbearing"))])


def test_a_reply_cut_off_is_no_reply(runtime):
    prompt = "Translate to German: The house is very small and the garden is green."
    whole, cut = runtime.language(T5).generate([Request(prompt, 40), Request(prompt, 2)])
    assert "Haus" in whole and cut is None


def test_generation_follows_a_schema(runtime):
    fields = {"colour": {"enum": ["red", "blue"]}}
    schema = {"type": "object", "properties": fields, "required": ["colour"], "additionalProperties": False}
    replies = runtime.language(CAUSAL).generate(
        [Request(f"Tell a story about {x}.", 20, schema) for x in ("sea", "fire")]
    )
    assert all(json.loads(reply)["colour"] in ("red", "blue") for reply in replies)


def test_exemplars_and_the_json_reviser(runtime):
    retriever = runtime.retriever(runtime.settings.retriever)
    exemplars = Exemplars.of(PASSAGES, retriever)
    [likeness] = exemplars.compare([MarkedWords("uses a walker", 7, 13)], retriever, 3)
    assert likeness.cosines["mobility"] > likeness.cosines["medication"] and likeness.nearest["mobility"] == ["cane"]
    advisers = Advisers(load_task("four_ms"), exemplars, retriever, [runtime.language(CAUSAL)], True)
    text = "stable. " * 600 + "Started Seroquel."
    [outcome] = revise_by_json([Unit(text)], [[Candidate(4808, 4816, "medication", 0.95)]], {}, advisers)
    assert outcome.status == "ok" and any("Seroquel" in text[f.start : f.end] for f in outcome.kept)


def test_the_published_recipe_keeps_the_epoch_with_the_best_recall(runtime, tmp_path):
    readings = []

    def recall(tagger):
        readings.append(tagger.read(["uses a cane"], [""])[0].tags)
        return [0.1, 0.9, 0.2][len(readings) - 1]

    recipe = Recipe(rate=1e-3, epochs=3, min_steps=0, batch_texts=2, keep="best_recall")
    start, labels = resolve(runtime.settings.retriever).folder, ["medication", "mobility"]
    train_tagger(start, labels, TaggerTrainingSet(PASSAGES, {}, recipe, 0), tmp_path, "cpu", recall)
    saved = Tagger(tmp_path, "cpu").read(["uses a cane"], [""])[0].tags
    assert min(range(3), key=lambda epoch: abs(saved - readings[epoch]).max()) == 1


@pytest.mark.parametrize("name", [CAUSAL, T5])
def test_a_model_that_means_to_say_something_else_gives_no_answer(runtime, caplog, name):
    assert runtime.language(name).choose([Question("Translate to German: The house is small.", ("red", "blue"))]) == [
        None
    ]
    assert "does not start with an option" in caplog.text


def copy_with(name, folder, files):
    """Return a folder that holds a hub model, with these files in place of its own."""
    for path in resolve(name).folder.iterdir():
        if path.is_file() and path.name not in files:
            (folder / path.name).symlink_to(path)
    for file, text in files.items():
        (folder / file).write_text(text)
    return Weights("copy", "copy", folder)


def test_a_models_own_penalties_and_bans_are_not_applied(runtime, tmp_path):
    request = Request("Repeat this text: no no pain and no no falls", 30)
    own = read_json(resolve(T5).folder / "generation_config.json")
    own |= {"repetition_penalty": 50.0, "no_repeat_ngram_size": 1, "min_length": 25, "num_beams": 3}
    penalized = LocalModel(
        copy_with(T5, tmp_path, {"generation_config.json": json.dumps(own)}), "cpu", False, CallCache()
    )
    assert penalized.generate([request]) == runtime.language(T5).generate([request]) != [None]


@pytest.mark.parametrize("opening", ["", "<think>\n"], ids=["the model opens the tag", "its template does"])
def test_a_model_with_no_switch_for_its_thinking_answers_at_once(tmp_path, opening):
    weights = copy_with(CAUSAL, tmp_path, {"chat_template.jinja": EMPTY_THOUGHT + THINKING_TEMPLATE + opening})
    model, prompt = LocalModel(weights, "cpu", False, CallCache()), "Is blood red? Answer yes or no."
    [reply] = model.generate([Request(prompt, 10)])  # its thought alone takes more
    assert reply and "think>" not in reply
    assert model.choose([Question(prompt, ("yes", "no"))])[0] is not None
