"""Tells a note's form items and standing text from its narrative, by their shape and the note's type."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from chartsift.core.grouping import group_by
from chartsift.text.patterns import compile_groups, read_data_file

NARRATIVE, FORM_ITEM, STANDING_TEXT = "narrative", "form item", "standing text"

_DATA = read_data_file(Path(__file__).with_suffix(".yaml"))
_CUES = compile_groups(_DATA["cues"], _DATA["parts"])
_BOX = re.compile(
    r"(?P<ticked>[\[(] ?[xX✓✔√✗•] ?[\])]|[☒☑✓✔✅]|_+[xX]_+)"
    r"|\[[ _]{0,3}\]|\([ _]{1,3}\)|[☐□✘]|(?P<blank>(?<!\w)__+(?!\w))"
)
# Most notes have neither of these, and they are much quicker to look for than a box or an answer.
_BOX_MARK, _ANSWER_MARK = re.compile(r"[\[(_☒☑✓✔✅☐□✘]"), re.compile(r"[:?=)\]]|-\s|\. ?\.|…")
_GROUP_END = re.compile(r"[\r\n]+|[.!]\s+")
_LABEL = re.compile(r"\W{0,3}([A-Za-z][\w /&'()-]{0,40}):(?!\d)")
_NEXT_QUESTION = re.compile(r"(?:[.;|]|\s\s|\s(?=[A-Z][a-z]))\s*+([^.;|:?]{1,80}[:?]\s*)\Z")
_ITEM_START = re.compile(r"[\r\n:;|?*•]|\.\s|\s\s\s")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_LIST_BELOW = re.compile(r"(?:[ \t]*\r?\n[ \t]*(?:[-*•·]|\d+[.)])[^\r\n]*)+|[ \t]*\r?\n[^\r\n]*")
_BOX_MAY_FOLLOW = re.compile(r"[^\W_]\s*\Z")
_CLAUSE_START = re.compile(r"[-:;,(•*] ?| (?=[A-Z][a-z])")
_REASON = re.compile(r" (for|related to|r/t) ", re.I)
_LIST = re.compile(r"\b(or|and)\b", re.I)
_WORD = re.compile(r"[^\W_]+")
_QUESTION_CHARS = 160  # the longest question of a form
_OPTION_WORDS = 5  # a line's last option that is longer may have run on into narrative
_PLAN_PARTS = ("focus", "goal", "interventions", "approach")
_Extent = tuple[int, int]


class FormItem(NamedTuple):
    """The words of a form's question or option, and whether they are answered yes or ticked."""

    start: int
    end: int
    answer: bool
    question: _Extent = (0, 0)  # that an option stands under


class NoteLayout:
    """The form items and standing text of one note. The rest of it is narrative."""

    def __init__(self, text: str, sentences: Sequence[_Extent], note_type: str | None = None) -> None:
        self._text = text
        boxed = _boxed_items(text) if _BOX_MARK.search(text) else ()
        self._items = _apart([*boxed, *(_answered_items(text) if _ANSWER_MARK.search(text) else ())])
        self._standing = list(_standing_text(text, sentences, note_type or ""))

    def at(self, start: int, end: int) -> str:
        """Return the layout of the stretch that holds a span."""
        at = bisect_left(self._standing, (end,)) - 1
        if at >= 0 and start < self._standing[at][1]:
            return STANDING_TEXT
        return FORM_ITEM if self.item(start, end) else NARRATIVE

    def item(self, start: int, end: int) -> FormItem | None:
        """Return the form item that a span overlaps most, if any."""
        if not self._items:
            return None
        near = self._items[max(0, bisect_right(self._items, (start,)) - 1) : bisect_left(self._items, (end,))]
        overlapping = (item for item in near if item.end > start)
        return max(overlapping, key=lambda item: min(end, item.end) - max(start, item.start), default=None)

    def assertion(self, start: int, end: int, read: str) -> str:
        """Return the assertion that a form's answer gives a span. Where it gives none, the one `read` stands."""
        if not (item := self.item(start, end)):
            return read
        question = self._text[slice(*item.question)]
        rest = f"{self._text[item.start : start]} {self._text[end : item.end]}"
        opening = _CUES["opening_denial"].match(self._text, item.start, item.end)
        if opening and item.answer and "," not in rest:
            return "negated"
        if _CUES["denial"].search(f"{question} {rest}") or _CUES["own_denial"].match(self._text, start):
            return read if item.answer else "possible"  # an unticked "No injury" says nothing either way
        if not item.answer:
            return "negated"
        is_plain = not _WORD.search(_CUES["plain"].sub("", rest))  # unlike "Fall mat: Yes"
        is_plain &= not _CUES["hedge"].search(f"{question} {self._text[item.start : item.end]}")
        return "affirmed" if read == "negated" or (read == "possible" and is_plain) else read


