"""Serves the review page, and answers the requests that it makes."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel
from starlette.responses import JSONResponse, RedirectResponse, Response

from chartsift.core.files import write_text
from chartsift.labels.decisions import adjudication_sheet
from chartsift.labels.label_names import answer_in, label_names_of
from chartsift.labels.rows import SheetRow
from chartsift.labels.shared_sheet import SharedSheet
from chartsift.pipeline.stored import find_notes, queue_request
from chartsift.review.leases import Leases
from chartsift.review.page_choices import ReviewerChoice
from chartsift.review.page_questions import ReviewQuestion
from chartsift.text.words import word_extents
from chartsift.web.note_page import note_of
from chartsift.web.rebuild_progress import note_decision, rebuild_of
from chartsift.web.review_session import AlreadyDecided, questions, record_choice
from chartsift.web.visit import Refusal, Visit


class _PageRequest(BaseModel):
    """The body of a request from the review page."""

    tab: str
    opened: str | None = None  # the key of a note that the reviewer asked for, which comes first
    skipped: set[str] = set()  # note ids
    choice: ReviewerChoice | None = None
    undo: str | None = None  # the `when` of the step, so that a repeated request takes back no second one


class ReviewPage:
    """The review page's handlers, which share the record of who has which note open."""

    def __init__(self) -> None:
        self._leases: dict[str, Leases] = defaultdict(Leases)
        self._saved: dict[
            tuple[str, str], ReviewerChoice
        ] = {}  # the last from each tab, whose reply may have been lost

    def first_task(self, visit: Visit) -> Response:
        if not (names := visit.project.task_names):
            raise Refusal("This project has no task yet. Name one in chartsift.toml, or put a file in tasks/.")
        return RedirectResponse(f"{visit.base}/review/{names[0]}")

    def page(self, visit: Visit) -> Response:
        return visit.page("review.html", task=_task_name(visit), tasks=visit.project.task_names)

    def step(self, visit: Visit) -> Response:
        """Record a choice or take one back, if either is sent, and hand out the next question."""
        project, name, sent = visit.project, _task_name(visit), visit.sent(_PageRequest)
        notice, undone, back_to = None, [], _opened_note(visit, sent.opened)
        open_now = partial(_questions, visit, back_to)
        if sent.choice:
            notice = self._record(visit, sent.tab, sent.choice, open_now)
        elif sent.undo and (last := _last_step(visit)) and last[0].get("when") == sent.undo:
            undone, back_to = last, last[0].get("note_id")
            _sheet(visit).take_back(visit.who, sent.undo)
            self._saved.pop((visit.who, sent.tab), None)
            note_decision(project, name)
            visit.log(action="undo", decided=back_to)

        task, still_open = project.task(name), open_now()
        notes = list(dict.fromkeys(question.item.note_id for question in still_open))
        wanted = [note for note in notes if note not in sent.skipped or note == back_to]
        note_id = self._leases[name].assign((visit.who, sent.tab), wanted, back_to)
        in_note = [question for question in still_open if question.item.note_id == note_id]
        asked = min(in_note, key=lambda question: question.is_whole, default=None)
        visit.log(note_id=note_id)
        options, last = label_names_of(task).items, _last_step(visit)
        labels = [{"name": n, "definition": s.definition, "options": options.get(n)} for n, s in task.labels.items()]
        return JSONResponse(
            {
                "checklist": bool(options),
                "labels": labels,
                "question": asked and _question_json(visit, asked, undone),
                "left": {"notes": len(notes), "skipped": len(notes) - len(wanted), "here": len(in_note)},
                "last": [{c: row.get(c) for c in ("action", "quote", "label", "new_label", "when")} for row in last],
                "notice": notice,
            }
        )

    def progress(self, visit: Visit) -> Response:
        """Renew the page's lease, and say how far the rebuild after the latest decision has come."""
        project, name = visit.project, _task_name(visit)
        self._leases[name].renew((visit.who, visit.sent(_PageRequest).tab))
        _sheet(visit).restore_lost_rows()
        rebuild = rebuild_of(project, name)
        if visit.is_limited:  # these tell of every facility
            problem = rebuild["problem"] and "A step has failed. Please tell whoever runs chartsift."
            rebuild |= {"problem": problem, "months": None, "months_read": None}
        return JSONResponse(rebuild)

    def build(self, visit: Visit) -> Response:
        """Ask the sensors to rank the task's queue without waiting for a quiet spell."""
        write_text(queue_request(visit.project, _task_name(visit)), "")
        return JSONResponse({})

    def _record(
        self, visit: Visit, tab: str, choice: ReviewerChoice, open_now: Callable[[], list[ReviewQuestion]]
    ) -> str | None:
        """Save a choice once, and return anything that the reviewer must be told."""
        project, name = visit.project, _task_name(visit)
        if self._saved.get((visit.who, tab)) == choice:
            return "That answer had been saved already."
        try:
            visit.log(action=choice.action, decided=record_choice(project, name, choice, visit.who, open_now))
        except AlreadyDecided as error:
            return str(error)
        self._saved[visit.who, tab] = choice
        note_decision(project, name)
        return None


def _questions(visit: Visit, opened: str | None) -> list[ReviewQuestion]:
    """Return the open questions about the notes that the visitor may see."""
    found = questions(visit.project, _task_name(visit), opened)
    visible = visit.visible_notes({question.item.note_id for question in found})
    return [question for question in found if question.item.note_id in visible]


def _opened_note(visit: Visit, key: str | None) -> str | None:
    if not key:
        return None
    with visit.warehouse() as db:
        return str(note_of(db, key)["note_id"])


def _last_step(visit: Visit) -> list[SheetRow]:
    rows = _sheet(visit).last_step(visit.who)
    return rows if rows and visit.visible_notes([rows[0].get("note_id") or ""]) else []


def _task_name(visit: Visit) -> str:
    if (name := str(visit.request.path_params["task"])) not in visit.project.task_names:
        raise Refusal("This project has no task of that name.", 404)
    return name


def _sheet(visit: Visit) -> SharedSheet:
    return adjudication_sheet(visit.project.adjudications(_task_name(visit)))


def _question_json(visit: Visit, question: ReviewQuestion, undone: list[SheetRow]) -> dict[str, Any]:
    """Describe a question for the page, with any checklist answers that were just `undone` chosen again.

    JSON keeps CR LF, which HTML would not, and offsets count code points.
    """
    item, chosen = question.item, (answer_in(row.get("new_label", "label")) for row in undone)
    answers = {**question.standing.answers, **dict(filter(None, chosen))}
    note = find_notes(visit.project, [item.note_id]).get(item.note_id)
    about = note._asdict() if note else {"patient_id": question.standing.patient_id}
    return {
        **about,
        **item._asdict(),
        "key": question.key,
        "whole": question.is_whole,
        "words": word_extents(item.text),
        "spans": [span._asdict() for span in question.standing.spans],
        "rest": {name: answers.get(name) for name in question.rest},
    }
