"""The waterfall. Fill, outline and words carry every meaning, so it reads the same in black and white."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from reportlab.lib.colors import white
from reportlab.platypus import Flowable, KeepTogether

from audits.render.pdf.sheet import Sheet
from audits.render.pdf.text import ALERT, CELL, GREY, INK, NAVY, NOTE, RED, RULE, STRONG, Line, draw, wrap
from audits.render.waterfall import Bar, Scale, bars_of, scale_of
from governance.reconciling.values import Comparison

_PITCH, _THICKNESS, _THINNEST = 17, 9, 3
_MARGIN = 4
_MOST_ROWS = 40
_LONGEST = 30
_LOOKS = {"total": STRONG, "unknown": STRONG, "unexplained": ALERT}
_LEGEND = "Dark bars are the steps' values, grey bars are reasons, and a hatched bar is unexplained."
_CUT = " The scale doesn't start at zero, so the dark bars' lengths are not in proportion."
_WIDENED = " Differences too small to see are drawn wider."


def waterfall(sheet: Sheet, series: Sequence[Comparison]) -> Iterator[Flowable]:
    bars = [each._replace(amount="see the table") if len(each.amount) > _LONGEST else each for each in bars_of(series)]
    if sum(each.kind == "total" for each in bars) < 2:
        return
    scale = scale_of(bars)
    parts = [_Bars(sheet, bars[start : start + _MOST_ROWS], scale) for start in range(0, len(bars), _MOST_ROWS)]
    unit = f"In {series[0].unit}. " * bool(series[0].unit)
    caption = unit + _LEGEND + _CUT * scale.is_cut + _WIDENED * any(each.has_widened for each in parts)
    yield from parts[:-1]
    yield KeepTogether([parts[-1], sheet.text(Line(caption, NOTE), before=3, after=10)])


class _Bars(Flowable):
    def __init__(self, sheet: Sheet, bars: Sequence[Bar], scale: Scale) -> None:
        super().__init__()
        self._fonts, self._bars, self._scale = sheet.fonts, bars, scale
        self.spaceBefore = 6
        self.width, self.height = sheet.width, len(bars) * _PITCH
        widest = max(self._fonts.width(each.amount, STRONG.size, bold=True) for each in bars)
        longest = max(self._fonts.width(each.label[:200], STRONG.size, bold=True) for each in bars)
        self._left = min(max(longest + 28, self.width * 0.3), self.width * 0.45)
        self._right = self.width - max(widest, 60) - 16
        spans = [self._span(each) for each in bars if each.start != each.end and each.end is not None]
        self.has_widened = any(right - left < _THINNEST for left, right in spans)

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:  # noqa: N803
        return self.width, self.height

    def draw(self) -> None:
        for number, bar in enumerate(self._bars):
            bottom = self.height - (number + 1) * _PITCH + (_PITCH - _THICKNESS) / 2
            self._words(bar, bottom + 1.7)
            if bar.end is not None:
                self._bar(bar, bottom)
                if number + 1 < len(self._bars) and self._bars[number + 1].end is not None:
                    self.canv.setStrokeColor(INK)
                    self.canv.setLineWidth(0.4)
                    self.canv.line(self._x(bar.end), bottom, self._x(bar.end), bottom - (_PITCH - _THICKNESS))

    def _x(self, level: Fraction | None) -> float:
        return self._left + self._scale.place(level or Fraction(0)) * (self._right - self._left)

    def _span(self, bar: Bar) -> tuple[float, float]:
        ends = self._x(bar.start), self._x(bar.end)
        return min(ends), max(ends)

    def _words(self, bar: Bar, y: float) -> None:
        look, indent = _LOOKS.get(bar.kind, CELL), _MARGIN + 10 * (bar.kind not in ("total", "unknown"))
        first, *rest = wrap(self._fonts, Line(bar.label, look), self._left - indent - 12)
        draw(self.canv, self._fonts, first._replace(text=first.text.rstrip() + "…" * bool(rest)), indent, y)
        taken = self._fonts.width(bar.amount, look.size, bold=look.bold)
        draw(self.canv, self._fonts, Line(bar.amount, look), self.width - _MARGIN - taken, y)
        self.canv.setStrokeColor(RULE)
        self.canv.setLineWidth(0.3)
        self.canv.line(0, y - 5.7, self.width, y - 5.7)

    def _bar(self, bar: Bar, bottom: float) -> None:
        canvas, (left, right), top = self.canv, self._span(bar), bottom + _THICKNESS
        if right - left < _THINNEST and (bar.start or 0) != bar.end:
            left, right = (left + right - _THINNEST) / 2, (left + right + _THINNEST) / 2
        canvas.setFillColor({"total": NAVY, "reason": RULE}.get(bar.kind, white))
        canvas.setStrokeColor({"total": NAVY, "unexplained": RED, "tolerated": GREY}.get(bar.kind, INK))
        canvas.setLineWidth(1.1 if bar.kind == "unexplained" else 0.6)
        canvas.rect(left, bottom, right - left, _THICKNESS, fill=1)
        if bar.kind == "unexplained":
            canvas.saveState()
            outline = canvas.beginPath()
            outline.rect(left, bottom, right - left, _THICKNESS)
            canvas.clipPath(outline, stroke=0)
            canvas.lines([(x, bottom, x + _THICKNESS, top) for x in range(int(left) - _THICKNESS, int(right) + 1, 4)])
            canvas.restoreState()
        elif bar.kind == "total" and self._scale.is_cut:
            x = left + 8 if self._scale.low > 0 else right - 16
            canvas.setStrokeColor(white)
            canvas.setLineWidth(1.6)
            canvas.lines([(x + shift, bottom - 1, x + shift + 4, top + 1) for shift in (0, 4)])