def _apart(items: list[FormItem]) -> list[FormItem]:
    """Sort the items, and drop any that is empty or starts inside an earlier one."""
    kept: list[FormItem] = []
    for item in sorted(items):
        if item.start < item.end and (not kept or item.start >= kept[-1].end):
            kept.append(item)
    return kept


def _boxed_items(text: str) -> Iterator[FormItem]:
    """Yield each option that has a box, and each question whose options are yes and no."""
    question, options = (0, 0), list[FormItem]()
    has_ticked_blank = "_x_" in text.lower()
    for start, end in _box_groups(text):
        boxes = list(_BOX.finditer(text, start, end))
        if all(box["blank"] for box in boxes) and not has_ticked_blank:
            continue  # lines to write on
        label, own = _options(text, start, end, boxes)
        if _WORD.search(text, *label) or not options or _WORD.search(text, options[-1].end, start):
            yield from _with_question(text, question, options)
            question, options = label if _WORD.search(text, *label) else _question_above(text, start, own), []
        options += own
    yield from _with_question(text, question, options)


def _box_groups(text: str) -> Iterator[_Extent]:
    """Yield each run of boxes that is on one line and under one question."""
    cuts = [0, *(edge for cut in _GROUP_END.finditer(text) for edge in cut.span()), len(text)]
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        boxes = list(_BOX.finditer(text, start, end))
        for box, following in pairwise(boxes):
            if question := _next_question(text, box.end(), following):
                yield start, question
                start = question
        if boxes:
            yield start, end


def _next_question(text: str, after: int, box: re.Match[str]) -> int | None:
    """Return where a new question starts between the option after one box and the next box, if one does."""
    option = _WORD.search(text, after, box.start())
    if not option or not (second := _WORD.search(text, option.end(), box.start())):
        return None
    if _CUES["no"].fullmatch(option[0]) and _CUES["ticked_yes"].match(text[box.end() : box.end() + 8].lstrip()):
        return second.start()
    question = _NEXT_QUESTION.search(text, max(option.end(), box.start() - _QUESTION_CHARS), box.start())
    return question.start(1) if question else None


def _options(text: str, start: int, end: int, boxes: list[re.Match[str]]) -> tuple[_Extent, list[FormItem]]:
    """Return a run's question and options. The boxes follow their words if words come first and a box comes last."""
    first = boxes[0].start()
    if _WORD.search(text, start, first) and not _WORD.search(text, boxes[-1].end(), end):
        lead = text[start:first].rstrip(" :?")
        yes_or_no = _CUES["last_answer"].search(lead) if len(boxes) > 1 else None
        first = start + (yes_or_no.start() if yes_or_no else max(lead.rfind(":"), lead.rfind("?")) + 1)
        edges = zip([first, *(box.end() for box in boxes)], [box.start() for box in boxes], strict=False)
    elif _BOX_MAY_FOLLOW.search(text[start:first][-9:]) and not _CUES["first_answer"].match(text[boxes[0].end() : end]):
        return (start, first), []  # with words at both ends, the side is not certain
    else:
        edges = zip([box.end() for box in boxes], [*(box.start() for box in boxes[1:]), end], strict=True)
    options = [FormItem(*edge, bool(box["ticked"])) for edge, box in zip(edges, boxes, strict=True)]
    if len(options) > 1 and len(_WORD.findall(text, *options[-1][:2])) > _OPTION_WORDS:
        options.pop()
    return (start, first), options


def _with_question(text: str, question: _Extent, options: list[FormItem]) -> Iterator[FormItem]:
    said = [(text[start:end].strip(" \t.,;:|/-"), ticked) for start, end, ticked, _ in options]
    yes = [ticked for words, ticked in said if _CUES["ticked_yes"].match(words)]
    no = [ticked for words, ticked in said if _CUES["no"].fullmatch(words)]
    if yes or any(no):
        yield FormItem(*question, any(yes))
    yield from (option._replace(question=question) for option in options)


