"""`forget`: takes a file's notes or a person's out, and says what still holds them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from chartsift.errors import UserError
from chartsift.gold.example import IsGone
from chartsift.gold.read import label_entries
from chartsift.gold.vocabulary import vocabulary_of
from chartsift.hashing import text_hash
from chartsift.learn.scrubbing import saw, unscrubbed
from chartsift.notes.columns import candidates
from chartsift.notes.files import file_type
from chartsift.notes.merge import merge
from chartsift.notes.read import typed_value
from chartsift.notes.tables import TABLE_TYPES, read_table
from chartsift.pipeline.attributing import attributed, naming
from chartsift.pipeline.erasing import erase
from chartsift.pipeline.forgotten import Forgotten, Trace
from chartsift.pipeline.intake import RAW_NOTES, archive_of, reserved_ids, take_in
from chartsift.pipeline.labels import stored_examples
from chartsift.pipeline.plan import intake_is_stale, versions_of
from chartsift.project import Project
from chartsift.review.scrubbing import scrub_reviews
from chartsift.store.files import input_files


class Forgetting(NamedTuple):
    notes: int
    files: list[str]  # the user's own, which still hold it
    unchecked: list[str]  # those that could not be read in full
    checkpoints: list[str]  # the versions that were made from it
    unrecorded: list[str]  # and those that have no record of what they were made from
    mentions: Sequence[str] = ()  # the ids of notes that name the person, and stay as they are not theirs alone


def archived_name(project: Project, given: Path) -> str:
    """As `source_file` has it, whether it is given so, from the project's folder or from here."""
    with archive_of(project) as archive:
        names = {version.file for version in archive.versions}
    paths = [(base / given).resolve() for base in (project.notes, project.root, Path())]
    inside = [
        p.relative_to(project.notes.resolve()).as_posix() for p in paths if p.is_relative_to(project.notes.resolve())
    ]
    if name := next((name for name in [given.as_posix(), *inside] if name in names), None):
        return name
    raise UserError(f"No file named {given} was taken in. Give it as `source_file` in the table `notes` has it.")


def forget_file(project: Project, name: str) -> Forgetting:
    """Every version of it. A note that another export also holds stays."""
    present = (project.notes / name).exists()
    with archive_of(project) as archive:
        frames, reserved = archive.frames(), reserved_ids(Forgotten(project))
        others = [frame for version, frame in zip(archive.versions, frames, strict=True) if version.file != name]
        if present and len(frames) - len(others) == 1 and not intake_is_stale(project):
            raise UserError(f"notes/{name} is still there, and the next run would read it again. Move it out first.")
        before, after = merge(frames, reserved).notes, merge(others, reserved).notes
        changed = set(before.join(after, on=["note_id", "text"], how="anti")["note_id"])

        def is_gone(note_id: str | None, *_: str | None) -> bool:
            return note_id in changed

        erase(project, is_gone, set(after["note_id"]) - changed)
        archive.remove_file(name)
    return _report(project, before.height - after.height, [f"notes/{name}"] * present, [], is_gone)


def facilities_of(project: Project, patient_id: str, given: Sequence[str]) -> list[str | None]:
    """Where the person is known. Two facilities may give one id to different people."""
    raw = take_in(project) if intake_is_stale(project) else project.store.need(RAW_NOTES)
    sites = attributed(project, raw.read()).filter(patient_id=patient_id)["facility"].to_list()
    sites += [example.facility for example in stored_examples(project) if example.patient_id == patient_id]
    sites += [row.facility for row in Forgotten(project).listed if row.patient_id == patient_id]
    known = {site.lower(): site for site in reversed(sites) if site}
    if not sites:
        raise UserError(
            f"No note or label has the patient id `{patient_id}`; zeros in front and letter case count. To keep out "
            f"notes that have yet to come, add the id to {project.forgotten.name} under the heading patient_id."
        )
    listed = ", ".join(sorted(known.values())) or "no named facility"
    if known and any(site.lower() not in known for site in given):
        raise UserError(f"That id is known at {listed}. Check --facility.")
    if not given and len(known) > 1:
        raise UserError(f"That id is in use at {listed}. Give --facility, once for each at which it is this person's.")
    return [known.get(site.lower(), site) for site in given] or list(known.values()) or [None]


