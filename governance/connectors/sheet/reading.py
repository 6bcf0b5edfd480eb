"""From a file's bytes to its rows, by field."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from governance.connectors.sheet import limits
from governance.connectors.sheet.escaping import ERROR_VALUE, unescaped
from governance.connectors.sheet.fields import bare, field_of, is_header
from governance.connectors.sheet.grids import UNCALCULATED, Grid, letters
from governance.connectors.sheet.limits import SheetError
from governance.connectors.sheet.results import Fault, Place
from governance.connectors.sheet.text_files import text_grid
from governance.text import in_quotes, shorten, visible

READ_ONLY = "(read only)"
"""How the headings end of those columns of an export that are only there to be looked at."""


class Header(NamedTuple):
    sheet: str | None
    cells: list[str]
    positions: dict[str, int]


class Row(NamedTuple):
    header: Header
    number: int
    cells: dict[str, str]
    """Those that aren't empty."""

    def place(self, field: str = "") -> Place:
        if (index := self.header.positions.get(field)) is None:
            return Place(sheet=self.header.sheet, row=self.number)
        heading = visible(shorten(" ".join(self.header.cells[index].split()), 60))
        return Place(sheet=self.header.sheet, row=self.number, column=letters(index), heading=heading)


class Contents(NamedTuple):
    rows: list[Row]
    problems: list[Fault]
    notes: list[str]


def read_sheet(data: bytes) -> Contents:
    """Raises SheetError. The kind of file is told by its content, since names often say otherwise."""
    found, headers, count = Contents([], [], []), 0, 0
    for grid in _grids(data, found.notes):
        first = next((cells for _, cells in islice(grid.lines, limits.MAX_TITLE_ROWS + 1) if is_header(cells)), None)
        if first is None:
            found.notes.append(f"The sheet {in_quotes(grid.name or '')} has no header row, and was not read.")
            continue
        header, headers = _header(grid.name, first), headers + 1
        ignored = _ignored(header)
        for number, cells in grid.lines:
            if (count := count + 1) > limits.MAX_ROWS:
                raise SheetError(limits.TOO_LONG)
            if cells != header.cells:
                ignored.update(dict.fromkeys(_unheaded(header, cells)))
                _add_row(found, header, number, cells)
        if ignored:
            where = f" of the sheet {in_quotes(grid.name)}" if grid.name else ""
            found.notes.append(f"These columns{where} were ignored: {', '.join(ignored)}.")
    if not headers:
        raise SheetError(
            f"No header row was found in the first {limits.MAX_TITLE_ROWS} rows. It needs the heading “dataset” and "
            "at least one more, such as “column”, “owner”, “classification” or “since”."
        )
    if not count:
        found.notes.append("The file has no rows below its header.")
    return found


def _grids(data: bytes, notes: list[str]) -> Iterable[Grid]:
    if len(data) > limits.MAX_BYTES:
        raise SheetError(limits.TOO_LARGE)
    if not data.strip():
        raise SheetError("The file is empty.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError("The file is an old Excel workbook (.xls), or has a password. Save it as .xlsx or as CSV.")
    if data.startswith(b"PK\x03\x04"):
        from governance.connectors.sheet.workbooks import workbook_grids

        return workbook_grids(data, notes)
    return [text_grid(data, notes)]


def _header(sheet: str | None, cells: list[str]) -> Header:
    """A field's own name outranks a synonym."""
    positions = {}
    fields = [field_of(each) for each in cells]
    for field in filter(None, dict.fromkeys(fields)):
        meant = [index for index, each in enumerate(fields) if each == field]
        meant = [index for index in meant if bare(cells[index]) == bare(field)] or meant
        if len(meant) > 1:
            both = " and ".join(f"{letters(index)} ({in_quotes(cells[index])})" for index in meant[:2])
            where = f" of the sheet {in_quotes(sheet)}" if sheet else ""
            raise SheetError(f"Columns {both}{where} both mean “{field}”. Rename or remove one.")
        positions[field] = meant[0]
    return Header(sheet, cells, positions)


def _ignored(header: Header) -> dict[str, None]:
    others = (each for index, each in enumerate(header.cells) if index not in header.positions.values())
    return {in_quotes(each): None for each in others if each and not each.endswith(READ_ONLY)}


def _unheaded(header: Header, cells: list[str]) -> Iterator[str]:
    for index, cell in enumerate(cells):
        if cell and not (index < len(header.cells) and header.cells[index]):
            yield f"{letters(index)} (no heading)"


def _add_row(found: Contents, header: Header, number: int, cells: list[str]) -> None:
    given = {field: cells[index] for field, index in header.positions.items() if index < len(cells) and cells[index]}
    row = Row(header, number, {field: unescaped(cell) for field, cell in given.items()})
    problems = {field: problem for field, cell in given.items() if (problem := _unreadable(cell))}
    if header.sheet is None and any(cells[len(header.cells) :]):
        problems[""] = "It has more cells than the header. Put text that holds the separator in quotation marks."
    elif given.keys() - {"namespace"} and "dataset" not in given:
        problems["dataset"] = "The dataset's name is missing. Every row needs it."
    found.problems.extend(Fault(place=row.place(field), message=message) for field, message in problems.items())
    if "dataset" in given and not problems:
        found.rows.append(row)


def _unreadable(cell: str) -> str | None:
    if cell == UNCALCULATED:
        return "The file doesn't hold this formula's result. Open it in a spreadsheet program, and save it."
    return f"The cell holds the error {cell}." if ERROR_VALUE.match(cell) else None
