"""One person has the file open in a spreadsheet, and saves it, while others decide on the page."""

import os
from datetime import datetime

import pytest

from chartsift.core.errors import UserError
from chartsift.labels.decisions import adjudication_sheet
from chartsift.review.acknowledgements import acknowledge, read_acknowledgements


@pytest.fixture
def path(tmp_path):
    return tmp_path / "care.csv"


def step(path, note_id, who="bo"):
    adjudication_sheet(path).add_step(who, [{"note_id": note_id, "action": "keep"}])


def notes(path):
    return [row.get("note_id") for row in adjudication_sheet(path).rows()]


def lines(path):
    return path.read_text(encoding="utf-8-sig").splitlines()


def save(path, rows):
    path.write_text("\n".join(rows).replace(",", ";"), encoding="cp1252")


def test_an_older_copy_keeps_its_edits_and_loses_nothing_newer(path):
    step(path, "a"), step(path, "b"), step(path, "c")
    header, _, *others = lines(path)
    sheet = adjudication_sheet(path)
    sheet.take_back("bo", sheet.last_step("bo")[0].get("when"))
    step(path, "d", "Zoë")
    for _ in range(2):  # the window stays open, and is saved again
        save(path, [header, *others, "e,keep,,,,,,,al,,"])
        assert notes(path) == ["b", "e", "d"]
        os.utime(path, (0, 0))
        sheet.restore_lost_rows()
        assert [line[0] for line in lines(path)[1:]] == ["b", "e", "d"]


@pytest.mark.parametrize("kept", [0, 1])
def test_rows_deleted_from_a_current_copy_stay_deleted(path, kept):
    step(path, "a"), step(path, "b")
    save(path, lines(path)[: 1 + kept])
    step(path, "c")
    assert notes(path) == ["a"] * kept + ["c"]


def test_a_copy_from_before_the_first_step(path):
    save(path, ["note_id,action", "a,keep"])
    step(path, "b")
    save(path, ["note_id,action", "a,keep", "c,keep"])
    assert notes(path) == ["a", "c", "b"]


def test_a_deleted_file_starts_afresh(path):
    step(path, "a")
    path.unlink()
    assert notes(path) == []
    step(path, "b")
    assert notes(path) == ["b"]


def test_acknowledgements_stay_text_and_take_rows_by_hand(tmp_path):
    assert read_acknowledgements(tmp_path) == []
    file = tmp_path / "acknowledgements.csv"
    file.write_text("Alert ID;Who;When\na1;al;3 March\n")
    alert = {"alert_id": "a1", "facility": "Oak", "patient_id": "7", "event": None, "last_at": datetime.max}
    acknowledge(tmp_path, alert, datetime.max, "@bo", '=HYPERLINK("x")\n seen')
    first, second = read_acknowledgements(tmp_path)
    assert (first, second.who, second.comment) == (("a1", "al", "3 March", "", ""), "@bo", '=HYPERLINK("x") seen')
    assert ", @bo," in file.read_text() and '" =HYPERLINK' in file.read_text()
    file.write_text("alert_id,who\n,al\n")
    with pytest.raises(UserError, match=r"acknowledgements\.csv, row 2"):
        read_acknowledgements(tmp_path)
