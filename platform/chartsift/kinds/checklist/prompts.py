"""Writes the prompts of every checklist strategy, for serving and training alike."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from chartsift.kinds.checklist.schema import ChecklistTask
from chartsift.kinds.prompt_file import PromptFile, mid_sentence
from chartsift.models.language import Question
from chartsift.text.sections import BODY, OTHER

NO_YES = ("no", "yes")
PROMPTS = PromptFile(Path(__file__).with_suffix(".yaml"))
render = PROMPTS.render


class ItemText(NamedTuple):
    """A case for the model to judge: one stretch of text, to be read for one item."""

    item: str
    text: str  # on one line
    section: str = BODY
    owner: str = ""  # the note's id
    taken_back: bool = False  # whether its section goes on to say that the finding is over
    weak_signs_count: bool = True  # whether the rest of its note lets them
    left_out_later: bool = False  # whether its note's impression or plan comes later and does not bear it out


class Shot(NamedTuple):
    """A worked example: a text and its right answer."""

    case: ItemText
    answer: str


def subject(task: ChecklistTask, item: str) -> str:
    """Return an item's name as it reads inside a sentence."""
    return mid_sentence(task.items[item].subject or task.items[item].definition)


def questions_about(task: ChecklistTask, case: ItemText, shots: Sequence[Shot]) -> list[Question]:
    """Return the one question about a case, or two: whether it is mentioned, and then which of the other options."""
    options = task.options_of(case.item)

    def question(wording: str, replies: tuple[str, ...], reply_of: Mapping[str, str]) -> Question:
        def shown(case: ItemText) -> str:
            return render("case", header=_header(case.section), text=case.text, question=wording)

        known = [shot for shot in shots if shot.answer in reply_of]
        worked = "".join(render("shot", case=shown(shot.case), reply=reply_of[shot.answer]) for shot in known)
        rules = _rules(task, [case.item])
        prefix = rules if task.strategy.examples == "nearest" else rules + worked  # the nearest differ case by case
        return Question(render("ask", rules=rules, shots=worked, case=shown(case)), replies, case.owner, prefix)

    def lettered(lead: str, among: tuple[str, ...]) -> Question:
        letters = dict(zip(among, ascii_uppercase, strict=False))
        said = task.wording | task.items[case.item].wording
        lines = [render("choice", letter=letters[o], wording=said.get(o, o.replace("_", " "))) for o in among]
        return question(render("lettered", question=lead, choices="\n".join(lines)), tuple(letters.values()), letters)

    def yes_no(lead: str) -> Question:
        return question(render("yes_no", question=lead), NO_YES, {o: NO_YES[o != options[0]] for o in options})

    custom, about = task.items[case.item].question, subject(task, case.item)
    if task.strategy.steps == "chained":
        return [lettered(render("chained", subject=about), options)]
    if len(options) == 2 and (custom or options[1].lower() in ("present", "yes", "true", "positive")):
        return [yes_no(custom or render("present", subject=about))]
    which = custom or render("which", subject=about)
    if task.strategy.steps == "two_models" and len(options) > 2:
        return [yes_no(render("mention", subject=about)), lettered(which, options[1:])]
    return [lettered(which, options)]


def entries(task: ChecklistTask) -> dict[str, tuple[str, str]]:
    """Return what a `mapped` reply may list, with the item and option that each entry stands for."""
    return {
        (item if len(task.options_of(item)) == 2 else f"{item} {option}").replace("_", " ").lower(): (item, option)
        for item in task.items
        for option in task.options_of(item)[1:]
    }


def mapped_prompt(task: ChecklistTask, text: str, section: str) -> str:
    """Write the prompt that asks for a list of all the entries that apply."""
    listed = ", ".join(entries(task))
    return render("mapped", rules=_rules(task, task.items), header=_header(section), text=text, entries=listed)


def mapped_reply(task: ChecklistTask, answers: Mapping[str, str]) -> str:
    """Write the list that the right reply to a `mapped` prompt would be."""
    listed = [entry for entry, (item, option) in entries(task).items() if answers.get(item) == option]
    return ", ".join(listed) or render("nothing")


def _rules(task: ChecklistTask, items: Iterable[str]) -> str:
    if not task.strategy.rules:
        return ""
    specs = [task.items[item] for item in items]
    include = [*task.include, *(rule for spec in specs for rule in spec.include)]
    exclude = [*task.exclude, *(rule for spec in specs for rule in spec.exclude)]
    return "".join([*(render("include", rule=r) for r in include), *(render("exclude", rule=r) for r in exclude)])


def _header(section: str) -> str:
    general = render("header")
    return general if section in (BODY, OTHER) else f"{general}, {section.replace('_', ' ')}"
