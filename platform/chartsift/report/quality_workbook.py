"""Lays out a facility's monthly quality workbook (QAPI) for Excel."""

import io
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

import xlsxwriter
from markupsafe import Markup

from chartsift.report.data_summary import DataSummary
from chartsift.report.quotes import QueryRow
from chartsift.report.rendering import facility_name, in_words, long_day, moment, month_name, render

Values = Mapping[str, Any]
# Text is never taken for a formula, a link or a number.
_OPTIONS = {
    "in_memory": True,
    "strings_to_formulas": False,
    "strings_to_urls": False,
    "default_date_format": "d mmm yyyy",
}
_WHO = {"Resident": 22, "Id": 11, "Unit": 14, "Room": 8}
_EVIDENCE = {"What the notes say": 80}
_YES_NO = {True: "Yes", False: "No", None: "Not found"}
_IN_THE_LOG = {"found": "Logged", "extra": "Charted, not logged", "missed": "Logged, not charted", None: "Not covered"}
_CHARTED = (("fall", "#0b5cad"), ("hospital_transfer", "#b42318"), ("infection", "#8f5400"))
_LINE_POINTS, _MOST_POINTS = 15, 409  # Excel allows no higher row
_TOP = 3  # the row of a sheet's column headings, below its title and its caveat


def quality_workbook(about: DataSummary, facility: str, values: Values) -> bytes:
    """Return the workbook of one facility's `quality_evidence`."""
    with xlsxwriter.Workbook(content := io.BytesIO(), _OPTIONS) as book:
        sheets = _Sheets(book, f"{facility_name(facility)}, {values['month']:%B %Y}")
        summary = _write_summary(sheets, values)
        _write_trends(sheets, values, summary)
        _write_units(sheets, values, summary)
        _write_events(sheets, about, values)
        _write_drugs(sheets, values)
        listed = [[*_who(row), ", ".join(map(in_words, row["missing"])) or "None"] for row in values["four_ms"]]
        sheets.add(
            "4Ms",
            "Which Ms no message mentioned. A mention is not care delivered.",
            _WHO | {"Not mentioned": 50},
            listed,
        )
        notes = render("about_data.html", about=about, facility=about.facilities[facility])
        paragraphs = [[text] for part in notes.split("</p>") if (text := Markup(part).striptags())]
        sheets.add(
            "About", "Where these figures come from, and what they leave out.", {"About this data": 130}, paragraphs
        )
    return content.getvalue()


class _Sheets:
    """Adds worksheets that look and print alike."""

    def __init__(self, book: Any, title: str) -> None:
        self.book, self._title = book, title
        cell = {"text_wrap": True, "align": "left", "valign": "top", "bottom": 1, "bottom_color": "#dde3ea"}
        self._heading = book.add_format(cell | {"bold": True, "bg_color": "#12304f", "font_color": "white"})
        numbers: dict[type, dict[str, str]] = {
            date: {"num_format": "d mmm yyyy"},
            float: {"num_format": "0.0"},
            int: {"num_format": "#,##0"},
            str: {},
        }
        self._formats = {kind: book.add_format(cell | more) for kind, more in numbers.items()}
        self._large, self._quiet = (
            book.add_format({"bold": True, "font_size": 14}),
            book.add_format({"font_color": "#566372"}),
        )

    def add(self, name: str, caveat: str, widths: Mapping[str, int], rows: Sequence[Sequence[object]]) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.write_string(0, 0, f"{name}: {self._title}", self._large)
        sheet.write_string(1, 0, caveat, self._quiet)
        for column, (heading, width) in enumerate(widths.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(_TOP, column, heading, self._heading)
        sheet.set_row(_TOP, _height(widths, widths.values()))
        for number, row in enumerate(rows or [["None was found."]], _TOP + 1):
            sheet.set_row(number, _height(row, widths.values()))
            for column, value in enumerate(row):
                write = sheet.write_string if isinstance(value, str) else sheet.write
                write(number, column, value, self._formats.get(type(value), self._formats[str]))
        if "Resident" in widths:
            sheet.autofilter(_TOP, 0, _TOP + len(rows), len(widths) - 1)
        sheet.freeze_panes(_TOP + 1, 0)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0, _TOP)
        sheet.set_footer("&LHolds residents' information: keep it private.&RPage &P of &N")
        return sheet

    def chart(self, kind: str, title: str, sheet: str, rows: int, columns: Iterable[tuple[int, str, str]]) -> Any:
        """Draw some columns of a sheet, each given with its name and colour, against the sheet's first."""
        chart = self.book.add_chart({"type": kind})
        for column, name, colour in columns:
            labels, figures = ([sheet, _TOP + 1, at, _TOP + rows, at] for at in (0, column))
            dot = {"type": "circle", "fill": {"color": colour}, "border": {"color": colour}}
            look = {"line": {"color": colour}, "marker": dot} if kind == "line" else {"fill": {"color": colour}}
            chart.add_series({"name": name, "categories": labels, "values": figures} | look)
        chart.set_title({"name": title, "name_font": {"size": 11}})
        chart.set_y_axis({"min": 0, "major_gridlines": {"visible": True, "line": {"color": "#dde3ea"}}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 560, "height": 300})
        return chart


