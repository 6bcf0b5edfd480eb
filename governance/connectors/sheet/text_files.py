"""CSV, in the encodings and with the separators that spreadsheets save."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from governance.connectors.sheet.escaping import trimmed
from governance.connectors.sheet.fields import is_header
from governance.connectors.sheet.grids import Grid, Line
from governance.connectors.sheet.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, MAX_TITLE_ROWS, TOO_LONG, SheetError

_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\r\n ])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_MOST_WITH_BLANKS = 11 * MAX_ROWS


def text_grid(data: bytes, notes: list[str]) -> Grid:
    csv.field_size_limit(MAX_BYTES)
    text = _decoded(data, notes)
    if stated := _SEPARATOR_LINE.match(text):
        return Grid(None, _lines(text[stated.end() :], stated[1]))
    for separator in ",;\t|":
        with suppress(SheetError):
            if any(is_header(cells) for _, cells in islice(_lines(text, separator), MAX_TITLE_ROWS + 1)):
                return Grid(None, _lines(text, separator))
    return Grid(None, iter(()))


def _decoded(data: bytes, notes: list[str]) -> str:
    encoding = next((name for marks, name in _MARKS if data.startswith(marks)), None)
    if encoding is None and b"\x00" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeError:
        with suppress(UnicodeError):
            if encoding is None:
                notes.append("The file is not UTF-8, so it was read as Windows-1252. Check names with accents.")
                return data.decode("cp1252")
    raise SheetError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as “CSV UTF-8” or as .xlsx.")


def _lines(text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if number > _MOST_WITH_BLANKS:
                raise SheetError(TOO_LONG)
            if any(kept := [trimmed(each) for each in cells[:MAX_COLUMNS]]):
                yield number, kept
    except csv.Error:
        raise SheetError(f"Row {number + 1} has a quotation mark that isn't closed at the end of its cell.") from None