def forget_patient(project: Project, patient_id: str, facilities: Sequence[str | None]) -> Forgetting:
    before = project.store.need(RAW_NOTES).scan().select("note_id", "patient_id").collect()
    with archive_of(project):  # one writer of the list at a time
        forgotten = Forgotten(project)
        forgotten.add([Trace(patient_id, facility) for facility in facilities])
        forgotten.save(done=False)
    after = take_in(project)
    with archive_of(project):
        forgotten = Forgotten(project)
        own = [trace for trace in forgotten.found if trace.patient_id == patient_id]
        # What tied these to the person may be gone by the time that the list is used again.
        unnamed = set(before.filter(pl.col("patient_id").is_null())["note_id"])
        if not forgotten.is_new:
            forgotten.add([trace._replace(text_hash=None) for trace in own if trace.note_id in unnamed])
            forgotten.save(done=True)
    ids, sites = {trace.note_id for trace in own}, {(site or "").lower() for site in facilities}

    def is_gone(note_id: str | None, patient: str | None, facility: str | None) -> bool:
        here = not facility or not sites.isdisjoint({"", facility.lower()})
        return note_id in ids or (patient == patient_id and here)

    files = [f"notes/{file}" for patient, facility, file in forgotten.files if is_gone(None, patient, facility)]
    files += [
        *_label_files(project, is_gone, {trace.text_hash for trace in own}),
        *_tables(project, is_gone, patient_id),
    ]
    unchecked = [f"notes/{file}" for file in project.store.need("rejected").read()["source_file"]]
    unchecked = [file for file in unchecked if (project.root / file).exists()]
    mentions = [note for note, site in naming(project, after.read(), patient_id) if is_gone(None, patient_id, site)]
    return _report(project, before.height - after.rows, files, unchecked, is_gone)._replace(mentions=mentions)


def delete_checkpoints(project: Project, versions: Sequence[str]) -> list[str]:
    """Returns those that stay: in service, pinned, or among today's contenders."""
    needed: set[str | None] = set(project.config.pins.values())
    for name in project.task_names:
        steps = (project.store.entry(f"{name}/{step}_checkpoint") for step in ("gold", "silver"))
        needed |= {*versions_of(project, name), *(fact for step in steps if step for fact in step.facts.values())}
    with project.in_use(alone=True):
        for version in versions:
            if version not in needed and project.shelf.has(version):
                project.shelf.remove(version)
    return [version for version in versions if project.shelf.has(version)]


def _report(project: Project, notes: int, files: list[str], unchecked: list[str], is_gone: IsGone) -> Forgetting:
    seen = {checkpoint.card.version: saw(checkpoint, is_gone) for checkpoint in project.shelf.all()}
    exposed = [project.shelf.get(version) for version, verdict in seen.items() if verdict is not False]
    unread = [*scrub_reviews(project.root / "review", is_gone), *(path for c in exposed for path in unscrubbed(c))]
    return Forgetting(
        notes,
        sorted(set(files)),
        sorted({*unchecked, *(path.relative_to(project.root).as_posix() for path in unread)} - set(files)),
        [version for version, verdict in seen.items() if verdict],
        [version for version, verdict in seen.items() if verdict is None],
    )


def _label_files(project: Project, is_gone: IsGone, hashes: Collection[str | None]) -> Iterator[str]:
    for name in project.task_names:
        for path in input_files(project.gold(name)):
            with suppress(UserError):  # that task's own rebuild reports it
                entries = label_entries(path, vocabulary_of(project.task(name)))
                if any(
                    is_gone(e.note_id, e.patient_id, e.facility) or text_hash(e.text or "") in hashes for e in entries
                ):
                    beside = [path.with_suffix(".txt")] if path.suffix == ".ann" else []
                    yield from (file.relative_to(project.root).as_posix() for file in [path, *beside] if file.exists())


def _tables(project: Project, is_gone: IsGone, patient_id: str) -> Iterator[str]:
    """The user's other tables that name the person or a note of theirs: a roster, decisions, an export."""
    names = candidates(project.config.notes)
    about = [["note_id"], names["patient_id"], names["facility"]]
    ours = (project.notes, project.forgotten, project.root / "review")
    paths = [path for top in project.root.glob("[!.]*") if top not in ours for path in input_files(top)]
    for path in (path for path in paths if file_type(path) in TABLE_TYPES):
        with suppress(UserError):
            rows = read_table(path, [*about[0], *about[1]], other_columns=about[2]).rows
            columns = [next((typed_value(n) for n in own if n in rows.columns), pl.lit(None)) for own in about]
            # A spreadsheet may have dropped the id's zeros.
            columns[1] = columns[1].cast(pl.String).replace(patient_id.lstrip("0"), patient_id)
            if any(is_gone(*row) for row in rows.select(**dict(zip("abc", columns, strict=True))).unique().rows()):
                yield path.relative_to(project.root).as_posix()
