"""The declared graph: what each input makes stale, in `status` and in Dagster, and what its steps may read."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest
from sites import CONFIG, NOTES, WOUNDS
from steps import build, cue_site

import chartsift
from chartsift.core import hashing
from chartsift.core.errors import UserError
from chartsift.core.example import Example, Span
from chartsift.graph import graph_of, staleness_of
from chartsift.kinds.base import SilverLabels
from chartsift.learn.trainer import Trainer
from chartsift.pipeline.build import build_step
from chartsift.pipeline.step import Graph
from chartsift.pipeline.tables import GOLD, RAW_NOTES
from chartsift.project import Project
from chartsift.resources.event_log import lasting_connections
from chartsift.resources.instance import dagster_home
from chartsift.resources.project import ProjectResource
from chartsift.sensors.wiring import definitions_for

VISIT = 'kind: checklist\nitems: {cough: {definition: "A cough"}}\nwindow: {last_day: 0}\n'
PAIN = """\
kind: phrases
anchor: complaint
labels: {complaint: {definition: "The complaint"}, onset: {definition: "When it began"}}
judges: [judged]
"""
TASKS = ("pain", "visit", "wounds")


def each(*steps):
    return {f"{task}/{step}" for task in TASKS for step in steps}


def setting(table, line):
    header = f"[{table}]\n"
    return "chartsift.toml", CONFIG.replace(
        header, header + line + "\n"
    ) if header in CONFIG else CONFIG + header + line


# For each source: a change to it, and the steps that must then be stale. None is taken from the graph.
CHANGES = {
    "files/notes": (("notes/more.csv", "id,text\n9,ulcer\n"), {"raw_notes"}),
    "files/roster": (("roster.csv", "resident_id,name\n007,Ada Quimby\n"), {"raw_notes", "roster"}),
    "files/known_events": (("known_events.csv", "resident,event,date\n007,fall,2026-01-06\n"), {"known_events"}),
    "files/patients": (("patients.csv", "patient_id,index_date\n007,2026-01-06\n"), {"index_dates"}),
    "files/acknowledgements": (("acknowledgements.csv", "alert_id,who\n"), {"reports"}),
    "files/fact_corrections": (("fact_corrections.csv", "correction,note_id\n"), {"corrections"}),
    "files/sql": (("sql/one.sql", "select 2 as one"), {"warehouse"}),
    "files/vocabulary": (
        ("vocabulary.yaml", "concepts: {}"),
        {"vocabulary", "clues", "known_events", "corrections"}
        | {"pain/meanings", "wounds/meanings", "pain/overrides", "wounds/overrides"},
    ),
    "files/forgotten": (
        ("forgotten.csv", "patient_id\n"),
        {"raw_notes", "roster", "known_events", "corrections", "pain/overrides", "wounds/overrides"}
        | each("gold", "review_queue"),
    ),
    "files/wounds/task": (("tasks/wounds.yaml", WOUNDS + "description: Skin"), {"wounds/starter", "wounds/gold"}),
    "files/wounds/gold": (("gold/wounds/a.jsonl", "\n"), {"wounds/gold"}),
    "files/wounds/adjudications": (("adjudications/wounds.csv", "note_id,action\n"), {"wounds/gold"}),
    "settings/wounds/pin": (setting("pins", 'wounds = "v1"'), {"wounds/evaluation", "wounds/champion"}),
    "settings/notes": (
        setting("notes", 'time_zone = "Europe/Paris"'),
        {"raw_notes", "roster", "index_dates", "known_events", "corrections", "reports"},
    ),
    "settings/date_order": (
        setting("notes", 'date_order = "dmy"'),
        {"raw_notes", "roster", "index_dates", "known_events", "corrections", "reports"} | each("gold"),
    ),
    "settings/surveillance": (
        setting("surveillance", "window_days = 5"),
        {"roster", "reports"} | each("evaluation_report"),
    ),
    "settings/care_task": (
        setting("surveillance", 'task = "wounds"'),
        {"roster", "reports", "readings", "pain/meanings", "wounds/meanings", "wounds/site_reader"}
        | each("evaluation_report"),
    ),
    "settings/pool_size": (("chartsift.toml", CONFIG.replace("= 20", "= 21")), each("pool")),
    "settings/folds": (setting("learning", "fold_repeats = 2"), each("likely_errors")),
    "settings/queue_size": (setting("learning", "queue_unlabelled = 3"), each("review_queue")),
    "settings/champion_rule": (setting("learning", "margin = 0.1"), each("champion")),
    "settings/models": (
        setting("models", 'writer = "another/model"'),
        each("starter", "gold_checkpoint", "silver_checkpoint", "likely_errors"),
    ),
    "settings/teacher": (
        setting("models", 'teacher = "another/model"'),
        each("silver_labels", "likely_errors") | {"pain/evaluation"},  # the judge is the teacher unless set
    ),
    "settings/silver_judges": (setting("models", 'skeptic = "another/model"'), each("silver_labels")),
    "settings/judge": (setting("models", 'judge = "another/model"'), {"pain/evaluation"}),
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A project with a task of each kind, in which Dagster has built every step."""
    site = cue_site(tmp_path_factory.mktemp("whole"))
    for name, text in {"chartsift.toml": CONFIG, "tasks/visit.yaml": VISIT, "tasks/pain.yaml": PAIN}.items():
        site.write(name, text)
    site.write("sql/one.sql", "select 1 as one")
    site.write_notes(NOTES[1:3])
    site.run("--full")
    return site


