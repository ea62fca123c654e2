"""Writes pages into reports/, and tells chartsift's files there from those that a site added."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from chartsift.core.files import rename_over
from chartsift.core.workbook_files import is_as_written, save_workbook
from chartsift.report.data_summary import DataSummary
from chartsift.report.rendering import render

_DRAFT = ".page"
# Pages about a person, a facility or a task, which are deleted when their subject is gone.
_SUBJECT_PAGES = re.compile(
    r"residents/[0-9a-f]{20}\.html"
    r"|facilities/[a-z0-9-]+-[0-9a-f]{8}-(today|briefing|handoff|falls|psychotropics|quality|residents|month)(-[0-9-]+)?\.html"
    r"|(?!experiment-)\w+-(evaluation|changes|findings)\.html"
)
_OTHER_FILES = re.compile(rf"(index|shareable)\.html|experiment-[^/]+\.(html|json)|(\w+/)?{re.escape(_DRAFT)}")
_TITLE_ENDING = " · chartsift</title>".encode()


class ReportFolder:
    """The reports/ folder while a set of pages is written into it. Every page gets `about`."""

    def __init__(self, root: Path, about: DataSummary) -> None:
        self._root, self.about = root, about
        self._written: set[str] = set()

    def write(self, name: str, template: str, **values: Any) -> Path:
        """Render a page, and rename it into place so that no reader sees half of it."""
        path = self._root / name
        for folder in (self._root, path.parent):
            folder.mkdir(mode=0o700, exist_ok=True)
        # There is no fsync, which would take longer than all the rest. Every page can be made again.
        (draft := path.with_name(_DRAFT)).touch(0o600)
        page = render(template, about=self.about, root="../" * name.count("/"), **values)
        draft.write_text(page, encoding="utf-8", newline="")
        self._written.add(name)
        return rename_over(draft, path)

    def write_workbook(self, name: str, content: bytes) -> Path:
        """Write a workbook, under another name if somebody has saved or opened the one that is there."""
        (folder := (self._root / name).parent).mkdir(mode=0o700, parents=True, exist_ok=True)
        path = save_workbook(folder, Path(name).stem, content)
        self._written.add(path.relative_to(self._root).as_posix())
        return path

    def remove_outdated(self, keep: Collection[str]) -> None:
        """Delete chartsift's pages about a person, facility or task, but for those just written and those in `keep`."""
        for name, path in _files(self._root).items():
            if name not in self._written and name not in keep and _is_subject_page(name, path):
                path.unlink(missing_ok=True)


def generated_files(root: Path) -> list[Path]:
    """List every file that chartsift wrote in a reports/ folder, leaving out those that the site added."""
    return [path for name, path in _files(root).items() if _OTHER_FILES.fullmatch(name) or _is_subject_page(name, path)]


def _files(root: Path) -> dict[str, Path]:
    return {path.relative_to(root).as_posix(): path for path in [*root.glob("*"), *root.glob("*/*")] if path.is_file()}


def _is_subject_page(name: str, path: Path) -> bool:
    """Tell chartsift's page from a site's file with a similar name, such as `survey-findings.html`, by its title."""
    if path.suffix == ".xlsx":
        return is_as_written(path)
    if not _SUBJECT_PAGES.fullmatch(name):
        return False
    page = path.read_bytes()
    return not page or _TITLE_ENDING in page  # a power cut can leave a page empty
