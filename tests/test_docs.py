"""The manual's examples run."""

import re
from pathlib import Path

from chartsift.tasks.load import load_task

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


def test_python():
    for code in examples("projects.md", "python"):
        assert "assert" in code
        exec(code, {})


def test_sql(site):
    for number, query in enumerate(examples("warehouse.md", "sql")):
        site.write(f"sql/example_{number}.sql", query)
    site.run()
    assert site.sql("select sum(notes) from example_1") == [(5,)]
    assert (None, "2026-02", "wound", 1) in site.sql("from example_0")


def test_the_tables_are_the_ones_listed(built_site):
    listed = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", (DOCS / "warehouse.md").read_text(encoding="utf-8"), re.M)
    assert {name for name, _ in listed} == {name for (name,) in built_site.sql("show tables")}
    for name, columns in listed:
        actual = [row[0] for row in built_site.sql(f"describe {name}")]
        assert ", ".join(actual).startswith(columns)


def test_a_checklist_file(tmp_path):
    [visit] = examples("checklists.md", "yaml")
    (tmp_path / "visit.yaml").write_text(visit)
    assert load_task("visit", tmp_path).options_of("rash") == ("absent", "present")


def test_task_files(tmp_path):
    wounds, published = examples("tasks.md", "yaml")
    (tmp_path / "wounds.yaml").write_text(wounds)
    (tmp_path / "four_ms.yaml").write_text(published)
    assert load_task("wounds", tmp_path).labels["wound"].cues == ("ulcer", "skin tear")
    assert load_task("four_ms", tmp_path).training.first.rate == 1e-5
