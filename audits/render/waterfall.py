"""A reconciliation's bars, before they are drawn."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from governance.reconciling.values import Comparison
from governance.reconciling.wording import plain, signed

_TOO_SMALL = Fraction(1, 20)
"""The levels' spread, as a share of the largest, below which the scale is cut. A cut makes differences look larger."""

_ROOM_BELOW = Fraction(2, 5)
"""How far a cut scale reaches beyond the level nearest zero, as a share of the levels' spread."""


class Bar(NamedTuple):
    kind: Literal["total", "reason", "tolerated", "unexplained", "unknown"]
    label: str
    amount: str
    start: Fraction | None = None
    """None for a total, which starts at zero."""

    end: Fraction | None = None
    """None where there is nothing to draw."""


class Scale(NamedTuple):
    low: Fraction
    high: Fraction

    @property
    def is_cut(self) -> bool:
        return not self.low <= 0 <= self.high

    def place(self, level: Fraction) -> float:
        """From 0 to 1."""
        return float((min(max(level, self.low), self.high) - self.low) / (self.high - self.low))


def bars_of(series: Sequence[Comparison]) -> Iterator[Bar]:
    """Of the steps in one unit."""
    level: Fraction | None = None
    for step in series:
        for reason in step.reasons:
            start, amount = level, _exact(reason.value.amount)
            level = None if start is None or amount is None else start + amount
            yield Bar("reason", reason.label, signed(reason.value.amount), start, level)
        total = _exact(step.value.amount)
        if step.status == "unexplained":
            yield Bar("unexplained", "Unexplained", signed(step.unexplained), level, total)
        elif _exact(step.unexplained):
            yield Bar("tolerated", "Within the tolerance", signed(step.unexplained), level, total)
        level = total
        yield Bar(
            "unknown" if total is None else "total",
            f"{step.number}  {step.label}",
            plain(step.value.amount),
            None,
            total,
        )


def scale_of(bars: Sequence[Bar]) -> Scale:
    """It leaves out zero where differences would otherwise be too small to see."""
    levels = [each.end for each in bars if each.end is not None]
    low, high = min(levels), max(levels)
    room = (high - low) * _ROOM_BELOW if high - low < max(high, -low) * _TOO_SMALL else 0
    if room and low > room:
        return Scale(low - room, high)
    if room and high < -room:
        return Scale(low, high + room)
    low, high = min(low, Fraction(0)), max(high, Fraction(0))
    return Scale(low, high if high > low else Fraction(1))


def _exact(amount: str | None) -> Fraction | None:
    return None if amount is None else Fraction(Decimal(amount))