class DagsterView:
    """What Dagster's UI would show of a project."""

    def __init__(self, site):
        self.definitions = definitions_for(Project(site.root))
        self.instance = dg.DagsterInstance.from_config(str(dagster_home(Project(site.root))))
        self.assets = self.definitions.resolve_asset_graph()

    def unsynced(self):
        with dg.build_sensor_context(self.instance, resources=self.definitions.resources) as context:
            self.definitions.resolve_sensor_def("changed_files").evaluate_tick(context)
        resolver = CachingStaleStatusResolver(self.instance, self.assets, LoadingContextForTest(self.instance))
        months = self.instance.get_dynamic_partitions("month")
        with lasting_connections():
            return {
                key.to_user_string()
                for key in self.assets.materializable_asset_keys
                for month in (months if self.assets.get(key).is_partitioned else [None])
                if resolver.get_status(key, month) != StaleStatus.FRESH
            }

    def downstream(self, names, short_of=frozenset()):
        found, left = set(), set(names) - short_of
        while left:
            found.add(name := left.pop())
            children = self.assets.get(dg.AssetKey(name.split("/"))).child_keys
            left |= {key.to_user_string() for key in children} - found - short_of
        return {name for name in found if not name.startswith("sql/")}

    def parents(self, name):
        return {key.to_user_string() for key in self.assets.get(dg.AssetKey(name.split("/"))).parent_keys}


@pytest.fixture(scope="module")
def dagster(whole):
    return DagsterView(whole)


def named_by_status(site):
    status = json.loads(site.invoke("status", "--json").stdout)
    names = set()
    for line in status["stale"]:
        head, _, rest = line.partition(": ")
        names |= set(rest.split(", ")) if head == "built from those" else {head.split(" of ")[0]}
    later = [found for line in status["summary"] if (found := re.match(r"(\w+): (.*) will follow", line))]
    return names, {f"{found[1]}/{name}" for found in later for name in found[2].split(", ")}


def test_every_source_has_a_change_to_test(whole):
    names = {re.sub("pain|visit", "wounds", source.name) for source in graph_of(Project(whole.root)).sources}
    assert names == {*CHANGES, "failures"}  # no file of the user's; the pages' own tests change it


@pytest.mark.parametrize("source", CHANGES)
def test_a_changed_input_makes_exactly_its_descendants_stale(whole, dagster, source):
    (name, text), readers = CHANGES[source]
    file = whole.root / name
    before = file.read_text() if file.exists() else None
    whole.write(name, text)
    try:
        state = staleness_of(Project(whole.root))
        slow = {step.name for step in state.graph.steps if step.slow}
        dagster = DagsterView(whole) if source == "settings/care_task" else dagster  # it adds an asset
        assert {step.name for step in state.stale()} == readers
        # Dagster marks the assets that read the change, and each of their children once they have been rebuilt.
        assert dagster.unsynced() - {"sql/one"} == readers
        descendants = {step.name for step in state.graph.with_descendants(state.stale())}
        assert descendants == dagster.downstream(readers)
        now, later = named_by_status(whole)
        assert now == dagster.downstream(readers, short_of=slow)  # nothing waits for a slow step
        assert readers & slow <= later <= descendants
    finally:
        file.unlink() if before is None else whole.write(name, before)
    assert staleness_of(Project(whole.root)).stale() == []


def test_changed_code_makes_only_the_steps_that_use_it_stale(whole, monkeypatch):
    changed = lambda *places: "new" if "surveillance" in places else hashing.code_hash(*places)  # noqa: E731
    monkeypatch.setattr("chartsift.pipeline.step.code_hash", changed)
    stale = {step.name.rpartition("/")[2] for step in staleness_of(Project(whole.root)).stale()}
    assert stale == {
        "roster",
        "vocabulary",
        "clues",
        "known_events",
        "corrections",
        "meanings",
        "overrides",
        "reports",
        "evaluation_report",
    }


def test_the_graph_has_no_false_edge(dagster):
    assert "sections" not in dagster.parents("wounds/pool")
    assert dagster.parents("wounds/champion") == {"wounds/evaluation", "settings/champion_rule", "settings/wounds/pin"}
    assert {name for name in dagster.parents("sql/answers") if not name.startswith("sql/")} == {"visit/roll_ups"}
    assert not dagster.assets.has(dg.AssetKey(["visit", "pool_answers"]))


