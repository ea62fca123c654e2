"""Works out what a sentence's own words say about an item, before any model reads it."""

import re
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartsift.kinds.checklist.prompts import ItemText
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.text.negation import ALL_CLEAR, PRESENT_TIME, clause, contexts
from chartsift.text.patterns import whole_words

_SECTION_CONTEXTS = {"family_history": "family", "past_medical_history": "past", "surgical_history": "past"}
_RULED_OUT = 2.0  # a plain denial is surer than a bare cue


class Sign(NamedTuple):
    """Words near a cue that point to one of its item's options."""

    start: int
    end: int
    option: int  # its index among the item's options
    denied: bool


class CueReading(NamedTuple):
    """What the rules make of one cue in a sentence."""

    start: int
    end: int
    basis: Literal["sign", "denied sign", "weak sign", "no sign", "bare cue"]
    option: int | None  # the index of the option that the basis points to; None leaves it open
    signs: list[Sign]
    ignored: set[str]  # those of the cue's contexts that the task does not count

    @property
    def verdict(self) -> int | None:
        """Return the index of the option that the rules choose, or None for any but the first."""
        return 0 if self.ignored else self.option

    @property
    def rank(self) -> float:
        """Return a number that is higher for the reading that decides a sentence with several cues."""
        return 0.5 if self.verdict is None else self.verdict


def verdict_of(case: ItemText, cue: CueReading) -> int | None:
    """Return the rules' verdict on a cue, given what its section goes on to say."""
    return 0 if case.taken_back else cue.verdict


def find_cues(task: ChecklistTask, item: str, sentence: str) -> list[tuple[int, int]]:
    """Return where an item's cues stand in a sentence that is on one line. An item without cues goes by its name."""
    spec = task.items[item]
    cues = spec.cues if spec.has_cues else (item.replace("_", " "),)
    return _matches(_cue_pattern(spec.patterns, cues), (*spec.unless, *task.unless), sentence)


def takes_back(task: ChecklistTask, item: str, sentence: str) -> bool:
    """Tell whether a sentence says that what came before it is over."""
    if "resolved" not in task.ignore or task.items[item].needs_sign:
        return False  # a cue that needs a sign is a place, and one finding there may end while another stays
    found = [contexts(sentence, *cue) for cue in find_cues(task, item, sentence)]
    over = {"resolved", "denied"} if PRESENT_TIME.search(sentence) else {"resolved"}
    return bool(ALL_CLEAR.search(sentence)) or (bool(found) and all(over & each for each in found))


def read_cues(task: ChecklistTask, case: ItemText) -> CueReading | None:
    """Return the reading of the cue that decides a case, or None if its sentence has no cue."""
    readings = [_read_cue(task, case, *cue) for cue in find_cues(task, case.item, case.text)]
    return max(readings, key=lambda reading: reading.rank, default=None)


def cue_log_odds(task: ChecklistTask, case: ItemText) -> NDArray[np.float64]:
    """Return the log odds that cues, signs and their context give each option, to be added to the model's."""
    odds, reading = np.zeros(len(task.options_of(case.item))), read_cues(task, case)
    ruled_out = reading.verdict == 0 if reading else _SECTION_CONTEXTS.get(case.section) in task.ignore
    if case.taken_back or ruled_out:
        odds[0] = _RULED_OUT * task.weighing.words
    elif not reading:
        odds[0] = task.weighing.no_cue if task.items[case.item].has_cues else task.weighing.by_meaning
    else:
        odds[slice(1, None) if reading.verdict is None else reading.verdict] = task.weighing.words
    return odds


def _read_cue(task: ChecklistTask, case: ItemText, start: int, end: int) -> CueReading:
    spec, options = task.items[case.item], task.options_of(case.item)
    ignored = {*contexts(case.text, start, end), _SECTION_CONTEXTS.get(case.section, "")} & set(task.ignore)
    signs = _signs(task, case, start, end, weak=False)
    if pointed := [sign.option for sign in signs if not sign.denied]:
        return CueReading(start, end, "sign", max(pointed), signs, ignored)
    weak = _signs(task, case, start, end, weak=True) if spec.weak_signs and case.weak_signs_count else []
    if pointed := [sign.option for sign in weak if not sign.denied]:
        return CueReading(start, end, "weak sign", max(pointed), weak, ignored)
    # "Walks without pain" says how the patient walks, but "no pain on walking" is only about the pain.
    if weak or any(sign.option or sign.start >= end for sign in signs):
        option = options.index(task.denied_sign) if task.denied_sign in options else 0
        return CueReading(start, end, "denied sign", option, signs + weak, ignored)
    if signs or spec.needs_sign:
        return CueReading(start, end, "no sign", 0, signs, ignored)
    return CueReading(start, end, "bare cue", None, signs, ignored)


def _signs(task: ChecklistTask, case: ItemText, start: int, end: int, weak: bool) -> list[Sign]:
    """Return the signs that belong to a cue. Those in a later clause do, unless that has a cue of its own."""
    spec, sentence, found = task.items[case.item], case.text, []
    first, last = clause(sentence, start, end)
    for index, option in enumerate(task.options_of(case.item)):
        patterns = spec.weak_signs.get(option) if weak else (*spec.signs.get(option, ()), *task.signs.get(option, ()))
        false = (*spec.false_signs.get(option, ()), *task.false_signs.get(option, ()))
        for a, b in _matches(whole_words(patterns), false, sentence) if patterns else []:
            if b > first and (a < last or (task.sign_reach == "sentence" and not _has_other_cue(task, case, a, b))):
                found.append(Sign(a, b, index, "denied" in contexts(sentence, a, b)))
    return found


def _has_other_cue(task: ChecklistTask, case: ItemText, start: int, end: int) -> bool:
    """Tell whether the clause around a sign has a cue of an item that takes the same options, besides the sign."""
    first, last = clause(case.text, start, end)
    alike = [item for item in task.items if task.options_of(item) == task.options_of(case.item)]
    cues = (cue for item in alike for cue in find_cues(task, item, case.text))
    return any(first <= a < last and (b <= start or end <= a) for a, b in cues)


def _matches(pattern: re.Pattern[str], false_friends: tuple[str, ...], sentence: str) -> list[tuple[int, int]]:
    """Return the start and end of each match that does not start inside a false friend."""
    found = [match.span() for match in pattern.finditer(sentence)]
    false = [m.span() for friend in false_friends for m in whole_words([friend]).finditer(sentence)] if found else []
    return [(start, end) for start, end in found if not any(a <= start < b for a, b in false)]


@cache
def _cue_pattern(patterns: tuple[str, ...], cues: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(cues, key=len, reverse=True)
    inflected = ("[ -]".join(map(re.escape, cue.split())) + "(?:s|es|d|ed|ing)?" for cue in longest_first)
    return whole_words((*patterns, *inflected))
