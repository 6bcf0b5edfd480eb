from typing import NamedTuple


class FailureError(Exception):
    """A step failed. The message says what was found."""


class Step(NamedTuple):
    number: int
    title: str
    passed: bool | None
    """None where it wasn't checked."""
    detail: str
