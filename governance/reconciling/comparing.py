"""The arithmetic. Free of Django."""

from collections.abc import Iterable, Iterator
from decimal import Decimal, localcontext

from msgspec.structs import replace

from governance.reconciling.values import Comparison, Status

EXACT = 200
"""Digits enough for any sum of amounts. Python's default of 28 would round."""


def compared(steps: Iterable[Comparison]) -> Iterator[Comparison]:
    """The last step is the published value, which starts no series."""
    listed, latest = list(steps), dict[str, Comparison]()
    for step in listed:
        if before := latest.get(step.unit.casefold()):
            yield _against(replace(step, compared_with=before.number), before)
        else:
            yield step if step is listed[-1] or step.value.amount is None else replace(step, status="start")
        latest[step.unit.casefold()] = step


def _against(step: Comparison, before: Comparison) -> Comparison:
    if step.value.amount is None or before.value.amount is None:
        return step
    amounts = [Decimal(each.value.amount) for each in step.reasons if each.value.amount is not None]
    with localcontext(prec=EXACT):
        difference = Decimal(step.value.amount) - Decimal(before.value.amount)
        left = difference - sum(amounts)
    if len(amounts) < len(step.reasons):
        return replace(step, difference=f"{difference:f}")
    within: Status = "explained" if any(amounts) else "agrees"
    status: Status = within if left.copy_abs() <= Decimal(step.tolerance) else "unexplained"
    return replace(step, status=status, difference=f"{difference:f}", unexplained=f"{left:f}")
