"""Varies lessons in ways that change no meaning, so that a student learns meanings and not particular surroundings."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chartsift.models.heads import NONE
from chartsift.ready.care_lessons import CARE
from chartsift.ready.lessons import TAGS, Lesson, blank_lesson, teach
from chartsift.ready.student import PASSAGE_CHARS
from chartsift.surveillance.vocabulary import read_vocabulary
from chartsift.text.patterns import read_data_file

_HERE = Path(__file__).parent
_SURROUNDINGS = read_data_file(_HERE / "surroundings.yaml")
_RARE_DRUGS, _NO_DRUGS = (
    (_HERE / name).read_text(encoding="utf-8").splitlines()[1:] for name in ("drug_names.txt", "other_names.txt")
)
_VOCABULARY = read_vocabulary()
_COMMON_DRUGS = [
    *_VOCABULARY.drugs,
    *(b for own in _VOCABULARY.drugs.values() for b in own[:2]),
    *_VOCABULARY.drug_classes,
]
_OUTSIDE, _NO_CONCEPT, _DRUG = CARE.column(TAGS, "O"), CARE.column("concept", NONE), CARE.column("concept", "drug")
_BEGINS_DRUG, _AFFIRMED = CARE.column(TAGS, "B-medication"), CARE.column("assertion", "affirmed")


def varied(lessons: Sequence[Lesson], draw: random.Random) -> list[Lesson]:
    """Return copies with other drugs, names, times, line breaks and typing slips, and with harmless neighbours.

    A neighbour tells no news, which teaches that a form or a standing order changes nothing about the words beside it.
    """
    copies = [_surrounded(mistyped(_renamed(lesson, draw), draw), draw) for lesson in lessons]
    draw.shuffle(copies)
    # Under a section's name, which is in lower case, a neighbour would mean something else.
    alone, free = ([lesson for lesson in copies if lesson.heading.islower() == wanted] for wanted in (True, False))
    free = [lesson._replace(heading="") if draw.random() < 0.25 else lesson for lesson in free]
    news, quiet = ([lesson for lesson in free if _tells_news(lesson) == wanted] for wanted in (True, False))
    for position, lesson in enumerate(quiet):
        if position < len(news) and draw.random() < 0.6 and len(news[position].text + lesson.text) < PASSAGE_CHARS:
            news[position] = _joined(news[position], lesson, draw)
        else:
            alone.append(lesson)
    return news + alone


def mistyped(lesson: Lesson, draw: random.Random) -> Lesson:
    """Drop, double or swap a letter in a few of the words that are long enough to stay readable."""
    words = list(lesson.words)
    for number, word in enumerate(words):
        if len(word) > 7 and draw.random() < 0.025 and (length := len(word.rstrip())) > 6:
            at = draw.randrange(1, length - 2)
            slip = draw.choice([word[at], word[at] * 2 + word[at + 1], word[at + 1] + word[at]])
            words[number] = word[:at] + slip + word[at + 2 :]
    return lesson._replace(words=words)


def _tells_news(lesson: Lesson) -> bool:
    return bool(((lesson.targets[:, _NO_CONCEPT] < 0.5) & (lesson.targets[:, _AFFIRMED] > 0.5)).any())


def _renamed(lesson: Lesson, draw: random.Random) -> Lesson:
    """Put other drugs in the place of some, and rare words that are no drugs in the place of some long plain ones."""
    is_drug = (lesson.targets[:, _DRUG] > 0.8) & (lesson.targets[:, _BEGINS_DRUG] > 0.5)
    is_plain = np.minimum(lesson.targets[:, _OUTSIDE], lesson.targets[:, _NO_CONCEPT]) > 0.97
    goes_on = np.append(lesson.targets[1:, _DRUG] > 0.3, False)
    for number, word in reversed(list(enumerate(lesson.words))):
        bare = word.rstrip()
        if is_drug[number] and not goes_on[number] and draw.random() < 0.4:
            name = draw.choice(draw.choice([_RARE_DRUGS, _RARE_DRUGS, _COMMON_DRUGS]))
        elif (
            is_plain[number]
            and len(bare) > 8
            and bare.endswith(("a", "is", "in", "ine", "my", "us", "um"))
            and draw.random() < 0.3
        ):
            name = draw.choice(_NO_DRUGS)
        else:
            continue
        words = blank_lesson(name + word[len(bare) :], CARE).words
        new = Lesson("", words, *(np.repeat(rows[number : number + 1], len(words), 0) for rows in lesson[2:]))
        if is_drug[number]:
            teach(new, CARE, slice(1, None), TAGS, "I-medication")
        lesson = lesson.spliced(number, number + 1, new)
    return lesson


def _surrounded(lesson: Lesson, draw: random.Random) -> Lesson:
    """Sometimes break the lines at full stops, and add a name, room or time before the text or words after it."""
    if draw.random() < 0.1:
        for number in reversed(range(1, len(lesson.words) - 1)):
            before, stop, after = lesson.words[number - 1 : number + 2]
            if stop == ". " and len(before) > 4 and after.istitle():
                lesson = lesson.spliced(number, number + 1, blank_lesson("", CARE))
                lesson.words[number - 1] = before.rstrip() + "\n"
    if draw.random() < 0.15:
        lesson = lesson.spliced(0, 0, _plain("before", draw))
    if draw.random() < 0.12 and len(lesson.words) < 25 and len(lesson.words) > 1:
        end = len(lesson.words) - (lesson.words[-1].rstrip() == ".")
        lesson = lesson.spliced(end, len(lesson.words), _plain("after", draw))
        lesson.words[end - 1] = lesson.words[end - 1].rstrip() + " "
    return lesson


def _plain(place: str, draw: random.Random) -> Lesson:
    """Draw some words that are no mention, to stand before or after a text."""
    hour, minute, made_up = draw.randrange(24), draw.choice([0, 0, 15, 30, 45, draw.randrange(60)]), ""
    for _ in range(draw.choice([2, 2, 3])):
        made_up += draw.choice(_SURROUNDINGS["syllables"].split())
    clocks = (
        f"{hour:02}{minute:02}",
        f"{hour:02}{minute:02}",
        f"{hour}:{minute:02}",
        f"{hour % 12 + 1}{draw.choice('ap')}m",
    )
    parts = {
        "name": draw.choice([made_up, *draw.sample(_SURROUNDINGS["names"].split(), 2)]),
        "room": f"{draw.randrange(1, 420)}{draw.choice(['', '', 'A', 'B', '-2'])}",
        "time": draw.choice(clocks),
    }
    lesson = blank_lesson(draw.choice(_SURROUNDINGS[place]).format(**parts), CARE)
    teach(lesson, CARE, slice(None), TAGS, "O")
    teach(lesson, CARE, slice(None), "concept", NONE)
    return lesson


def _joined(lesson: Lesson, quiet: Lesson, draw: random.Random) -> Lesson:
    first, second = (lesson, quiet) if draw.random() < 0.6 else (quiet, lesson)
    last = first.words[-1].rstrip()
    gap = " " if last in ".!?" and draw.random() < 0.7 else "\n"
    first = first._replace(words=[*first.words[:-1], last + gap])
    return first.spliced(len(first.words), len(first.words), second)._replace(heading=lesson.heading)
