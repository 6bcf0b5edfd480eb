"""Dates as people write them. Where two readings are possible, neither is taken."""

import re
from datetime import UTC, datetime, time, tzinfo

from governance.instants import moment_of, read_moment

_MONTHS = (
    *("january januar", "february februar", "march märz", "april", "may mai", "june juni", "july juli", "august"),
    *("september sept", "october oktober", "november", "december dezember"),
)
_MONTH_NUMBERS = {
    spelling: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_CLOCK = re.compile(r"(.+?)(?:,? |t)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(z|utc|[+-]\d\d(?::?\d\d)?)?")
_WEEKDAY = re.compile(r"\A(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-zä]+)"
_WORDED = [re.compile(rf"{a}[-/. ]*{b}[-/., ]+(?P<year>\d{{4}})") for a, b in ((_DAY, _NAME), (_NAME, _DAY))]
_ADVICE = "Write it as 2026-02-15, 15.02.2026 or 15 February 2026, with the year in full."


def read_date(text: str, zone: tzinfo) -> datetime:
    """A bare date means the start of that day. Raises ValueError, with the rest of a sentence about the text."""
    text, clock = _WEEKDAY.sub("", " ".join(text[:100].lower().split())), ""
    if found := _CLOCK.fullmatch(text):
        text, hours, rest, half, offset = found.groups("")
        hour = int(hours) % 12 + 12 * (half == "pm") if half and int(hours) <= 12 else int(hours)
        clock = f"T{hour:02}{rest}{offset.replace('utc', 'z')}"
    if parts := _parts(text):
        text = "{:04}-{:02}-{:02}".format(*parts)
    try:
        return moment_of(read_moment(text + clock, zone, end_of_day=False))
    except ValueError:
        raise ValueError(f"is no date. {_ADVICE}") from None


def _parts(text: str) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if found[2] == "." or first > 12 or first == second:
            return year, second, first
        if 0 < second <= 12 and first:
            readings = f"{year}-{second:02}-{first:02} or {year}-{first:02}-{second:02}"
            raise ValueError(f"is ambiguous: the day or the month could come first. Write {readings}.")
        return year, first, second
    for pattern in _WORDED:
        if (found := pattern.fullmatch(text)) and found["month"] in _MONTH_NUMBERS:
            return int(found["year"]), _MONTH_NUMBERS[found["month"]], int(found["day"])
    return None


def written_date(moment: datetime, zone: tzinfo) -> str:
    """What `read_date` reads as exactly this moment."""
    local = moment.astimezone(zone)
    is_start = datetime.combine(local.date(), time(), zone).astimezone(UTC) == moment.astimezone(UTC)
    return local.date().isoformat() if is_start else local.isoformat()
