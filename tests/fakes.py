"""Stand-ins for models, to drive logic tests."""

import numpy as np

from chartsift.kinds import load_task
from chartsift.kinds.spans.exemplars import Exemplars
from chartsift.kinds.spans.reviser import Advisers

# A chat template's opening, whose two turns lead SmolLM2 to think before it answers, whatever any switch says.
THINKING_TURNS = "".join(
    f"<|im_start|>user\nIs {thing} {asked}? Answer yes or no.<|im_end|>\n<|im_start|>assistant\n"
    f"<think>The user asks about {thing}. I know that {thing} is {colour}.</think>{answer}.<|im_end|>\n"
    for thing, asked, colour, answer in [("grass", "green", "green", "Yes"), ("coal", "white", "black", "No")]
)
THINKING_TEMPLATE = (
    THINKING_TURNS
    + "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    + "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


class Retriever:
    def embed(self, texts, owners=None):
        return np.ones((len(texts), 1), np.float32)


class Model:
    """`first` gives the probability of a question's first option, or None for a failed call."""

    def __init__(self, first=lambda prompt: 0.5, reply=lambda prompt: None):
        self.first, self.reply, self.prompts = first, reply, []

    def choose(self, questions):
        self.prompts += [question.prompt for question in questions]
        answers = [(self.first(question.prompt), len(question.options) - 1) for question in questions]
        return [None if p is None else np.array([p] + [(1 - p) / rest] * rest) for p, rest in answers]

    def generate(self, requests):
        self.prompts += [request.prompt for request in requests]
        return [self.reply(request.prompt) for request in requests]


def advisers(model, long_prompts=False):
    exemplars = Exemplars(["Haldol"], ["medication"], np.ones((1, 2, 1), np.float32))
    return Advisers(load_task("four_ms"), exemplars, Retriever(), [model], long_prompts)
