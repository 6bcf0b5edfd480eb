"""All text on a page goes through `Text`.

It stands in for ReportLab's Paragraph, which parses its input as markup. This parses nothing, keeps
spaces as typed, and breaks long names after their dots and slashes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from reportlab.lib.colors import Color, HexColor, white
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from audits.render.pdf.fonts import Fonts

INK = HexColor("#1b2430")
NAVY = HexColor("#17365d")
GREY = HexColor("#566070")
RED = HexColor("#9b1c1c")
RULE = HexColor("#c5ccd6")
WASH = HexColor("#f1f4f8")

_WORDS = re.compile(r"[^ ]+ *| +")
_NAME_PARTS = re.compile(r"[^./:,]*[./:,]+ *|[^./:,]+")
_WORD_PARTS = re.compile(r"[^_-]*[_-]+ *|[^_-]+")


class Look(NamedTuple):
    size: float
    bold: bool = False
    colour: Color = INK
    indent: float = 0
    right: bool = False
    """Set against the right edge, as amounts are."""

    @property
    def leading(self) -> float:
        return self.size * 1.32


TITLE = Look(19, True, NAVY)
FIGURE = Look(15, True, NAVY)
HEADING = Look(13, True, NAVY)
SUBHEADING = Look(10, True, NAVY)
BODY = Look(9.5)
CELL = Look(8)
STRONG = Look(8, True)
ALERT = Look(8, True, RED)
LINK = Look(8, False, NAVY)
NOTE = Look(7.2, False, GREY)
LABEL = Look(7.2, True, GREY)
COLUMN_HEAD = Look(7.5, True, white)


class Line(NamedTuple):
    """A paragraph in one look."""

    text: str
    look: Look = CELL
    link: str | None = None


def wrap(fonts: Fonts, line: Line, width: float) -> list[Line]:
    size, bold = line.look.size, line.look.bold

    def measure(text: str) -> float:
        return fonts.width(text, size, bold=bold)

    def pieces(text: str, patterns: Sequence[re.Pattern[str]]) -> Iterator[str]:
        if measure(text.rstrip(" ")) <= width:
            yield text
        elif not patterns:
            yield from text
        else:
            yield from (piece for part in patterns[0].findall(text) for piece in pieces(part, patterns[1:]))

    rows, used = [""], 0.0
    for piece in pieces(fonts.printable(line.text), (_WORDS, _NAME_PARTS, _WORD_PARTS)):
        if rows[-1] and used + measure(piece.rstrip(" ")) > width:
            rows.append("")
            used = 0.0
        rows[-1] += piece
        used += measure(piece)
    return [line._replace(text=row) for row in rows]


def draw(canvas: Canvas, fonts: Fonts, row: Line, x: float, y: float) -> None:
    """One row that `wrap` gave, with its baseline at `y`."""
    pen = canvas.beginText(x, y)
    pen.setFillColor(row.look.colour)
    for font, text in fonts.runs(row.text, bold=row.look.bold):
        pen.setFont(font.fontName, row.look.size)
        pen.textOut(text)
    canvas.drawText(pen)
    if row.link:
        width = fonts.width(row.text, row.look.size, bold=row.look.bold)
        canvas.linkRect("", row.link, (x, y - 2, x + width, y + row.look.size), relative=1, thickness=0, F=4)


class Text(Flowable):
    def __init__(self, fonts: Fonts, lines: Sequence[Line], *, before: float = 0, after: float = 0) -> None:
        super().__init__()
        self._fonts, self._lines = fonts, lines
        self._rows: list[Line] = []
        self.width = -1
        self.spaceBefore, self.spaceAfter = before, after

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:  # noqa: N803
        if abs(aW - self.width) > 0.01:
            self._rows = [row for line in self._lines for row in wrap(self._fonts, line, aW - line.look.indent)]
            self.width, self.height = aW, sum(row.look.leading for row in self._rows)
        return self.width, self.height

    def clipped(self, width: float, height: float, ending: Line) -> "Text":
        fitting = self._fitting(width, height)
        return self if fitting == len(self._rows) else Text(self._fonts, [*self._rows[:fitting], ending])

    def _fitting(self, width: float, height: float) -> int:
        self.wrap(width, height)
        return sum(used <= height for used in accumulate(row.look.leading for row in self._rows))

    def split(self, aW: float, aH: float) -> list[Flowable]:  # noqa: N803
        if (fitting := self._fitting(aW, aH)) == len(self._rows):
            return [self]
        return [Text(self._fonts, self._rows[:fitting]), Text(self._fonts, self._rows[fitting:])] if fitting > 1 else []

    def draw(self) -> None:
        top = self.height
        for row in self._rows:
            size, bold = row.look.size, row.look.bold
            x = row.look.indent
            if row.look.right:
                x = self.width - self._fonts.width(row.text.rstrip(" "), size, bold=bold)
            draw(self.canv, self._fonts, row, x, top - size)
            top -= row.look.leading
