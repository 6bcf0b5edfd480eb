"""What an import did or would do, for every door to show."""

from datetime import datetime

import msgspec

from governance.provenance.values import Named, Shown
from governance.text import counted, in_quotes


class Place(Shown, frozen=True, kw_only=True):
    sheet: str | None
    row: int
    column: str = ""
    """Its letter."""

    heading: str = ""

    def __str__(self) -> str:
        sheet = f"sheet {in_quotes(self.sheet)}, " if self.sheet else ""
        return f"{sheet}row {self.row}" + f", column {self.column} ({self.heading})" * bool(self.column)


class Fault(Shown, frozen=True, kw_only=True):
    place: Place
    message: str
    denied: bool = False
    """The value may be right, but this user may not say it."""


class Unknown(Shown, frozen=True, kw_only=True):
    """A dataset, or with `column` a column of one."""

    place: Place
    namespace: str
    dataset: str
    column: str | None = None
    near: tuple[str, ...] = ()


class NewPerson(Shown, frozen=True, kw_only=True):
    place: Place
    name: str
    near: tuple[str, ...]


class Effect(Shown, frozen=True, kw_only=True):
    dataset: Named
    change: str
    since: datetime | None


class Result(msgspec.Struct, kw_only=True):
    imported: bool = False
    ledger_size: int
    """When the file was read: `seen`, for the import that follows a dry run."""

    rows: int
    summary: str = ""
    applied: list[Effect] = []
    waiting: list[Effect] = []
    requests: list[str] = []
    unknown: list[Unknown] = []
    new_people: list[NewPerson] = []
    problems: list[Fault] = []
    notes: list[str] = []

    @property
    def is_denied(self) -> bool:
        return any(each.denied for each in self.problems)

    def refuse(self, place: Place, message: str, *, denied: bool = False) -> None:
        self.problems.append(Fault(place=place, message=message, denied=denied))

    def obstacles(self, *, create: bool) -> str:
        """What keeps the file from being imported, in words; or the empty string."""
        columns = sum(each.column is not None for each in self.unknown)
        counts = {"problem": len(self.problems)}
        counts |= {} if create else {"unknown dataset": len(self.unknown) - columns, "unknown column": columns}
        return ", ".join(counted(number, noun) for noun, number in counts.items() if number)