def _question_above(text: str, start: int, options: list[FormItem]) -> _Extent:
    """Return the extent of the line above some options, which is empty unless that line asks something."""
    ending = text[max(0, start - _QUESTION_CHARS) : start].rstrip()[-1:]
    is_answered = ending != "." and any(_CUES["first_answer"].fullmatch(text[a:b].strip()) for a, b, *_ in options)
    return _question_before(text, start) if ending in (":", "?") or is_answered else (start, start)


def _question_before(text: str, end: int) -> _Extent:
    """Return the extent of the question that ends at an offset, or on the line above."""
    first = max(0, end - _QUESTION_CHARS)
    words = text[first:end].rstrip(" \t\r\n:?")
    start = max((cut.end() for cut in _ITEM_START.finditer(words)), default=0)
    return first + start, first + len(words)


def _answered_items(text: str) -> Iterator[FormItem]:
    """Yield each question that is followed by a yes or a no, as in "Falls (Y/N): N"."""
    previous = 0
    for answer in _CUES["answer"].finditer(text):
        start, end = _question_before(text, answer.start())
        start, previous = max(start, previous), answer.end()
        question = text[start:end]
        if "?" not in text[end : answer.end()] and not _LIST.search(question):
            start += question.rfind(",") + 1  # "Confused today, pain: 0"
        if not _BOX.search(text, start, end):
            yield FormItem(start, end, bool(_CUES["last_yes"].search(answer[0])))


def _standing_text(text: str, sentences: Sequence[_Extent], note_type: str) -> Iterator[_Extent]:
    """Yield, in order, each stretch that says what to do or look for, or lists diagnoses, and tells no news."""
    by_type = bool(_CUES["standing_type"].search(note_type)) and not _CUES["meeting_type"].search(note_type)
    headings = [label[1] if (label := _LABEL.match(text, start, end)) else None for start, end in sentences]
    goes_on_to = 0
    for (start, end), heading, in_plan in zip(sentences, headings, _in_care_plan(headings), strict=True):
        if heading and (not in_plan or goes_on_to <= end):
            goes_on_to = _block_end(text, start, end) if in_plan else 0
        if by_type or (start < goes_on_to and (heading or not _BOX.search(text, start, end))):
            yield from _before_news(text, start, end, "news")
        elif found := _standing_part(text, start, end):
            goes_on_to = _block_end(text, start, end) if text[end - 1] == ":" else 0
            box = _BOX.search(text, *found)
            yield from _before_news(text, found[0], box.start() if box else found[1], "news", "statement")


def _in_care_plan(headings: list[str | None]) -> list[bool]:
    """Tell which headings are a care plan's. Each focus starts a plan, which needs a goal or an approach to be one.

    A focus with only interventions is a progress note in the focus-charting style.
    """
    if not any(headings):
        return [False] * len(headings)
    parts = [next((part for part in _PLAN_PARTS if _CUES[part].fullmatch(h)), None) if h else None for h in headings]
    numbers = list(accumulate(part == "focus" != last for last, part in pairwise([None, *parts])))
    plans = group_by({(n, part) for n, part in zip(numbers, parts, strict=True) if part}, itemgetter(0))
    whole = {n for n, own in plans.items() if len(own) > 1 and ((n, "goal") in own or (n, "approach") in own)}
    return [bool(part) and n in whole for n, part in zip(numbers, parts, strict=True)]


def _before_news(text: str, start: int, end: int, *cues: str) -> Iterator[_Extent]:
    """Yield what comes before the first clause that tells of something, as in "Watch for falls, she is dizzy"."""
    for cue in cues:
        if news := _CUES[cue].search(text, start, end):
            end = max(start, *(text.rfind(mark, start, news.start()) for mark in ",;("))
    if start < end:
        yield start, end


def _standing_part(text: str, start: int, end: int) -> _Extent | None:
    """Return the part of a sentence that its own words mark as standing text."""
    sentence = text[start:end]
    for clause in (0, *(mark.end() for mark in _CLAUSE_START.finditer(sentence))):
        if _CUES["opens_standing"].match(sentence, clause):
            return start + clause, end
    schedule = _REASON.search(sentence) and _CUES["schedule"].search(sentence)
    reason = (
        schedule and not _CUES["given"].search(sentence) and _CUES["indication"].match(sentence, schedule.end() + 1)
    )
    return (start + reason.start(), start + reason.end()) if reason else None


def _block_end(text: str, start: int, end: int) -> int:
    """Return where the text under a heading ends: with its line or, if the heading is alone, with the list below."""
    block = (_LIST_BELOW if text[end - 1] == ":" else _REST_OF_LINE).match(text, end)
    return block.end() if block else end
