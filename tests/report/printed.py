"""Marked-up messages in, reports out."""

import csv
import io
from collections import namedtuple
from urllib.parse import urldefrag

from bs4 import BeautifulSoup
from homes import Home, message

from chartsift.core.example import Example
from chartsift.kinds import load_task
from chartsift.metrics.mistakes import LabelPair, errors_of
from chartsift.report.data_summary import SiteState
from chartsift.report.evaluation_page import write_evaluation_page
from chartsift.report.pages import write_reports
from chartsift.report.rendering import facility_page
from chartsift.review.acknowledgements import Acknowledgement
from chartsift.store.warehouse import open_warehouse
from chartsift.surveillance.settings import Surveillance

Seen = namedtuple("Seen", "who when comment")
HOSTILE = "</style></title><script>document.title='run'</script><img src=x>\"'; drop table notes; --<!--{{7*7}}"
ROSTER = """resident_id,name,room,facility
R1,Ada Quill,101,Elm
R2,Bert Noakes,102,Elm
R3,Cora Venn,103,Elm
R4,Dov Pike,104,Elm
R9,Ivy Thorne,9,Oak
"""


def baseline(patient, **more):
    text = f"{patient} ate well."  # the same words for everyone would be boilerplate, which is no baseline
    return [message(f"{patient}-{day}", f"02-{day} 09:00", patient, text, **more) for day in (10, 11, 27)]


def decline(patient, tail="", **more):
    return [
        message(f"{patient}-a", "03-16 08:00", patient, f"Started [lorazepam](drug started) today. {tail}", **more),
        message(f"{patient}-b", "03-18 16:00", patient, f"Room 🙂 she is [confused](confusion). {tail}", **more),
        message(f"{patient}-c", "03-20 02:30", patient, f"She [fell](fall) by the bed. {tail}", **more),
    ]


STORY = [
    *baseline("R1"),
    *baseline("R2"),
    *baseline("R3"),
    *decline("R1", author="Nurse Okoro"),
    message("again", "03-20 09:00", "R1", "No injury from [her fall](fall known)."),
    message("b1", "03-19 10:00", "R2", "He is [unsteady](unsteady) and [agitated](agitation)."),
    message("c1", "03-19 11:00", "R3", "[No falls](fall negated). She [wants to go home](goals)."),
    message("whose", "03-20 10:00", None, "Somebody [fell](fall) in the hall."),
    message("lost", "03-20 11:00", "R3", "Could not be read.", status="failed"),
    *baseline("R9", facility="Oak"),
    message("oak", "03-06 09:00", "R9", "Uses a [walker](walking_aid).", facility="Oak"),
]


class Reports:
    def __init__(self, root, messages, roster=None, folder=None, sql="", errors=(), seen=None):
        root.mkdir(exist_ok=True)
        self.home, self.folder = Home(root, messages, roster), folder or root / "reports"
        with open_warehouse(self.home.path, read_only=False) as db:
            db.execute(sql or "select 1")
            alerts = [row[0] for row in db.execute("select alert_id from decline_alerts").fetchall()]
            site = SiteState(Surveillance(), [Acknowledgement(alert, *one) for alert in alerts for one in seen or ()])
            write_reports(db, self.folder, site)
            for (task,) in db.execute("select task from tasks").fetchall():
                write_evaluation_page(db, self.folder, site, task, errors)

    @staticmethod
    def hostile(root, text):
        """`text` is in every field that a person or an export can fill."""
        fields = {"facility": text, "author": text, "note_type": text}
        messages = [*baseline(text, **fields), *decline(text, text, **fields)]
        messages.append(message("x", "03-20 08:00", text, "No.", status="failed", reason=text, **fields))
        messages.append(message("y", "03-20 08:00", text, text, task="visit", answers={"cough": text}, **fields))
        roster = io.StringIO()
        csv.writer(roster).writerows([("resident_id", "name", "room", "facility"), [text] * 4])
        pairs = [LabelPair(Example(text, text), None, "mobility", "(none)", (0, 20))]
        errors = [errors_of(load_task("four_ms"), pairs, "test", "g")]
        quoted = text.replace("'", "''")
        sql = f"""{metrics_sql(f"x@{quoted}")}; update tasks set why = '{quoted}', previous_version = 'v0';
            insert into entity_changes by name select 'four_ms' as task, note_id, 'appeared' as change,
                'mobility' as new_label, 0 as start_char, 60 as end_char from notes"""
        return Reports(root, messages, roster.getvalue(), sql=sql, errors=errors, seen=[Seen(text, text, text)])

    def page(self, name):
        return BeautifulSoup((self.folder / name).read_text(encoding="utf-8"), "html.parser")

    def of(self, facility, page):
        return self.page(facility_page(facility, page))

    def timeline(self, name, facility="Elm"):
        return self.of(facility, "residents").find("a", string=name)["href"].removeprefix("../")

    def broken_links(self):
        pages = {path.resolve(): self.page(path) for path in self.folder.rglob("*.html")}
        broken = []
        for path, page in pages.items():
            for link in page.select("a"):
                file, anchor = urldefrag(link["href"])
                if file.endswith(".xlsx") and (path.parent / file).is_file():
                    continue
                target = pages.get((path.parent / file).resolve()) if file else page
                if target is None or (anchor and not target.find(id=anchor)):
                    broken.append((path.name, link["href"]))
        return broken


def metrics_sql(scheme="ent_type", labels="site"):
    return f"""insert into metrics by name
        select 'four_ms' as task, 'v1' as model_version, '{labels}' as labels, 'test' as split, 'revised' as system,
            '{scheme}' as scheme, 'micro' as label, metric, value, 0.61 as low, 0.93 as high, 70 as support,
            60 as notes, 0 as failed, 'g' as gold_version
        from (values ('precision', 0.9), ('recall', 0.7), ('f1', 0.79)) as scores(metric, value)"""


def words(element):
    return " ".join(element.get_text(" ").split()).replace(" .", ".").replace(" ,", ",")


def whats(element):
    return [words(cell) for cell in element.select("td.what")]


def marks(element):
    return [mark.text for mark in element.select("mark")]
