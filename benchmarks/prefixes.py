"""What reading a shared prefix once saves on the few-shot prompts, and whether it changes the answers.

python benchmarks/prefixes.py MODEL [--url URL] [--texts 12]

In process, the baseline is the same calls with no prefix named. A server decides for itself what it reuses, so its
baseline is the same calls one by one, in the order of the texts.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from chartsift.config import Config
from chartsift.kinds import load_task
from chartsift.kinds.checklist.prompts import ItemText, Shot, questions_about
from chartsift.kinds.phrases.few_shot import pick_worked
from chartsift.kinds.phrases.templates import render_prompt
from chartsift.models.language import HARMLESS, Question, Request
from chartsift.models.runtime import Runtime
from chartsift.tasks.load import starter_examples
from chartsift.text.passages import one_line

_SHOTS, _ITEMS = 5, 3
_ONE_WORD = {"enum": ["found", "none"]}  # a reply of a few tokens, so that the time is that of reading the prompt


def mobility_questions(count: int) -> list[Question]:
    """Return five-shot questions about each text, for each of three items with its own worked examples."""
    task = load_task("mobility")
    texts = iter(one_line(e.text) for e in starter_examples("four_ms") if 100 < len(e.text) < 250)
    shots = {
        item: [Shot(ItemText(item, next(texts)), task.options_of(item)[n % 3]) for n in range(_SHOTS)]
        for item in list(task.items)[:_ITEMS]
    }
    asked = [next(texts) for _ in range(count)]
    return [q for text in asked for item in shots for q in questions_about(task, ItemText(item, text), shots[item])]


def opqrst_requests(count: int) -> list[Request]:
    """Return the reasoning prompt about each history, for each of three slots."""
    task, examples = load_task("opqrst"), starter_examples("opqrst")
    worked, requests = pick_worked(task, examples), []
    for history in [one_line(e.text) for e in examples if 250 < len(e.text) < 500][:count]:
        for slot in task.slots[:_ITEMS]:
            prompt = str(render_prompt("reasoning", task, slot, "pain", history=history, examples=worked[slot])).strip()
            requests.append(Request(prompt, 8, _ONE_WORD, prefix=prompt[: prompt.rfind("\n\n") + 1]))
    return requests


def compare(what: str, ask: Callable[[Sequence[Any]], list[Any]], calls: Sequence[Any], served: bool) -> None:
    started = time.perf_counter()
    plain = [ask([call])[0] for call in calls] if served else ask([call._replace(prefix="") for call in calls])
    between = time.perf_counter()
    reused = ask(calls)
    before, after = between - started, time.perf_counter() - between
    pairs = [(a, b) for a, b in zip(plain, reused, strict=True) if a is not None and b is not None]
    same = sum(a == b if isinstance(a, str) else a.argmax() == b.argmax() for a, b in pairs)
    gap = max((float(np.abs(a - b).max()) for a, b in pairs if not isinstance(a, str)), default=0)
    share = sum(len(call.prefix) for call in calls) / sum(len(call.prompt) for call in calls)
    print(
        f"{what} ({share:.0%} prefix): {before:.1f} s, then {after:.1f} s, {before / after:.1f} times as fast; "
        f"{len(pairs)} of {len(calls)} answered, {same} alike, largest gap {gap:.4f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a hub name, or the name that the server lists")
    parser.add_argument("--url")
    parser.add_argument("--texts", type=int, default=12)
    given = parser.parse_args()
    servers = {"timed": {"url": given.url, "model": given.model, "concurrency": 1}} if given.url else {}
    runtime = Runtime(Config.model_validate({"models": {"servers": servers}}).models)
    model = runtime.language("server:timed" if servers else given.model)
    model.generate([Request(HARMLESS, 8, _ONE_WORD)])  # loading is not timed
    compare("mobility, five-shot", model.choose, mobility_questions(given.texts), bool(servers))
    compare("OPQRST, reasoning", model.generate, opqrst_requests(given.texts), bool(servers))


if __name__ == "__main__":
    main()
