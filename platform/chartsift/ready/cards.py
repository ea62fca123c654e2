"""Describes what a ready-made model was trained from, for the card that ships beside it."""

from collections.abc import Sequence
from typing import Any

from chartsift.core.hashing import digest
from chartsift.models.hub import resolve
from chartsift.ready.fitting import Schedule
from chartsift.ready.lessons import Lesson
from chartsift.ready.student import STUDENT
from chartsift.ready.teacher import TEACHER

_CREDITS = {
    "Oregon": "Long-term-care complaint findings, from The Oregonian/OregonLive, MIT licence; no labels were used",
    "ACI-Bench": "Visit notes, from Yim et al., CC BY 4.0; no labels were used",
    "PriMock57": "Consultation notes, from Babylon Health, CC BY 4.0; no labels were used",
    "NegEx": "Half of the sentences of the NegEx/ConText kit, from Chapman et al., Apache-2.0, with their labels",
}


def card(
    layers: int, labelled: Sequence[Lesson], taught: Sequence[Lesson], public: Sequence[str], *schedules: Schedule
) -> dict[str, Any]:
    """Return a model's card. `schedules` are the teacher's and the student's."""
    teacher, base = (
        {"name": name, "revision": resolve(name).revision, "licence": "Apache-2.0", **schedule._asdict()}
        for name, schedule in zip((TEACHER, STUDENT), schedules, strict=True)
    )
    return {
        "layers": layers,
        "base_model": base,
        "teacher": teacher,
        "examples": {
            "passages": len(labelled),
            "hash": digest([lesson.text for lesson in labelled]),
            "labels": "synthetic and model-labelled, apart from any public set below",
        },
        "labelled_by_the_teacher": {"passages": len(taught)},
        "public_data": {name: _CREDITS[name] for name in public},
    }
