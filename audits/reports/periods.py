"""The calendar of a schedule."""

from calendar import monthrange
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple

from governance.instants import Instant, instant_of

Every = Literal["month", "quarter", "year"]

_MONTHS: dict[Every, int] = {"month": 1, "quarter": 3, "year": 12}
_DAY = timedelta(days=1)


class Calendar(NamedTuple):
    every: Every
    year_end: int
    """The last month of the financial year."""
    delay_days: int
    zone: tzinfo

    def end_of(self, day: date) -> date:
        """The last day of the period that holds `day`."""
        ahead = (self.year_end - day.month) % _MONTHS[self.every]
        year, month = divmod(day.year * 12 + day.month - 1 + ahead, 12)
        return date(year, month + 1, monthrange(year, month + 1)[1])

    def after(self, day: date) -> date:
        return self.end_of(day + _DAY)

    def close_of(self, day: date) -> Instant:
        """Its last instant. It is counted back from the next day, since a day's last hour may come twice."""
        return instant_of(datetime.combine(day + _DAY, time(), self.zone)) - 1

    def due(self, end: date) -> Instant:
        return self.close_of(end + self.delay_days * _DAY) + 1

    def upcoming(self, today: date) -> date:
        """The end of the first period that is not yet due."""
        return self.end_of(today - self.delay_days * _DAY)