def _height(cells: Iterable[object], widths: Iterable[int]) -> float:
    """Return the height that a row's wrapped text needs. LibreOffice does not work it out by itself."""
    lines = (
        sum(len(textwrap.wrap(line, width)) for line in cell.splitlines())
        for cell, width in zip(cells, widths, strict=False)
        if isinstance(cell, str)
    )
    return min(_LINE_POINTS * max([1, *lines]) + 3, _MOST_POINTS)


def _rate(count: int | None, days: int | None) -> float | None:
    return 1000 * count / days if days and count is not None else None


def _count(values: Values, measure: str, month: QueryRow | None) -> int | None:
    """Return a measure's count in a month. A month with no data has none, which is not zero."""
    return values["counts"].get((measure, month["month"]), 0) if month and month["status"] != "no data" else None


def _write_summary(sheets: _Sheets, values: Values) -> Any:
    before, this = [None, None, *values["months"]][-2:]
    rows = [
        [
            in_words(measure),
            *(
                x
                for m in (this, before)
                for n in [_count(values, measure, m)]
                for x in (n, _rate(n, m and m["resident_days"]))
            ),
        ]
        for measure in values["measures"]
    ]
    days = f"{this['resident_days']:,} resident-days" if this and this["resident_days"] else "Rates need a roster"
    whole = (
        f"The month's data is {this['status']}, with {this['days_with_data']} days"
        if this and this["status"] != "no data"
        else "There is no data for this month"
    )
    widths = {"Measure": 28, "This month": 12, "Per 1,000 resident-days": 14, "Month before": 14, "Its rate": 12}
    return sheets.add("Summary", f"As the notes tell it. {whole}. {days}.", widths, rows)


def _figures(values: Values, counts: Sequence[int | None], days: int | None) -> list[object]:
    """Return the resident-days, then each measure's count, and then each measure's rate."""
    return [days, *counts, *(_rate(count, days) for count in counts)]


def _figure_headings(values: Values) -> dict[str, int]:
    names = [in_words(measure) for measure in values["measures"]]
    return dict.fromkeys(["Resident-days", *names, *(f"{name}, per 1,000 days" for name in names)], 13)


def _charted(values: Values, first: int) -> tuple[str, list[tuple[int, str, str]]]:
    """Return what a chart shows, and its columns: rates, or counts where there is no roster."""
    has_rates, measures = any(month["resident_days"] for month in values["months"]), values["measures"]
    first += 1 + len(measures) * has_rates
    columns = [(first + measures.index(name), in_words(name), colour) for name, colour in _CHARTED if name in measures]
    return "Per 1,000 resident-days" if has_rates else "Events", columns


def _write_trends(sheets: _Sheets, values: Values, summary: Any) -> None:
    rows = [
        [
            month_name(m["month"], "%b %Y"),
            m["status"],
            *_figures(values, [_count(values, x, m) for x in values["measures"]], m["resident_days"]),
        ]
        for m in values["months"]
    ]
    sheets.add(
        "By month",
        "An event counts in the month that it happened.",
        {"Month": 11, "Data": 9} | _figure_headings(values),
        rows,
    )
    title, columns = _charted(values, 2)
    if rows and columns:
        summary.insert_chart(_TOP, 6, sheets.chart("line", f"{title}, by month", "By month", len(rows), columns))


