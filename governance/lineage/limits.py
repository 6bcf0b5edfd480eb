from typing import NamedTuple, Self

from django.conf import settings


class Limits(NamedTuple):
    """Sizes are after decompression."""

    event_bytes: int
    batch_bytes: int
    batch_events: int
    nesting: int

    @classmethod
    def configured(cls) -> Self:
        return cls(
            settings.CUSTODY_MAX_EVENT_BYTES,
            settings.CUSTODY_MAX_BATCH_BYTES,
            settings.CUSTODY_MAX_BATCH_EVENTS,
            settings.CUSTODY_MAX_NESTING,
        )


class BadEventError(ValueError):
    """Why an event is refused. It names fields, and repeats none of the event's text."""


class TooLargeError(BadEventError):
    def __init__(self, what: str, limit: int, unit: str, setting: str) -> None:
        super().__init__(f"the {what} is over the limit of {limit:,} {unit} ({setting})")

    @classmethod
    def event(cls, limits: Limits) -> Self:
        return cls("event", limits.event_bytes, "bytes", "CUSTODY_MAX_EVENT_BYTES")


class TooDeepError(BadEventError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the JSON is nested more than {limit} deep (CUSTODY_MAX_NESTING)")
