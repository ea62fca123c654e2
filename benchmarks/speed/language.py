"""Our use of a language model beside having the same model write JSON: the papers' way, and LangExtract's."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from measure import FOUR_MS, messages, row, span_f1, timed
from tagging import peer_for, piped
from transformers import pipeline

from chartsift.config import Config
from chartsift.core.example import Example, Span, in_split
from chartsift.core.findings import Outcome
from chartsift.kinds import kind_of
from chartsift.kinds.extraction import extract_notes
from chartsift.kinds.spans.json_reviser import read_reply
from chartsift.kinds.spans.prompts import render
from chartsift.learn.checkpoints import Checkpoint, CheckpointRegistry
from chartsift.learn.trainer import Trainer
from chartsift.models.hardware import dtype_name
from chartsift.models.hub import resolve
from chartsift.models.runtime import Runtime
from chartsift.tasks.load import starter_examples
from chartsift.tasks.task import Task
from chartsift.text.words import find_quote

MODEL = os.environ.get("BENCH_MODEL", "HuggingFaceTB/SmolLM2-360M-Instruct")
_DEFINITIONS = "\n".join(f"- {name}: {label.definition}" for name, label in FOUR_MS.labels.items())


def _ours(
    task: Task, models: dict[str, Any], examples: Sequence[Example], work: Path
) -> tuple[float, list[Outcome], Checkpoint]:
    runtime = Runtime(Config.model_validate({"models": models}).models)
    checkpoint = Trainer(kind_of(task), runtime, CheckpointRegistry(work / "registry")).starter()
    read = partial(extract_notes, checkpoint, [(example.note_id, example.text) for example in examples], runtime)
    read()  # loads the models; with no cache, nothing else is kept
    return *timed(read), checkpoint


def _always_asking() -> Task:
    """Validation data may find the model of no help and stop asking it, which would flatter the time."""
    return FOUR_MS.model_copy(update={"reviser": FOUR_MS.reviser.model_copy(update={"always": True})})


def _asked(outcomes: Sequence[Outcome]) -> str:
    return f"{sum(f.asked for outcome in outcomes for f in outcome.findings)} candidates put to the model"


def _writer() -> Any:
    writer = pipeline("text-generation", str(resolve(MODEL).folder), dtype=dtype_name("cpu"))

    def write(prompt: str, most: int) -> str:
        turns = writer([{"role": "user", "content": prompt}], max_new_tokens=most, do_sample=False)
        return str(turns[0]["generated_text"][-1]["content"])

    write("Hello", 1)
    return write


def _shown() -> list[Example]:
    return [example for example in in_split(starter_examples("four_ms"), "train") if len(example.spans) == 2][:3]


def reviser(data: Path, work: Path) -> None:
    examples = messages()[::20]
    ours, outcomes, checkpoint = _ours(_always_asking(), {"language": MODEL}, examples, work)
    assert checkpoint.weights
    tagger, write = peer_for(checkpoint.weights), _writer()
    exemplars = "\n".join(f"- {s.label}: {e.text[s.start : s.end]}" for e in _shown() for s in e.spans)

    def published() -> list[list[Span]]:
        found = []
        for example, spans in zip(examples, piped(tagger, [e.text for e in examples], 8), strict=True):
            if spans:
                lines = "\n".join(f"- {s.label}: {example.text[s.start : s.end]}" for s in spans)
                prompt = render(
                    "revise",
                    additions="",
                    definitions=_DEFINITIONS,
                    exemplars=exemplars,
                    candidates=lines,
                    text=example.text,
                )
                if (quotes := read_reply(write(prompt, 40 * len(spans) + 20), FOUR_MS)) is not None:
                    spans = [Span(*at, label) for quote, label in quotes for at in find_quote(example.text, quote)[:1]]
            found.append(spans)
        return found

    theirs, found = timed(published)
    scores = f"F1 {span_f1(examples, [o.kept for o in outcomes]):.3f} and {span_f1(examples, found):.3f}"
    row(f"Tagger and reviser, {len(examples)} messages", ours, theirs, f"{scores}; {_asked(outcomes)}")


def langextract(data: Path, work: Path) -> None:
    """Needs BENCH_SERVER, the URL of a server on this machine that calls its model `bench`."""
    import langextract as lx
    from langextract.providers.openai import OpenAILanguageModel

    url, examples = os.environ["BENCH_SERVER"], messages()[::12]
    models = {"language": "server:bench", "servers": {"bench": {"url": url, "model": "bench"}}}
    ours, outcomes, _ = _ours(_always_asking(), models, examples, work)
    shown = [
        lx.data.ExampleData(e.text, [lx.data.Extraction(s.label, e.text[s.start : s.end]) for s in e.spans])
        for e in _shown()
    ]
    extract = partial(
        lx.extract,
        [lx.data.Document(example.text, document_id=example.note_id) for example in examples],
        f"Extract these entities in the text's exact words.\n{_DEFINITIONS}",
        shown,
        model=OpenAILanguageModel("bench", "none", url, temperature=0, max_workers=4, max_output_tokens=200),
        use_schema_constraints=False,
        resolver_params={"suppress_parse_errors": True},
        show_progress=False,
    )
    theirs, documents = timed(lambda: {document.document_id: document.extractions or [] for document in extract()})
    found = [
        [
            Span(at.start_pos, at.end_pos, e.extraction_class)
            for e in documents[example.note_id]
            if (at := e.char_interval)
        ]
        for example in examples
    ]
    scores = f"F1 {span_f1(examples, [o.kept for o in outcomes]):.3f} and {span_f1(examples, found):.3f}"
    row(f"4Ms on one server, {len(examples)} messages", ours, theirs, f"{scores}; {_asked(outcomes)}")
