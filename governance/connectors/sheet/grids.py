"""What both kinds of file are read into."""

from collections.abc import Iterator
from typing import NamedTuple

UNCALCULATED = "\x00formula"
"""Stands for a formula whose result the file doesn't hold."""

Line = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its trimmed cells. Blank rows are left out."""


class Grid(NamedTuple):
    name: str | None
    """None for a text file."""

    lines: Iterator[Line]


def letters(index: int) -> str:
    """A for 0, and AA for 26."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
