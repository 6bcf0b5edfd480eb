"""The XLSX workbook. It holds no formula, macro or link to anything outside itself."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from math import ceil
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.writer.excel import ExcelWriter

from audits.export.spreadsheets import LONGEST_CELL, MOST_DIGITS, MOST_ROWS, Part, digits_of, fitted
from audits.export.tables.table import Cell, Row
from governance.connectors.sheet.escaping import escaped

_NAVY, _TEXT = "17365D", "@"
_FIRST_DAY = datetime(1900, 3, 1)  # noqa: DTZ001  Excel has no time zones, and miscounts the days before this
_SUMMARY_WIDTHS = (28, 100)
_TALLEST_ROW, _WIDEST_PAGE = 12, 200
_ALERTS = {"Severity": {"critical", "high"}, "Result": {"fail", "unexplained", "raised"}}
_NOTES = {
    "Standing": "The sealed PDF is the report. This workbook is made from its evidence, and any change to it, even "
    "saving it again, no longer matches the export's manifest.",
    "Basis": "Observed: Custody read or computed it. Reported: a producer said so. Declared: a person said so. "
    "Inferred: Custody worked it out, and it may be wrong. An empty cell means that nothing is recorded.",
    "Numbers": f"Excel keeps {MOST_DIGITS} digits, so ids and longer numbers are text, which SUM skips.",
    "Times": "In UTC, to the second. The CSV files have the fractions.",
    "Text": "Characters that could hide or reorder text are spelt out by their Unicode numbers. A cell holds "
    f"{LONGEST_CELL:,} characters, and says so where it was cut. A table goes on in another sheet after "
    f"{MOST_ROWS:,} rows.",
}
_LOOKS: dict[str, dict[str, Any]] = {
    "plain": {},
    "left": {"alignment": Alignment(horizontal="left", vertical="top", wrap_text=True)},
    "number": {"alignment": Alignment(horizontal="right", vertical="top", indent=1)},
    "alert": {"font": Font("Calibri", 11, bold=True, color="9B1C1C")},
    "title": {"font": Font("Calibri", 16, bold=True, color=_NAVY), "alignment": Alignment(vertical="top")},
    "label": {"font": Font("Calibri", 11, bold=True, color="566070")},
    "link": {"font": Font("Calibri", 11, underline="single", color="1A66B3")},
    "heading": {"font": Font("Calibri", 11, bold=True, color="FFFFFF"), "fill": PatternFill("solid", _NAVY)},
}

_safe = lru_cache(4096)(lambda text: fitted(escaped(text)))


def workbook_of(summary: Mapping[str, Sequence[tuple[str, Cell]]], parts: Sequence[Part], issued: datetime) -> bytes:
    book, stored = Workbook(write_only=True), BytesIO()
    book.properties.creator, book.properties.title = "Custody", "Chain-of-custody evidence"
    book.properties.created = book.properties.modified = issued.replace(tzinfo=None)
    try:
        _write_summary(_Sheet(book, "Summary", _SUMMARY_WIDTHS), summary, parts)
        for part in parts:
            if part.rows:
                _write_table(_Sheet(book, part.title, list(part.table.columns.values())), part)
    finally:
        ExcelWriter(book, ZipFile(stored, "w")).save()  # only saving removes openpyxl's temporary files
    return _without_dates(stored)


class _Sheet:
    def __init__(self, book: Any, title: str, widths: Sequence[int]) -> None:
        self.sheet, self._widths, self._count = book.create_sheet(title), widths, 0
        self._cells: dict[tuple[int, str, str], Any] = {}
        for column, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width
        self.sheet.page_setup.orientation, self.sheet.page_setup.fitToHeight = "landscape", 0
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = sum(widths) <= _WIDEST_PAGE

    def add(self, row: Row, looks: Sequence[str], *, link: str = "", tallest: int = _TALLEST_ROW) -> None:
        self._count += 1
        cells = [self._cell(column, *each) for column, each in enumerate(zip(row, looks, strict=True))]
        if link:
            del self._cells[0, looks[0], _TEXT]
            cells[0].hyperlink = Hyperlink("", location=f"'{link}'!A1")
        # Some programs don't fit a row to its text, and others would fit it to a page of SQL.
        if (lines := max(map(_lines, row, self._widths), default=1)) > 1:
            self.sheet.row_dimensions[self._count].height = 15 * min(lines, tallest)
        self.sheet.append(cells)

    def _cell(self, column: int, value: Cell, look: str) -> Any:
        if value is None or (value == "" and look != "heading"):
            return None
        content, kind, shape = _typed(value)
        if look == "plain" and not isinstance(value, str):
            look = "left" if isinstance(value, datetime) else "number"
        # A row is written out at once, so a cell can be used again. Styling a new one takes most of the time.
        if (cell := self._cells.get((column, look, shape))) is None:
            cell = self._cells[column, look, shape] = WriteOnlyCell(self.sheet)
            style = {"alignment": Alignment(vertical="top", wrap_text=True), "number_format": shape}
            for name, setting in (style | _LOOKS[look]).items():
                setattr(cell, name, setting)
        cell.value, cell.data_type = content, kind
        return cell


def _typed(value: Cell) -> tuple[str | datetime, str, str]:
    """What is stored, as which type, and in which format. A number is stored as its digits, never through a float."""
    if isinstance(value, datetime):
        moment = value.replace(tzinfo=None, microsecond=0)
        return (moment, "d", "yyyy-mm-dd hh:mm:ss") if moment >= _FIRST_DAY else (str(moment), "s", _TEXT)
    if value is None or isinstance(value, str):
        text = _safe(value or "")
        return text, "s", _TEXT if len(text) <= 255 else "General"  # some versions show longer text as ####
    digits, is_kept = digits_of(value)
    places = len(digits.partition(".")[2])
    return (digits, "n", "#,##0" + f".{'0' * places}" * bool(places)) if is_kept else (digits, "s", _TEXT)


def _lines(value: Cell, width: int) -> int:
    return sum(ceil(len(line) / (width - 2)) or 1 for line in value.split("\n")) if isinstance(value, str) else 1


def _write_summary(sheet: _Sheet, summary: Mapping[str, Sequence[tuple[str, Cell]]], parts: Sequence[Part]) -> None:
    def heading(text: str) -> None:
        sheet.add([], [])
        sheet.add([text, ""], ["heading"] * 2)

    sheet.sheet.sheet_view.showGridLines = False
    sheet.add(["Chain-of-custody evidence"], ["title"])
    for title, facts in summary.items():
        heading(title)
        for fact in facts:
            sheet.add(fact, ["label", "left"], tallest=20)
    heading("Sheets")
    for part in parts:
        if part.rows:
            size = f"{len(part.rows):,} row{'s' * (len(part.rows) > 1)}"
            sheet.add([part.title, f"{part.table.about} ({size})"], ["link", "left"], link=part.title)
    if empty := [part.title for part in parts if not part.rows]:
        sheet.add(["With no rows, so left out", ", ".join(empty)], ["label", "left"])
    heading("Reading this workbook")
    for note in _NOTES.items():
        sheet.add(note, ["label", "left"])


def _write_table(sheet: _Sheet, part: Part) -> None:
    headings = list(part.table.columns)
    sheet.sheet.freeze_panes, sheet.sheet.print_title_rows = "B2", "1:1"
    sheet.sheet.auto_filter.ref = f"A1:{get_column_letter(len(headings))}{len(part.rows) + 1}"
    sheet.add(headings, ["heading"] * len(headings))
    sheet.sheet.print_title_cols = "A:A"
    alerts = [_ALERTS.get(each, set()) for each in headings]
    for row in part.rows:
        sheet.add(row, ["alert" if value in words else "plain" for value, words in zip(row, alerts, strict=True)])


def _without_dates(stored: BytesIO) -> bytes:
    """openpyxl dates each part with the present."""
    output = BytesIO()
    with ZipFile(stored) as dated, ZipFile(output, "w") as undated:
        for name in dated.namelist():
            undated.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return output.getvalue()
