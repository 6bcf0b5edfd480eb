from typing import NamedTuple


class FailureError(Exception):
    """A step failed. The message says what was found."""


class UncheckedError(Exception):
    """A step could not run, which says nothing against the report. The message says what it needs."""


class Step(NamedTuple):
    number: int
    title: str
    passed: bool | None
    """None where it wasn't checked."""
    detail: str
