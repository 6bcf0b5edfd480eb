"""An impact as one table, in which all text stays text."""

import csv
import io
from collections.abc import Callable, Iterator

from django.http import HttpResponse

from audits.evidence.lookup import when
from audits.tracing.values import Impact
from governance.connectors.sheet.escaping import escaped, escaped_for_csv
from governance.connectors.sheet.grids import letters
from governance.connectors.sheet.writing import MEDIA_TYPES
from governance.text import shorten

_WIDTHS = {
    "effect": 11,
    "type": 14,
    "namespace": 30,
    "name": 34,
    "column": 18,
    "owners": 26,
    "classification": 14,
    "why": 90,
    "report": 38,
}
_LONGEST_CELL = 32_767


def download(impact: Impact, ending: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="impact.{ending}"'}
    return HttpResponse(_WRITERS[ending](impact), MEDIA_TYPES[ending], headers=headers)


def _rows(impact: Impact) -> Iterator[list[str]]:
    """The first says what was asked, so that the file can stand alone."""
    asked = f"The version {impact.version.version}" if impact.version else "A change"
    asked += f", as of {when(impact.at)} and ledger size {impact.ledger_size}."
    asked += " A limit cut the search short, so this list is incomplete." * impact.truncated
    asked += " Issued reports are left out, since you may not see them." * (impact.reports is None)
    for effect, item, why in (("subject", impact.subject, asked), *((e.effect, e.item, e.why) for e in impact.touched)):
        names = [item.namespace or "", item.name, item.column or ""]
        yield [effect, item.type, *names, ", ".join(item.owners), item.level or "", why, ""]
    for each in impact.reports or ():
        why = f"{each.why} It is as of {when(each.at)}." + " It was superseded." * each.is_superseded
        yield [each.effect, "Issued report", "", each.subject, "", "", "", why, each.report]


def _csv(impact: Impact) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(_WIDTHS)
    writer.writerows(map(escaped_for_csv, row) for row in _rows(impact))
    return text.getvalue().encode("utf-8-sig")


def _xlsx(impact: Impact) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book, file = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Impact", "A2"
    for index, (heading, width) in enumerate(_WIDTHS.items()):
        sheet.cell(1, index + 1, heading).font = Font(bold=True)
        sheet.column_dimensions[letters(index)].width = width
    for number, row in enumerate(_rows(impact), 2):
        for column, text in ((column, text) for column, text in enumerate(row, 1) if text):
            cell = sheet.cell(number, column, shorten(escaped(text), _LONGEST_CELL))
            cell.data_type, cell.number_format = "s", "@"
    sheet.auto_filter.ref = sheet.dimensions
    book.save(file)
    return file.getvalue()


_WRITERS: dict[str, Callable[[Impact], bytes]] = {"csv": _csv, "xlsx": _xlsx}
