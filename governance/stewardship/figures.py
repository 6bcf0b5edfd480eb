"""Recording a figure that was published, and correcting it."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from django.conf import settings
from msgspec.structs import replace

from governance.access.permissions import Permission, require
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.errors import UsageError
from governance.instants import moment_of, read_moment
from governance.ledger.append import Actor, Draft, append
from governance.provenance import kinds
from governance.provenance.amounts import checked_amount
from governance.provenance.figures import Figure
from governance.provenance.metrics import find_metric
from governance.stewardship.metrics import checked_name
from governance.stewardship.pinning import Otherwise, checked_pins
from governance.stewardship.recording import checked_reason, checked_text, draft, hand_of, planned, require_unchanged
from governance.text import in_quotes

_FIRST_DAY = date(1970, 1, 2)
_MONTHS = re.compile(r"(?P<year>[0-9]{4})(?:-(?P<month>[0-9]{2})|[- ]?[Qq](?P<quarter>[1-4]))?")


def record_figure(actor: Actor, figure: Figure, *, otherwise: Otherwise = "unknown", seen: int | None = None) -> Figure:
    """With an `id` that is on record, it is a correction, and needs a reason."""

    def plan(size: int) -> tuple[Figure, list[Draft]]:
        require(actor, Permission.PIN_FIGURE)
        archive = Archive(Cut.of(ledger_size=size))
        versions = archive.register.figures.get(figure.id, [])
        require_unchanged(versions, seen, archive.register)
        checked = checked_figure(archive, figure)
        pins = checked_pins(archive, checked, versions[-1].value if versions else None, otherwise)
        checked = replace(checked, pins=pins, by=hand_of(actor))
        if versions and replace(versions[-1].value, reason=checked.reason, by=checked.by) == checked:
            return versions[-1].value, []
        if versions:
            checked_reason(checked.reason)
        return checked, [draft(actor, kinds.FIGURE, checked)]

    with planned(plan) as (recorded, drafts):
        append(drafts)
    return recorded


def checked_figure(archive: Archive, figure: Figure) -> Figure:
    """All but its pins."""
    name, metric = checked_name("figure", figure.name), find_metric(archive.register, figure.metric)
    if (other := archive.register.figure(name)) and other.value.id != figure.id:
        raise UsageError(f"There is already a figure called {in_quotes(other.value.name)}.")
    require_published(figure.published, day_only=figure.day_only)
    if figure.period_end < figure.period_start:
        raise UsageError("The period ends before it starts.")
    if not _FIRST_DAY <= figure.period_start <= figure.published.date():
        raise UsageError("The period must start after 1970, and no later than the day of publication.")
    definition = metric.definition_for(figure.time)
    return replace(
        figure,
        name=name,
        metric=metric.name,
        title=checked_text("The title", figure.title),
        value=checked_amount(figure.value),
        unit=checked_text("The unit", figure.unit, most=50) or definition.metric.unit,
        filters=checked_text("The filters", figure.filters, most=2000),
        published_in=checked_text("The place of publication", figure.published_in, required=True),
        reason=checked_text("The reason", figure.reason, most=2000),
    )


def read_period(text: str) -> tuple[date, date]:
    """Its first and last day. A quarter is the calendar's."""
    first, dots, last = (each.strip() for each in text.partition(".."))
    try:
        if dots or not (found := _MONTHS.fullmatch(first)):
            return date.fromisoformat(first), date.fromisoformat(last if dots else first)
        year, end = int(found["year"]), int(found["month"] or 3 * int(found["quarter"] or 4))
        start = end if found["month"] else end - 2 if found["quarter"] else 1
        return date(year, start, 1), date(year, end, monthrange(year, end)[1])
    except ValueError:
        raise UsageError(
            f"{in_quotes(text)} is no period. Write 2026, 2026-Q3, 2026-09, 2026-09-30 or 2026-07-01..2026-09-30."
        ) from None


def read_published(text: str) -> tuple[datetime, bool]:
    """The time, with the organisation's offset, and whether it is only a day."""
    zone = ZoneInfo(settings.TIME_ZONE)
    try:
        start, end = (read_moment(text[:100], zone, end_of_day=each) for each in (False, True))
        local = moment_of(end).astimezone(zone)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{in_quotes(text)} is no date of publication. Write 2026-10-05 or 2026-10-05T09:30."
        ) from None
    published = local.replace(tzinfo=timezone(local.utcoffset() or timedelta()))
    require_published(published, day_only=start != end)
    return published, start != end


def require_published(published: datetime, *, day_only: bool) -> None:
    now = datetime.now(UTC).astimezone(published.tzinfo)
    if published.date() < _FIRST_DAY or (published.date() > now.date() if day_only else published > now):
        raise UsageError("The date of publication must be after 1970, and not in the future.")
