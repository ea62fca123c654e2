"""Windows refuses to replace a file that is open. Here a fake refuses as it does."""

import errno
from pathlib import Path

from sites import NOTES

from chartsift.core import files
from chartsift.labels.shared_sheet import SharedSheet


def hold_open(monkeypatch, name, attempts=float("inf")):
    """Refuse so many renames onto files of a name, and return the list of those refused."""
    replace, refused = Path.replace, []

    def refusing(draft, path):
        if path.name == name and len(refused) < attempts:
            refused.append(draft)
            raise PermissionError(errno.EACCES, "Access is denied", str(draft))
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", refusing)
    return refused


def test_a_reader_that_soon_closes_is_waited_for(tmp_path, monkeypatch):
    refused = hold_open(monkeypatch, "a.txt", attempts=3)
    files.write_text(tmp_path / "a.txt", "new")
    assert len(refused) == 3
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "new")]


def test_a_correction_does_not_wait_for_excel(tmp_path, monkeypatch):
    sheet = SharedSheet(tmp_path / "sheet.csv", "sheet.csv", ["note_id", "who", "when"])
    sheet.add_step("Ann", [{"note_id": "n1"}])
    refused = hold_open(monkeypatch, "sheet.csv")
    sheet.add_step("Ann", [{"note_id": "n2"}])
    assert len(refused) == 1
    assert [row.get("note_id") for row in sheet.rows()] == ["n1", "n2"]


def test_a_warehouse_that_stays_open_is_named_and_the_next_run_publishes(site, monkeypatch):
    site.write_notes([*NOTES, ("n6", "009", "2026-03-04 11:00", "skin tear on right arm")])
    with monkeypatch.context() as patch:
        patch.setattr(files, "_READER_SECONDS", 0.2)
        hold_open(patch, "warehouse.duckdb")
        result = site.invoke("run")
    assert result.exit_code == 1
    assert "warehouse.duckdb: It is open in another program" in " ".join(f"{result.output}{result.exception}".split())
    assert site.sql("select count(*) from notes") == [(5,)]
    assert not list(site.root.glob(".*.duckdb"))

    assert site.run()["inferred"] == 0
    assert site.sql("select count(*) from notes") == [(6,)]
