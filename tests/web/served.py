"""A project with a queue and a model's findings written into its store, behind the real pages. No model runs."""

import json
import socket
from contextlib import contextmanager, suppress

from homes import Home, message
from sites import Site
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from steps import taken

from chartsift.core.files import write_json
from chartsift.core.findings import Finding
from chartsift.core.review_item import ReviewItem
from chartsift.pipeline.stored import find_notes
from chartsift.pipeline.tables import FINDINGS, REVIEW_QUEUE
from chartsift.project import Project
from chartsift.store.records import to_frame
from chartsift.web.app import guarded_app
from chartsift.web.guard import new_base
from chartsift.web.launcher import serving
from chartsift.web.tokens import Tokens

ADDRESS = "http://127.0.0.1:3000"
_TRAINING_PATIENT = "010"  # by its hash
MARKUP = "<script>alert(1)</script>'; drop table notes; --"
CARE = "kind: spans\nlabels:\n  mobility: {definition: Moving}\n  medication: {definition: A drug}\n"


def make_site(root, notes, **tasks):
    site = Site(root)
    site.write("chartsift.toml", "")
    for name, text in tasks.items():
        site.write(f"tasks/{name}.yaml", text)
    site.write_notes([(note_id, _TRAINING_PATIENT, "2026-01-05 08:00", text) for note_id, text in notes.items()])
    taken(Site(root))
    return site


def put_queue(site, task, items):
    """An item is (reason, note_id), and then its quote, label and suggestion if it is not about the whole note."""
    project, queue = Project(site.root), []
    for place, (reason, note_id, *about) in enumerate(items):
        text = find_notes(project, [note_id])[note_id].text
        queue.append(
            ReviewItem(reason, -place, note_id, text, *([*extent(text, about[0]), *about[1:]] if about else []))
        )
    project.store.put(REVIEW_QUEUE.of(task), to_frame(queue, ReviewItem))


def put_findings(site, task, found):
    """A finding is (note_id, quote, label), and for a checklist its answer."""
    project, rows = Project(site.root), []
    for note_id, quote, label, *answer in found:
        text = find_notes(project, [note_id])[note_id].text
        finding = Finding(*extent(text, quote), label, 0.9, answer=next(iter(answer), None))
        rows.append((task, "v1", note_id, "body", *finding, quote))
    project.store.put(FINDINGS.of(task, "v1", "2026-01"), FINDINGS.frame(rows))
    write_json(project.state / "published.json", {task: {"version": "v1", "previous": ""}})


def declining(folder, *residents):
    """A warehouse in which each (facility, patient_id) has one alert. Oak's data ends early."""
    story = [(f"02-{day:02} 08:00", f"Ate well, day {day}") for day in range(1, 29, 2)]
    story += [("03-02 08:00", f"🙂 {MARKUP} more [confused](confusion worse)"), ("03-03 08:00", "She [fell](fall)")]
    messages = [message("oak", "02-01 08:00", "1", "Ate well", facility="Oak")]
    for number, (facility, patient) in enumerate(residents):
        about = {"facility": facility, "author": MARKUP, "unit": "West wing", "time_is_utc": facility == "Ash"}
        messages += [message(f"{number}/{when}", when, patient, f"{text} ({number})", **about) for when, text in story]
    folder.mkdir()
    return Home(folder, messages).path


def write_gold(site, task, rows):
    site.write(f"gold/{task}/labels.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def extent(text, quote):
    return text.index(quote), text.index(quote) + len(quote)


async def _echo(websocket):
    await websocket.accept()
    with suppress(WebSocketDisconnect):
        while True:
            await websocket.send_text(await websocket.receive_text())


class IdlePublisher:
    """Counts the requests to publish, and grants none."""

    requests = 0

    @property
    def is_busy(self):
        return self.requests > 0

    def request(self):
        self.requests += 1


class Server:
    def __init__(self, site):
        self.project, self.base, self.publisher = Project(site.root), new_base(), IdlePublisher()
        anything = Route("/{path:path}", lambda _: PlainTextResponse("dagster"), methods=["GET", "POST"])
        dagster = Starlette(routes=[WebSocketRoute(f"{self.base}/graphql", _echo), anything])
        self.app = guarded_app(self.project, self.base, "owner", dagster, self.publisher)

    def client(self, who=None, rights=None, facilities=()):
        """Signed in as a browser is, if it has a name."""
        client = TestClient(self.app, ADDRESS, headers={"Origin": ADDRESS})
        if who:
            token = Tokens(self.project).issue(who, rights, facilities)
            client.get("/status", params={"token": token}).raise_for_status()
        return client

    @contextmanager
    def listening(self):
        """Serves the pages on a port of this machine, for a real browser. Yields the address."""
        with socket.create_server(("127.0.0.1", 0)) as listener, serving(self.app, listener, {}):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def form_values(form):
    return {field["name"]: field.get("value", "") for field in form.select("input")}


class Reviewer:
    """Does what the page's script does."""

    def __init__(self, server, who, task):
        self.client, self.path = server.client(who), f"{server.base}/review/{task}/step"
        self.step()

    def step(self, **sent):
        self.state = self.client.post(self.path, json={"tab": "1", **sent}).json()
        self.question = self.state.get("question")
        return self.state

    @property
    def asked(self):
        q = self.question
        return q and (q["note_id"], None if q["start"] is None else q["text"][q["start"] : q["end"]], q["label"])

    def choose(self, action, label=None, words=None, **more):
        words = words and extent(self.question["text"], words)
        return self.step(
            choice={"question": self.question["key"], "action": action, "label": label, "words": words, **more}
        )

    def undo(self):
        return self.step(undo=self.state["last"][0]["when"])
