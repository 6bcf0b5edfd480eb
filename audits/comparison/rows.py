"""Row counts, and a step's rows for each row of its input."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from audits.comparison.pairs import pair
from audits.comparison.sides import Meanwhile, State, Work
from audits.comparison.values import Comparison, RowRatio, Told

NOTABLE_RISE = Decimal("1.05")


def rows(before: State, after: State, meanwhile: Meanwhile) -> Iterator[Comparison]:
    """A total is never set against rows written. A version's count doesn't outlast the emptying of its table."""
    if before.profile.is_view and after.profile.is_view:
        return
    sure = before.used != after.used or all(each.kind == "rolled-back" for each in meanwhile.upsets)
    has_totals = before.total.value and after.total.value
    has_written = before.written.value and after.written.value
    if has_totals or (not has_written and (before.total.value or after.total.value)):
        yield pair("rows", before.total, after.total, sure=sure)
    elif before.written.value or after.written.value:
        yield pair("rows-written", before.written, after.written, sure=sure)
    else:
        yield Comparison(aspect="rows", kind="unknown")


def ratios(pairs: list[tuple[Work, Work]]) -> Iterator[Comparison]:
    for old, new in pairs:
        was, now = ratios_of(old, new)
        if was or now:
            item = new.job.name if new.job and len(pairs) > 1 else None
            found = replace(pair("ratio", _told(was), _told(now), item=item), ratios=(was, now))
            if was and now and _terms(was) != _terms(now):
                found = replace(found, kind="unknown", note="The two are not counted alike.")
            yield replace(found, stands_out=has_risen(was, now))


def ratios_of(old: Work, new: Work) -> tuple[RowRatio | None, RowRatio | None]:
    """Both against the earlier one's largest input, since a join that repeats rows often brings in a larger one."""
    was = next(iter(old.ratios), None)
    alike = (each for each in new.ratios if was and _terms(each) == _terms(was))
    return was, next(alike, next(iter(new.ratios), None))


def has_risen(was: RowRatio | None, now: RowRatio | None, *, in_one_run: bool = False) -> bool:
    """Against a small input, the ratio would rise whenever the uncounted large one grew."""
    if not (was and now and was.all_counted and now.all_counted and _terms(was) == _terms(now)):
        return False
    old, new = (was.of_run, now.of_run) if in_one_run else (was.value, now.value)
    return old <= 1 < new or new > old * NOTABLE_RISE


def _terms(ratio: RowRatio) -> tuple[str, str, str]:
    return ratio.measure, ratio.input, ratio.input_measure


def _told(ratio: RowRatio | None) -> Told:
    return Told(value=f"{ratio.value:f}", basis="inferred", entries=ratio.entries) if ratio else Told()
