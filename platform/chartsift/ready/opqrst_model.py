"""Builds the model that finds a history's chief complaint and its OPQRST phrases."""

import random
from pathlib import Path

from chartsift.core.files import write_json
from chartsift.ready.cards import card
from chartsift.ready.fitting import Schedule, fit
from chartsift.ready.histories import OPQRST, history_lessons, labelled_histories, swapped, taught_lessons
from chartsift.ready.lessons import Lesson, stored_lessons
from chartsift.ready.student import Student
from chartsift.ready.teacher import Teacher
from chartsift.ready.unlabelled import recombined, visit_notes
from chartsift.ready.variation import mistyped

TEACHER_SCHEDULE, STUDENT_SCHEDULE = Schedule(2, 1e-4, 512), Schedule(6, 3e-4, 768)
_LAYERS, _WORD_DROPOUT, _RECOMBINED = 6, 0.1, 1200
_UNLABELLED_SHARE = 0.6  # drawn anew for each epoch


def build_opqrst_model(data: Path, work: Path, folder: Path) -> None:
    labelled = history_lessons(histories := labelled_histories())

    def teach() -> list[Lesson]:
        fit(teacher := Teacher(OPQRST), lambda _: labelled, TEACHER_SCHEDULE, work / "opqrst_teacher.safetensors")
        return taught_lessons(teacher, [*visit_notes(data), *recombined(histories, _RECOMBINED, random.Random(0))])

    others = stored_lessons(work / "opqrst_lessons.npz", teach)

    def draw_lessons(draw: random.Random) -> list[Lesson]:
        drawn = [
            *history_lessons(swapped(histories, draw)),
            *draw.sample(others, round(_UNLABELLED_SHARE * len(others))),
        ]
        return [mistyped(lesson, draw) for lesson in drawn]

    student = Student(OPQRST, _LAYERS, _WORD_DROPOUT)
    fit(student, draw_lessons, STUDENT_SCHEDULE, work / "opqrst_student.safetensors")
    student.write("opqrst", folder)
    about = card(_LAYERS, labelled, others, ["ACI-Bench", "PriMock57"], TEACHER_SCHEDULE, STUDENT_SCHEDULE)
    write_json(folder / "opqrst.card.json", about)
