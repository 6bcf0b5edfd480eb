"""XLSX, as it is shown: a formula is its last result, and a merged cell fills all of its rows."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from itertools import count
from typing import Any

import openpyxl
from defusedxml.ElementTree import iterparse
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from governance.connectors.sheet.escaping import trimmed
from governance.connectors.sheet.grids import UNCALCULATED, Grid, Line
from governance.connectors.sheet.limits import MAX_COLUMNS, MAX_SHEETS, TOO_LONG, SheetError
from governance.connectors.sheet.packages import unpacked
from governance.text import in_quotes

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_MERGE_OR_FORMULA = re.compile(rb"[<:](?:mergeCell|f)[\s/>]")
_BLANK = (None,) * MAX_COLUMNS
_MOST_WITH_BLANKS = 4 << 20
"""Rows in all sheets. Formatting alone can make one as long as a sheet can be."""


def workbook_grids(data: bytes, notes: list[str]) -> Iterator[Grid]:
    # They are about parts that would be lost on saving, and nothing is saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _as_damage():
        book = openpyxl.load_workbook(unpacked(data), read_only=True, data_only=True, keep_links=False)
    if len(book.worksheets) > MAX_SHEETS:
        raise SheetError(f"The workbook has over {MAX_SHEETS:,} sheets, which is the limit. Split it.")
    passed = count()
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield Grid(sheet.title, _lines(sheet, passed))
        else:
            notes.append(f"The sheet {in_quotes(sheet.title)} is hidden, and was not read.")


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except SheetError:
        raise
    except Exception as error:  # openpyxl lets through whatever a broken part happens to cause
        raise SheetError("The workbook is damaged, or holds XML that no spreadsheet writes. Save it anew.") from error


def _lines(sheet: Any, passed: Iterator[int]) -> Iterator[Line]:
    with _as_damage():
        merges, uncalculated = _layout(sheet)
        sheet.reset_dimensions()  # some writers state a size that is too small
        filled: dict[int, tuple[int, str]] = {}
        for number, values in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), 1):
            if next(passed) > _MOST_WITH_BLANKS:
                raise SheetError(TOO_LONG)
            if values == _BLANK and number not in uncalculated:
                continue
            cells = {column: _text(each) for column, each in enumerate(values) if each is not None}
            cells.update(dict.fromkeys(uncalculated.get(number, ()), UNCALCULATED))
            filled.update((column, (last, cells.get(column, ""))) for column, last in merges.get(number, ()))
            if any(cells.values()):
                cells.update((column, text) for column, (last, text) in filled.items() if number <= last)
                yield number, [cells.get(column, "") for column in range(max(cells) + 1)]


def _layout(sheet: Any) -> tuple[dict[int, list[tuple[int, int]]], dict[int, list[int]]]:
    """By row: the column and last row of each merge that starts there, and the formulas with no result.

    openpyxl tells neither while it streams; and when it doesn't stream, it makes every cell of every merge.
    """
    merges: dict[int, list[tuple[int, int]]] = defaultdict(list)
    uncalculated: dict[int, list[int]] = defaultdict(list)
    with sheet._get_source() as source:
        if not _MERGE_OR_FORMULA.search(source.read()):
            return merges, uncalculated
        source.seek(0)
        for _, element in iterparse(source):
            if element.tag == _MAIN + "mergeCell":
                left, top, _, bottom = range_boundaries(element.get("ref"))
                if left and top and bottom and left <= MAX_COLUMNS:
                    merges[top].append((left - 1, bottom))
            elif element.tag == _MAIN + "c" and element.find(_MAIN + "f") is not None:
                if not element.findtext(_MAIN + "v") and element.get("t") not in ("str", "inlineStr"):
                    row, column = coordinate_to_tuple(element.get("r"))
                    uncalculated[row] += [column - 1] * (column <= MAX_COLUMNS)
            elif element.tag == _MAIN + "row":
                element.clear()
    return merges, uncalculated


def _text(value: object) -> str:
    match value:
        case str():
            return trimmed(unescape(value).encode(errors="replace").decode())
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date():
            return value.isoformat()
        case float() if value.is_integer():
            return str(int(value))
    return str(value)
