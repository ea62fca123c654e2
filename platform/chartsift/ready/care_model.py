"""Builds the model that finds the 4Ms and says what each word means."""

import random
from collections.abc import Iterator
from pathlib import Path

from chartsift.core.files import write_json
from chartsift.models.shipped import MEANINGS
from chartsift.ready.cards import card
from chartsift.ready.care_lessons import CARE, completed, labelled_lessons
from chartsift.ready.fitting import Schedule, fit
from chartsift.ready.histories import labelled_histories
from chartsift.ready.lessons import Lesson, blank_lesson, stored_lessons
from chartsift.ready.student import PASSAGE_CHARS, Student
from chartsift.ready.teacher import Teacher
from chartsift.ready.unlabelled import home_notes, long_term_care_prose, visit_notes
from chartsift.ready.variation import varied
from chartsift.surveillance.reading import headed_sections
from chartsift.text.passages import passages_to_read

TEACHER_SCHEDULE, STUDENT_SCHEDULE = Schedule(2, 1e-4, 640), Schedule(10, 3e-4, 1024)
_TAGGER_LAYERS = 4  # of the student's six
_UNLABELLED_SHARE = 0.4  # drawn anew for each epoch
_WORD_DROPOUT = 0.02  # low, since one hidden word such as `no` reverses a meaning
_DICTATED_HISTORIES = 500


def build_care_model(data: Path, homes: Path, work: Path, folder: Path) -> None:
    labelled = labelled_lessons(data)

    def teach() -> list[Lesson]:
        fit(teacher := Teacher(CARE), lambda _: labelled, TEACHER_SCHEDULE, work / "care_teacher.safetensors")
        lessons = [*labelled, *_unlabelled_lessons(data, homes)]
        return list(map(completed, lessons, teacher.probabilities(lessons)))

    taught = stored_lessons(work / "care_lessons.npz", teach)
    own, others = taught[: len(labelled)], taught[len(labelled) :]

    def draw_lessons(draw: random.Random) -> list[Lesson]:
        return varied([*own, *draw.sample(others, round(_UNLABELLED_SHARE * len(others)))], draw)

    student = Student(CARE, _TAGGER_LAYERS, _WORD_DROPOUT)
    fit(student, draw_lessons, STUDENT_SCHEDULE, work / "care_student.safetensors")
    student.write("four_ms", folder)
    public = ["Oregon", "ACI-Bench", "PriMock57", "NegEx"]
    for name, layers in ("four_ms", _TAGGER_LAYERS), (MEANINGS, student.layers - _TAGGER_LAYERS):
        write_json(folder / f"{name}.card.json", card(layers, own, others, public, TEACHER_SCHEDULE, STUDENT_SCHEDULE))


def _unlabelled_lessons(data: Path, homes: Path) -> Iterator[Lesson]:
    histories = [history.text for history in labelled_histories()[:_DICTATED_HISTORIES]]
    untyped = [(text, None) for text in (*long_term_care_prose(data), *visit_notes(data), *histories)]
    parts = [
        (heading, text[s.start : s.end])
        for text, kind in (*untyped, *home_notes(homes))
        for heading, s in headed_sections(text, kind)
    ]
    passages = passages_to_read([text for _, text in parts], PASSAGE_CHARS)
    for text, heading in {passage.text: parts[passage.unit][0] for passage in passages}.items():
        if len(text) <= 1.5 * PASSAGE_CHARS:
            yield blank_lesson(text, CARE, heading)
