"""Which rows `forget` takes to be a person's or a note's, and that nobody else's go with them."""

import json
import shutil

import pytest
from documents import cda, mdm, obx, pdf, pdf_page, report_entry, report_header, zipped
from forgetting import HEADER, forget
from steps import MARKER, build, cue_site, holders, taken

from chartsift.core.errors import UserError
from chartsift.forget.requests import forget_file
from chartsift.graph import staleness_of
from chartsift.pipeline.status import file_messages, status_of
from chartsift.pipeline.stored import stored_gold
from chartsift.project import Project

pytestmark = pytest.mark.usefixtures("without_dagster")

OAK = f"1,007,Oak,2026-01-05 08:00,{MARKER} fell\n2,008,Oak,2026-01-06 08:00,skin tear\n"


@pytest.fixture
def site(tmp_path):
    return cue_site(tmp_path)


def texts(site):
    return sorted(text for (text,) in taken(site, "text"))


def ours(site, words=MARKER):
    """The files outside notes/ that hold the words."""
    return {name for name in holders(site.root, words) if not name.startswith("notes/")}


@pytest.mark.parametrize(("typed", "roster"), [("0077", True), ("77", False), ("Quimby, Zelda (077)", False)])
def test_every_spelling_of_the_id_goes_and_so_does_the_name_in_capitals(site, typed, roster):
    if roster:
        site.write("roster.csv", "id,name\n77,Zelda Quimby\n8,Bo Lind\n")
    site.write("notes/a.csv", HEADER + f"1,0077,St. Anne's,2026-01-05,{MARKER}\n2,8,St. Anne's,2026-01-05,ulcer\n")
    site.write("notes/b.csv", HEADER + f"3,77.0,ST ANNES,2026-01-06,{MARKER}\n")
    site.write("notes/c.csv", HEADER + f'4,"Quimby, Zelda (0077)",,2026-01-07,{MARKER}\n')
    site.write("notes/d.csv", HEADER + f"5,,St. Anne's,2026-01-08,MRS. QUIMBY'S HIP HURTS {MARKER}\n")
    site.write("gold/wounds/a.jsonl", json.dumps({"patient_id": "077", "text": f"{MARKER} slept", "spans": []}))
    taken(site)
    report = forget(site, typed)
    assert report.notes == 4 and holders(site.root) == set(report.files) - {"roster.csv"}
    assert ours(site, "Quimby") <= {"roster.csv"}
    (site.root / "notes/c.csv").unlink()  # with no roster, only this had the name
    site.write("notes/e.csv", HEADER + f"6,00077,st annes,2026-02-01,{MARKER}\n")
    site.write("chartsift.toml", '[notes]\ndate_order = "mdy"')  # so that every file is read again
    build(site)
    assert site.sql("select text from notes") == [("ulcer",)]
    assert ours(site) == {"gold/wounds/a.jsonl"} and ours(site, "Quimby") <= {"roster.csv"}


def test_a_note_that_was_corrected_to_be_theirs_goes_too(site):
    site.write("notes/a.csv", HEADER + OAK + f"3,008,Oak,2026-01-07 08:00,{MARKER} has an ulcer\n")
    site.write("fact_corrections.csv", "correction,note_id,value\nother_resident,3,7\n")
    build(site)
    assert forget(site).notes == 2
    build(site)
    assert texts(site) == ["skin tear"] and ours(site) == set()


def test_a_lookalike_id_stays_even_once_nothing_shows_it_to_be_another_residents(site):
    site.write("notes/a.csv", HEADER + f"1,0077,Oak,2026-01-05,{MARKER}\n2,77,Oak,2026-01-05,first\n")
    with pytest.raises(UserError, match="fits the residents 0077 and 77"):
        forget(site, "077")
    assert forget(site, "0077").lookalikes == ["77"]
    site.write("notes/a.csv", HEADER + "13,77,Oak,2026-02-05,second\n")
    site.write("notes/b.csv", HEADER + f"14,0077,Oak,2026-02-06,{MARKER}\n")
    assert texts(site) == ["first", "second"] and not ours(site)


def test_notes_that_only_name_them_stay_and_are_listed(site):
    site.write("roster.csv", "id,name,discharged\n007,Eleanor Quimby,2026-01-31\n008,Bo Lind,\n")
    rows = "3,008,Oak,2026-01-07,asking about eleanor\n4,,Oak,2026-03-01,Mrs. Quimby's son rang\n"
    site.write("notes/a.csv", HEADER + OAK + rows)
    report = forget(site)
    assert (report.notes, report.mentions) == (1, ["3", "4"])
    assert forget(site, note="3").notes == 1 and taken(site) == [("2",), ("4",)]


def test_a_file_is_not_said_to_lack_residents_once_theirs_are_removed(site):
    site.write("notes/a.csv", HEADER + "1,007,Oak,2026-01-05,fell\n2,,Oak,2026-01-05,ok\n")
    forget(site)
    assert file_messages(Project(site.root), "warning") == []


