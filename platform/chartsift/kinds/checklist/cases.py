"""Turns candidate sentences into the cases to judge, each with what the rest of its note says about it."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from chartsift.core.findings import Candidate, Unit
from chartsift.kinds.checklist.cues import read_cues, takes_back
from chartsift.kinds.checklist.prompts import ItemText
from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.checklist.search import sentences
from chartsift.text.passages import one_line

_CONCLUSIONS = ("impression", "assessment_and_plan")


def cases_of(task: ChecklistTask, units: Sequence[Unit], candidates: Sequence[list[Candidate]]) -> list[list[ItemText]]:
    """Return a case for each candidate of each unit. A note's units come together and in order."""
    rows = [_section_cases(task, unit, row) for unit, row in zip(units, candidates, strict=True)]
    if not any(item.weak_signs for item in task.items.values()) or task.strategy.read == "section":
        return rows
    starts = [index for index, unit in enumerate(units) if not (index and unit.place)]
    notes = map(slice, starts, [*starts[1:], len(units)])
    return [row for note in notes for row in _weigh_weak_signs(task, units[note], rows[note])]


def _section_cases(task: ChecklistTask, unit: Unit, candidates: Sequence[Candidate]) -> list[ItemText]:
    texts = {start: one_line(unit.text[start:end]) for start, end in sentences(task, unit.text)} if candidates else {}
    over = {
        item: max((start for start, text in texts.items() if takes_back(task, item, text)), default=-1)
        for item in {candidate.label for candidate in candidates}
    }
    return [
        ItemText(c.label, one_line(unit.text[c.start : c.end]), unit.section, unit.owner, c.start <= over[c.label])
        for c in candidates
    ]


def _weigh_weak_signs(task: ChecklistTask, units: Sequence[Unit], rows: list[list[ItemText]]) -> list[list[ItemText]]:
    """Mark one note's cases with whether their weak signs count, and whether its conclusion leaves them out."""
    readings = {case: read_cues(task, case) for row in rows for case in row}
    bases = {case: reading.basis for case, reading in readings.items() if reading and reading.rank}
    found = {case.item for case, basis in bases.items() if basis != "weak sign"}
    allowed = {
        item for item, spec in task.items.items() if not spec.weak_signs_need or _any_of(spec.weak_signs_need, found)
    }
    found |= {case.item for case in bases if case.item in allowed}
    allowed -= {item for item, spec in task.items.items() if _any_of(spec.weak_signs_unless, found)}
    concluded = {case.item for case in bases if case.section in _CONCLUSIONS}
    last = max((index for index, unit in enumerate(units) if unit.section in _CONCLUSIONS), default=0)
    return [
        [
            c._replace(weak_signs_count=c.item in allowed, left_out_later=n < last and c.item not in concluded)
            for c in row
        ]
        for n, row in enumerate(rows)
    ]


def _any_of(patterns: Sequence[str], items: Collection[str]) -> bool:
    return any(fnmatchcase(item, pattern) for pattern in patterns for item in items)
