"""The result of importing a register, as lines of text."""

from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from django.conf import settings

from governance.connectors.sheet.dates import written_date
from governance.connectors.sheet.results import Effect, Result
from governance.text import in_quotes, shorten, visible


def change_lines(result: Result) -> Iterator[str]:
    yield from map(_effect, result.applied)
    yield from (f"{_effect(each)} (needs approval)" for each in result.waiting)


def remark_lines(result: Result, *, create: bool) -> Iterator[str]:
    yield from result.notes
    for person in result.new_people:
        fate = "was" if result.imported else "would be"
        yield f"{person.place}: {in_quotes(person.name)} {fate} added as a new person.{_near(person.near)}"
    for each in result.unknown:
        what = f"column {in_quotes(each.column)} of" if each.column else "dataset"
        fate = "was created" if result.imported else "would be created" if create and each.namespace else "is unknown"
        yield f"{each.place}: The {what} {in_quotes(each.dataset)} {fate}.{_near(each.near)}"
    yield from (f"{each.place}: {each.message}" for each in result.problems)


def _effect(effect: Effect) -> str:
    since = f", since {written_date(effect.since, ZoneInfo(settings.TIME_ZONE))}" if effect.since else ""
    return visible(f"{shorten(effect.dataset.name, 200)}: {shorten(effect.change, 300)}{since}")


def _near(names: Sequence[str]) -> str:
    return f" Did you mean {' or '.join(map(in_quotes, names))}?" * bool(names)