def _write_units(sheets: _Sheets, values: Values, summary: Any) -> None:
    rows = [
        [
            unit or "No unit given",
            *_figures(values, [values["unit_counts"].get((x, unit), 0) for x in values["measures"]], days),
        ]
        for unit, days in values["units"].items()
    ]
    sheets.add("By unit", "The unit that the resident was on that day.", {"Unit": 18} | _figure_headings(values), rows)
    title, columns = _charted(values, 1)
    if rows and columns:
        summary.insert_chart(_TOP + 15, 6, sheets.chart("column", f"{title}, by unit", "By unit", len(rows), columns))


def _write_events(sheets: _Sheets, about: DataSummary, values: Values) -> None:
    falls = [
        [
            row["occurred_on"],
            *_who(row),
            in_words(row["place"] or "not found"),
            *map(_YES_NO.get, row["details"] or [None] * 3),
            "; ".join(f"{drug}, {days} days before" for drug, days in row["drugs"] or []),
            _IN_THE_LOG[row["outcome"]] if values["has_log"] else "No log given",
            _quoted(row),
        ]
        for row in reversed(values["falls"])
    ]
    details = {
        "Place": 13,
        "Witnessed": 11,
        "Injury": 11,
        "Head strike": 11,
        "High-risk drugs started": 22,
        "Incident log": 14,
    }
    sheets.add(
        "Falls", "Each fall that the notes or the incident log give.", {"Date": 12} | _WHO | details | _EVIDENCE, falls
    )
    events = [[row["occurred_on"], *_who(row), in_words(row["event"]), _quoted(row)] for row in values["events"]]
    sheets.add("Other events", "Each with its first reports.", {"Date": 12} | _WHO | {"Event": 20} | _EVIDENCE, events)
    alerts = [
        [
            row["raised_at"].date(),
            *_who(row),
            ", ".join(map(in_words, row["problems"])),
            "\n".join(f"{one.who}: {one.comment}".rstrip(": ") for one in about.seen.get(row["alert_id"], [])),
            _quoted(row),
        ]
        for row in values["alerts"]
    ]
    widths = {"Raised": 12} | _WHO | {"New problems": 24, "Acknowledged by": 24} | _EVIDENCE
    sheets.add("Signs of decline", "The rule has not been checked against residents' outcomes.", widths, alerts)


def _write_drugs(sheets: _Sheets, values: Values) -> None:
    caveat, drug = "As the notes tell it. This is not the medication record.", {"Drug": 16, "Class": 15}
    drugs = [
        [
            *_who(row),
            *map(in_words, (row["ingredient"], row["psychotropic_class"])),
            "\n".join(
                f"{in_words(action)} {long_day(day)}{' (PRN)' * is_prn}" for day, action, is_prn in row["orders"]
            ),
            len(row["doses"]),
            _quoted(row, 4),
        ]
        for row in values["drugs"]
    ]
    sheets.add("Psychotropics", caveat, _WHO | drug | {"Orders": 30, "PRN doses": 9} | _EVIDENCE, drugs)
    orders = [
        [
            *_who(row),
            *map(in_words, (row["ingredient"], row["psychotropic_class"])),
            row["ordered_on"],
            len(row["late_doses"]),
            _YES_NO[not row["is_open"] or None],
            _quoted(row),
        ]
        for row in values["prn_orders"]
    ]
    widths = (
        _WHO
        | drug
        | {"Ordered, or first given": 13, f"Doses after day {values['prn_days']}": 11, "Stopped or renewed": 11}
        | _EVIDENCE
    )
    sheets.add(f"PRN past {values['prn_days']} days", caveat, widths, orders)


def _who(row: QueryRow) -> list[str | None]:
    who = row["who"] or {}
    return [who.get("name") or who.get("id"), who.get("id"), row.get("unit") or who.get("unit"), who.get("room")]


def _quoted(row: QueryRow, most: int = 6) -> str:
    """Return a row's messages as plain text, each with its time, author and id."""
    return "\n".join(
        f"{', '.join(filter(None, (moment(m['at'], False), m['author'])))} "
        f"(note {m['note_id']}): {m['words'].striptags()}"
        for m in row["messages"][:most]
    )
