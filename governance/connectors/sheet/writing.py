"""Writing rows as CSV or XLSX, so that text stays text."""

import codecs
import csv
from collections.abc import Callable, Iterable
from typing import IO, Any

from governance.connectors.sheet.choices import LISTED, keys_of
from governance.connectors.sheet.escaping import escaped, escaped_for_csv
from governance.connectors.sheet.grids import letters
from governance.connectors.sheet.limits import SheetError
from governance.connectors.sheet.reading import READ_ONLY
from governance.connectors.sheet.rows import HEADINGS
from governance.text import in_quotes

Rows = Iterable[dict[str, str]]

_ROWS_A_SHEET = 1_000_000
_LONGEST_CELL = 32_767
_WIDE = ("namespace", "dataset", "description")


def _write_csv(file: IO[bytes], rows: Rows) -> None:
    writer = csv.DictWriter(codecs.getwriter("utf-8-sig")(file), HEADINGS)  # without the mark, Excel assumes ANSI
    writer.writeheader()
    writer.writerows(
        {field: text if field == "since" else escaped_for_csv(text) for field, text in row.items()} for row in rows
    )


def _write_xlsx(file: IO[bytes], rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(text: str | None) -> Any:
        if not text:
            return None
        if len(safe := escaped(text)) > _LONGEST_CELL:
            raise SheetError(f"{in_quotes(text)} is longer than a cell of a workbook can be. Export as CSV.")
        made = WriteOnlyCell(sheet, safe)
        made.data_type, made.number_format = "s", "@"
        return made

    book = Workbook(write_only=True)
    sheet = _new_sheet(book)
    try:
        for number, row in enumerate(rows):
            if number and not number % _ROWS_A_SHEET:
                sheet = _new_sheet(book)
            sheet.append([cell(row.get(field)) for field in HEADINGS])
    finally:
        book.save(file)  # only saving removes openpyxl's temporary files


def _new_sheet(book: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet = book.create_sheet("Register")
    sheet.freeze_panes = "D2"
    header = [WriteOnlyCell(sheet, each) for each in HEADINGS]
    for index, field in enumerate(HEADINGS):
        column, is_read_only = letters(index), field.endswith(READ_ONLY)
        header[index].font = Font(bold=True, color="666666" if is_read_only else "000000")
        sheet.column_dimensions[column].width = 34 if is_read_only or field in _WIDE else 18
        if field in LISTED:
            choices = DataValidation(type="list", formula1=f'"{",".join(keys_of(field))}"', allow_blank=True)
            choices.add(f"{column}2:{column}{_ROWS_A_SHEET + 1}")
            sheet.data_validations.append(choices)
    sheet.append(header)
    return sheet


WRITERS: dict[str, Callable[[IO[bytes], Rows], None]] = {"csv": _write_csv, "xlsx": _write_xlsx}
MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