def test_two_people_with_one_name_and_no_id_are_not_forgotten_together(site):
    rows = "Mary Smith,1931-01-02,2026-01-05,fell\nMary Smith,1940-03-04,2026-01-05,ate\n"
    site.write("notes/a.csv", "resident,birth_date,date,text\n" + rows)
    for name in ("Smith, Mary", "Mary Smith #2"):
        with pytest.raises(UserError, match="Several residents have that name"):
            forget(site, name)


@pytest.mark.parametrize(
    ("later", "kept"),
    [
        (OAK.replace("Oak", "Sunrise") + "3,007,Sunrise,2026-02-01,new\n", []),
        ("13,007,Sunrise,2026-02-01,new\n14,008,Sunrise,2026-02-01,ate\n", ["ate"]),
        ("13,007,Sunrise,2026-02-01,new\n", []),
        ("13,007,Oak Manor,2026-02-01,new\n14,009,Oak Manor,2026-02-01,ate\n", ["ate"]),
        # Other facilities: one has other residents, and one has notes while Oak still does.
        ("13,007,Elm,2026-02-01,new\n14,009,Elm,2026-02-01,ate\n", ["ate", "new"]),
        ("13,007,Elm,2026-01-02,new\n14,008,Elm,2026-02-01,ate\n", ["ate", "new"]),
    ],
)
def test_they_stay_out_when_their_facility_is_renamed(site, later, kept):
    site.write("notes/a.csv", HEADER + OAK)
    forget(site)
    site.write("notes/a.csv", HEADER + later)
    assert texts(site) == [*kept, "skin tear"] and not ours(site)


def test_a_rename_is_said_reaches_the_roster_and_can_be_overruled(site, caplog):
    site.write("roster.csv", "id,name\n007,Ada Quimby\n008,Bo Lind\n")
    site.write("notes/a.csv", HEADER + OAK)
    forget(site)
    listed = (site.root / "forgotten.csv").read_text(encoding="utf-8")
    rows = "13,007,Elm,2026-02-01,new\n14,008,Elm,2026-02-01,ate\n15,,Elm,2026-02-02,Mrs. Quimby slept\n"
    site.write("notes/b.csv", HEADER + rows)
    build(site)
    assert texts(site) == ["ate", "skin tear"] and ours(site, "Quimby") == {"roster.csv"}
    assert "Elm is taken for a new name of Oak" in caplog.text
    assert not status_of(staleness_of(Project(site.root))).stale
    site.write("forgotten.csv", listed)
    assert "new" in texts(site) and not ours(site)


def test_old_withdrawn_and_misfiled_versions_go_and_a_note_that_moved_away_stays(site):
    header = "note_id,resident_id,resident_name,birth_date,sent_at,message,struck_out,replaces\n"
    theirs, other = "R1,Zelda Quimby,1931-07-19", "R2,Bo Lind,1940-01-02"
    first = [
        f"n1,{theirs},2026-01-01 08:00,{MARKER} first,,",
        f"n2,{theirs},2026-01-02 08:00,{MARKER} second,,",
        f"n3,{other},2026-01-03 08:00,{MARKER} third,,",
        f"n4,{theirs},2026-01-04 08:00,skin tear,,",
        f"n5,{other},2026-01-05 08:00,{MARKER} fifth,,",
        f"n6,,,,2026-01-06 08:00,Mrs. Quimby {MARKER},,",
    ]
    second = [
        f"n1,{theirs},2026-01-01 08:00,edited first,,",
        f"n2,{theirs},2026-01-02 08:00,,yes,",
        f"n3,{theirs},2026-01-03 08:00,{MARKER} third,,",
        f"n4,{other},2026-01-04 08:00,skin tear,,",
        f"n7,{theirs},2026-01-07 08:00,the successor,,n5",
        "n6,,,,2026-01-06 08:00,,yes,",
    ]
    for name, rows in (("a", first), ("b", second)):
        site.write(f"notes/{name}.csv", header + "\n".join(rows) + "\n")
        taken(site)
    build(site)
    assert "warehouse.duckdb" in ours(site) and ours(site, "1931")
    assert forget(site, "R1").files == ["notes/a.csv", "notes/b.csv"]
    (site.root / "notes/b.csv").unlink()  # the corrections have gone, and the first export is read again
    site.write("chartsift.toml", '[notes]\ndate_order = "mdy"')
    build(site)
    assert site.sql("select note_id, patient_id from notes") == [("n4", "R2")]
    assert not any(ours(site, words) for words in (MARKER, "Quimby", "1931-07-19", "1931, 7, 19", "successor"))


