"""Time as whole microseconds since 1970 in UTC, which every database stores and orders alike."""

import re
import time
from datetime import UTC, date, datetime, timedelta, tzinfo

Instant = int

MINUTE = 60_000_000
DAY = 24 * 60 * MINUTE

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_BARE_DATE = re.compile(r"\d{4}-?\d\d-?\d\d")


def now() -> Instant:
    return time.time_ns() // 1000


def instant_of(moment: datetime) -> Instant:
    return (moment - _EPOCH) // _TICK


def moment_of(instant: Instant) -> datetime:
    return _EPOCH + instant * _TICK


def stamp(instant: Instant) -> str:
    """`YYYY-MM-DDTHH:MM:SS.ffffffZ`."""
    return moment_of(instant).isoformat(timespec="microseconds")[:-6] + "Z"


def read_moment(text: str, zone: tzinfo, *, end_of_day: bool) -> Instant:
    """A person's ISO 8601 time or date, in `zone` unless it names an offset. Raises ValueError."""
    text = text.strip()
    try:
        if _BARE_DATE.fullmatch(text):
            clock = datetime.max.time() if end_of_day else datetime.min.time()
            moment = datetime.combine(date.fromisoformat(text), clock, zone)
        else:
            moment = datetime.fromisoformat(text.upper())
        return instant_of((moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC))
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not an ISO 8601 time; write 2026-03-31 or 2026-03-31T18:00:00Z") from None