def test_new_notes_leave_dagster_and_status_agreed_and_each_month_has_its_own_count(tmp_path):
    site = cue_site(tmp_path)
    site.write_notes(NOTES)
    site.run("--full")
    site.write_notes([("n6", "008", "2026-04-03 10:00", "ulcer")], "more.csv")
    site.run()
    dagster = DagsterView(site)
    dagster.definitions.resolve_job_def("section").execute_in_process(
        instance=dagster.instance, partition_key="2026-01"
    )
    assert dagster.unsynced() == set() and named_by_status(site) == (set(), set())
    counts = {}
    for record in dagster.instance.fetch_materializations(dg.AssetKey("notes"), limit=9).records:
        counts[record.partition_key] = record.asset_materialization.metadata["dagster/row_count"].value
    assert counts == {"2026-01": 2, "2026-02": 1, "2026-03": 1, "2026-04": 1, "undated": 1}
    entities = dagster.instance.get_latest_materialization_event(dg.AssetKey(["sql", "entities"])).asset_materialization
    for metadata in (entities.metadata, dagster.assets.get(dg.AssetKey("sections")).metadata):
        schema = metadata["dagster/column_schema"]
        assert "start_char" in [column.name for column in getattr(schema, "schema", schema).columns]


def test_a_step_cannot_read_what_it_did_not_declare(whole):
    project = Project(whole.root)
    graph = graph_of(project)
    starter = replace(graph.by_name["wounds/starter"], build=lambda inputs: inputs.table(GOLD))
    others = [step for step in graph.steps if step.name != starter.name]
    with pytest.raises(UserError, match="Unexpected LookupError"):
        build_step(project, Graph([*others, starter]), starter, redo=True)


def test_a_step_never_builds_a_missing_parent(tmp_path):
    (site := cue_site(tmp_path)).write_notes(NOTES)
    graph = graph_of(project := Project(site.root))
    with pytest.raises(UserError, match="raw_notes has not been built yet"):
        build_step(project, graph, graph.by_name["notes"], ["2026-01"])
    site.cli("status")
    assert project.store.find(RAW_NOTES) is None


def test_a_failed_silver_training_is_in_status_and_is_retried(tmp_path, monkeypatch):
    (site := cue_site(tmp_path)).write_notes(NOTES)
    build(site)
    silver = SilverLabels([Example("n3", "skin tear", (Span(0, 9, "wound"),))], [], {})
    monkeypatch.setattr("chartsift.pipeline.steps.silver.label_silver", lambda *_: silver)
    tries, from_gold = [], Trainer.from_gold

    def fail_on_silver(trainer, silver=()):
        if silver and len(tries) < 2:
            tries.append(1)
            raise UserError("Training diverged.")
        return from_gold(trainer, silver)

    monkeypatch.setattr(Trainer, "from_gold", fail_on_silver)
    for full in (True, False):
        with pytest.raises(UserError, match="diverged"):
            build(site, full)
        status = site.invoke("status")
        assert status.exit_code == 1 and "wounds/silver_checkpoint: Training diverged." in status.stdout
    build(site)
    assert "Everything is up to date" in site.cli("status")


def test_a_run_that_fails_outside_its_steps_is_an_error(tmp_path, monkeypatch):
    (site := cue_site(tmp_path)).write_notes(NOTES)
    monkeypatch.setattr(ProjectResource, "open", lambda _: 1 / 0)
    assert "failed outside any step" in site.error("run")


def test_importing_the_definitions_creates_nothing(tmp_path):
    cue_site(tmp_path / "home")
    (tmp_path / "empty").mkdir()
    before = set(tmp_path.rglob("*"))
    code = "import os, runpy\nfor f in ('home', '../empty'): os.chdir(f); assert runpy.run_module('chartsift.definitions')['defs'].assets"  # noqa: E501
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert set(tmp_path.rglob("*")) == before


def test_code_hashes_do_not_depend_on_the_layout_the_line_ends_or_compiled_files(tmp_path):
    """The copy is laid out as a wheel is, with the line ends of a Windows checkout and another Python's files."""
    package, source = tmp_path / "chartsift", Path(chartsift.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("assets", "dbt_like_sql", "resources", "sensors"):
        shutil.copytree(source.parents[1] / name, package / name)
    (sections := package / "text" / "sections.py").write_bytes(sections.read_bytes().replace(b"\n", b"\r\n"))
    (package / "text" / "__pycache__").mkdir()
    (package / "text" / "__pycache__" / "words.cpython-312.pyc").write_bytes(b"3.12")
    code = "from chartsift.core import hashing as h; print(h.__file__, h.package_hash())"
    said = subprocess.check_output(
        [sys.executable, "-S", "-c", code], env=os.environ | {"PYTHONPATH": str(tmp_path)}, text=True
    )
    assert said.split() == [str(package / "core" / "hashing.py"), hashing.package_hash()]