def test_reports_messages_and_zips_leave_nothing_in_the_stored_copies(site):
    other = report_header("Tanaka, George (R17)").replace("ORGANISM", "") + report_entry("Ate.")
    printed = report_header() + report_entry(MARKER) + other
    files = {
        "report.txt": printed.encode(),
        "report.pdf": pdf(pdf_page(printed)),
        "log.hl7": mdm(obx(f"{MARKER} sat")).encode(),
        "note.xml": cda(f"<text>{MARKER} stood</text>", '<id root="1.2" extension="C1"/>').encode(),
        "letter.txt": f"Mrs. Whitcomb is better. {MARKER}".encode(),
        "all.zip": zipped({"a.txt": printed, "b.csv": f"resident_id,date,text\nR17,2025-11-03,Sat\nr01,,{MARKER}\n"}),
    }
    (site.root / "notes").mkdir()
    for name, content in files.items():
        (site.root / "notes" / name).write_bytes(content)
    build(site)
    assert forget(site, "R01").files == sorted(f"notes/{name}" for name in files)
    site.write("chartsift.toml", '[notes]\ndate_order = "mdy"')
    for _ in ("the files are read again", "they are gone"):
        assert texts(site) == ["Ate.", "Sat"]
        assert not any(ours(site, words) for words in (MARKER, "Whitcomb", "19380304", "1938, 3, 4", "ORGANISM"))
        shutil.rmtree(site.root / "notes", ignore_errors=True)


@pytest.mark.parametrize("patient", ["007", ""])
def test_one_note_goes_with_its_versions_and_stays_out(site, patient):
    own, other = f"M1,{patient},Oak,2026-01-05 08:00,{MARKER} fell\n", f"M2,{patient},Oak,2026-01-05 09:00,ate\n"
    site.write("notes/a.csv", HEADER + own + other + f"M1,{patient},Elm,2026-01-05 08:00,sat\n")
    taken(site)
    site.write("notes/b.csv", HEADER + own.replace("fell", "fell twice"))
    report = forget(site, note="M1")
    assert (report.notes, report.files) == (1, ["notes/a.csv", "notes/b.csv"]) and not ours(site)
    # Edited again, moved to another resident, and then its id on another note.
    site.write("notes/c.csv", HEADER + own.replace("fell", "did not fall"))
    site.write("notes/d.csv", HEADER + f"M1,009,Oak,2026-01-05 08:00,{MARKER} fell\n")
    assert texts(site) == ["ate", "sat"]
    site.write("notes/e.csv", HEADER + "M1,010,Oak,2026-06-01 10:00,slept\n")
    assert texts(site) == ["ate", "sat", "slept"] and not ours(site)
    site.write("forgotten.csv", "note_id\n")
    assert any(MARKER in text for text in texts(site))


def test_the_command_removes_a_note_and_what_it_replaced(site):
    site.write("notes/a.csv", f"note_id,replaces,text\nA,,{MARKER} fell\nB,A,{MARKER} sat\nC,,ate\n")
    assert "Removed 1 note. forgotten.csv keeps it out." in site.cli("forget", "--note", "B")
    assert texts(site) == ["ate"] and not ours(site)


def test_a_files_old_and_withdrawn_versions_go_with_it(site):
    header = "note_id,resident_id,sent_at,message,struck_out\n"
    site.write("notes/a.csv", header + f"n1,R1,2026-01-01 08:00,{MARKER} fell,\nn2,R1,2026-01-02 08:00,{MARKER},yes\n")
    taken(site)
    site.write("notes/b.csv", header + "n1,R1,2026-01-01 08:00,she fell,\n")
    (site.root / "notes/a.csv").unlink()
    build(site)
    assert forget_file(Project(site.root), "a.csv", True).notes == 0
    assert not holders(site.root) and texts(site) == ["she fell"]


@pytest.mark.parametrize("facility", ["Oak", "Elm"])
def test_a_label_on_rows_that_an_open_quote_once_joined_goes_with_any_of_them(site, facility):
    rows = f"2,007,{facility},2026-01-02,{MARKER} ulcer\n3,009,Oak,2026-01-03,wound is 2"
    site.write("notes/a.csv", f"{HEADER}1,008,Oak,2026-01-01,ate\n{rows}\n4,008,Oak,2026-01-04,ulcer\n")
    first, other = ({"note_id": note_id, "spans": [{"quote": "ulcer", "label": "wound"}]} for note_id in "14")
    for label in (first | {"text": f"ate\n{rows}", "patient_id": "008"}, first):  # only the stored gold joins them
        site.write("gold/wounds/a.jsonl", f"{json.dumps(label)}\n{json.dumps(other)}")
        assert MARKER in stored_gold(build(site), "wounds").examples[0].text
    assert "gold/wounds/a.jsonl" in forget(site).files
    assert [example.note_id for example in stored_gold(build(site), "wounds").examples] == ["4"]
    assert not ours(site) and taken(site) == [("1",), ("3",), ("4",)]


def test_a_label_on_a_version_that_was_filed_under_them_goes(site):
    site.write("notes/a.csv", f"{HEADER}1,007,Oak,2026-01-01,{MARKER} ulcer\n2,007,Oak,2026-01-02,ate\n")
    site.write("gold/wounds/a.jsonl", json.dumps({"note_id": "1", "spans": [{"quote": "ulcer", "label": "wound"}]}))
    build(site)
    site.write("notes/a.csv", f"{HEADER}1,008,Oak,2026-01-01,slept\n2,007,Oak,2026-01-02,ate\n")
    build(site)
    forget(site)
    assert not stored_gold(build(site), "wounds").examples and not ours(site) and texts(site) == ["slept"]
