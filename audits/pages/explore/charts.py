"""Where a chart's marks go. The templates draw them, and the table below each says the same in words."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

_LEFT, _RIGHT, _TOP, _HEIGHT = 110, 990, 12, 130
_WIDEST_BAR = 36
_LANE = 30


class Bar(NamedTuple):
    time: datetime
    parts: list[tuple[str, float]]
    """A class and a size, from the axis outwards."""

    words: str


class Mark(NamedTuple):
    """Its measures are text, so that no locale gives them a comma."""

    x: str
    y: str
    kind: str
    time: datetime
    words: str
    width: str = ""
    height: str = ""


class Chart(NamedTuple):
    summary: str
    marks: list[Mark]
    lines: list[tuple[int, str]]
    first: datetime
    last: datetime
    height: int
    legend: list[tuple[str, str]]


def bar_chart(summary: str, bars: Sequence[Bar], ends: tuple[str, str], legend: dict[str, str]) -> Chart | None:
    """Evenly spaced and from zero, oldest first. `ends` are the labels of the lowest and the highest bar."""
    if not any(each.parts for each in bars):
        return None
    totals = [0, *(sum(size for _, size in each.parts) for each in bars)]
    low, high = min(totals), max(totals)
    scale = _HEIGHT / ((high - low) or 1)
    zero = _TOP + (high * scale if high != low else _HEIGHT)
    step, marks = (_RIGHT - _LEFT) / len(bars), []
    width = min(step * 0.75, _WIDEST_BAR)
    for number, bar in enumerate(bars):
        x, y = _LEFT + step * (number + 0.5) - width / 2, zero
        for kind, size in bar.parts:
            height = max(abs(size) * scale, 2)
            top = y if size < 0 else (y := y - height)
            marks.append(Mark(f"{x:.1f}", f"{top:.1f}", kind, bar.time, bar.words, f"{width:.1f}", f"{height:.1f}"))
    lines = [(_TOP, ends[1])] * (high > 0) + [(_TOP + _HEIGHT, ends[0])] * (low < 0)
    lines.append((round(zero), "" if any(abs(y - zero) < 14 for y, _ in lines) else "0"))
    return Chart(summary, marks, lines, bars[0].time, bars[-1].time, _TOP + _HEIGHT + 28, _used(legend, marks))


def timeline(summary: str, points: Sequence[tuple[datetime, str, str, str]], legend: dict[str, str]) -> Chart | None:
    """To scale. Each point is a time, a lane, a class and its words. Classes later in the legend are drawn on top."""
    if not points:
        return None
    first, last = min(each[0] for each in points), max(each[0] for each in points)
    lanes = {lane: _TOP + 6 + _LANE * number for number, lane in enumerate(sorted({each[1] for each in points}))}
    marks = []
    for time, lane, kind, words in sorted(points, key=lambda each: list(legend).index(each[2])):
        share = (time - first) / (last - first) if last > first else 0.5
        marks.append(Mark(f"{_LEFT + 10 + share * (_RIGHT - _LEFT - 20):.1f}", str(lanes[lane]), kind, time, words))
    lines = [(y, lane) for lane, y in lanes.items()]
    return Chart(summary, marks, lines, first, last, max(lanes.values()) + 40, _used(legend, marks))


def _used(legend: dict[str, str], marks: list[Mark]) -> list[tuple[str, str]]:
    return [(kind, label) for kind, label in legend.items() if any(each.kind == kind for each in marks)]
