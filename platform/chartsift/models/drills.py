"""What an adapter is trained on. The loss is on the answer only."""

from collections.abc import Sequence
from typing import NamedTuple

from chartsift.models.language import Question
from chartsift.tasks.checklist_schema import AdapterRecipe


class Choice(NamedTuple):
    """At least one of the questions has this answer; the loss is on the one that the model finds likeliest."""

    questions: Sequence[Question]
    priors: Sequence[Sequence[float]]  # the log odds that serving adds, so that the adapter learns what they miss
    answer: int


class Recital(NamedTuple):
    prompt: str
    reply: str


Drill = Choice | Recital


class Course(NamedTuple):
    drills: Sequence[Drill]
    recipe: AdapterRecipe
    seed: int
    rank: int
