"""A reconciliation as it is shown in JSON and in reports. Free of Django. Numbers are exact decimals, as strings."""

from datetime import datetime
from typing import Literal

from governance.provenance.values import Basis, Conclusion, Entries, Shown

Status = Literal["start", "agrees", "explained", "unexplained", "not evaluated"]


class TableVersion(Shown, frozen=True, kw_only=True):
    """A snapshot that the chain read, and that SQL may therefore read."""

    table: str
    """As it is written in SQL."""

    dataset: str
    table_uuid: str | None
    snapshot_id: str
    time: datetime
    pinned: bool
    expired: bool
    """Or its table is gone."""

    entries: Entries


class Scanned(Shown, frozen=True, kw_only=True):
    table: str
    snapshot_id: str
    files: int
    files_sha256: str


class Outcome(Shown, frozen=True, kw_only=True):
    """One run of the SQL."""

    amount: str
    time: datetime
    by: str
    engine: str
    scanned: tuple[Scanned, ...]
    entries: Entries


class Value(Shown, frozen=True, kw_only=True):
    amount: str | None
    basis: Basis | None = None
    missing: str | None = None
    """Why there is no amount."""

    by: str | None = None
    time: datetime | None = None
    sql: str = ""
    file_name: str = ""
    file_sha256: str = ""
    computations: tuple[Outcome, ...] = ()
    """Of this SQL on these snapshots, oldest first. The last one stands."""

    contradicted_by: Outcome | None = None
    """A computation that gave this SQL another result, or that met other files in one of these snapshots."""

    changed: Literal["result", "files"] | None = None
    """What differs from that one, though nothing should."""

    entries: Entries = ()


class Explanation(Shown, frozen=True, kw_only=True):
    label: str
    value: Value


class Comparison(Shown, frozen=True, kw_only=True):
    """A step, set against the nearest one before it that has its unit."""

    number: int
    label: str
    dataset: str | None
    """None for the published value, and for a dataset that is no longer in the chain."""

    dataset_name: str
    unit: str
    value: Value
    tolerance: str
    reasons: tuple[Explanation, ...]
    status: Status = "not evaluated"
    compared_with: int | None = None
    difference: str | None = None
    unexplained: str | None = None
    """The difference, less the reasons' amounts."""


class Reconciliation(Shown, frozen=True, kw_only=True):
    steps: tuple[Comparison, ...]
    """The last is the value that was published."""

    first_unexplained: int | None
    expired: tuple[TableVersion, ...]
    """The snapshots that were pinned or computed on, and that can no longer be read."""

    conclusions: tuple[Conclusion, ...]
    by: str
    recorded: datetime
    reason: str
    revisions: int
    """How often the steps were recorded."""

    entries: Entries

    @property
    def series(self) -> list[list[Comparison]]:
        """The steps by unit, the published value's first."""
        units = dict.fromkeys(each.unit.casefold() for each in (self.steps[-1], *self.steps))
        return [[each for each in self.steps if each.unit.casefold() == unit] for unit in units]

    @property
    def values(self) -> list[tuple[Comparison, str, Value]]:
        """Each with its step and its label, but for the published one."""
        own = [(step, step.label, step.value) for step in self.steps[:-1]]
        reasons = [(step, each.label, each.value) for step in self.steps for each in step.reasons]
        return sorted(own + reasons, key=lambda each: each[0].number)
