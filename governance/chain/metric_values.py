"""Metrics and figures as they are shown in JSON and in reports. Free of Django."""

from datetime import date, datetime
from typing import Literal

from governance.provenance.amounts import amount_in_words
from governance.provenance.values import Basis, Entries, Named, Owner, Shown
from governance.text import in_quotes

AMBIGUOUS = "It was written on the day of publication, so an earlier version may have been used."


class MetricSource(Named, frozen=True, kw_only=True):
    columns: tuple[str, ...]
    row_columns: tuple[str, ...]

    @property
    def phrase(self) -> str:
        rows = f"rows by {', '.join(self.row_columns)}" * bool(self.row_columns)
        return "; ".join(filter(None, (", ".join(self.columns), rows))) or "no column is named"


class MetricDefinition(Shown, frozen=True, kw_only=True):
    title: str
    definition: str
    formula: str
    unit: str
    sources: tuple[MetricSource, ...]
    untraced: tuple[str, ...]
    withdrawn: bool
    since: datetime
    recorded: datetime
    by: str
    from_manifest: bool
    reason: str
    changes: tuple[str, ...]
    """What differs from the definition before it, of all that decides the number."""

    is_first: bool = False
    overridden: bool = False
    """A later entry was backdated over all of it, so it holds at no time."""

    basis: Basis
    entries: Entries

    @property
    def change_phrase(self) -> str:
        if self.overridden:
            return "overridden by a backdated entry"
        return ", ".join(self.changes) or ("first definition" if self.is_first else "nothing that decides the number")


class MetricProfile(Shown, frozen=True, kw_only=True):
    name: str
    definition: MetricDefinition
    status: Literal["in force", "ended", "reconstructed"]
    """Of that definition, at the time asked about. A reconstructed one holds only from a later time."""

    history: tuple[MetricDefinition, ...]
    overridden: tuple[MetricDefinition, ...]
    owners: tuple[Owner, ...]
    critical: bool
    entries: Entries

    @property
    def every_definition(self) -> list[MetricDefinition]:
        return sorted((*self.overridden, *self.history), key=lambda each: each.since)


class Candidate(Shown, frozen=True, kw_only=True):
    """A version that a figure may pin."""

    snapshot_id: str | None
    table_uuid: str | None
    run_id: str | None
    job: Named | None
    time: datetime
    entries: Entries

    @property
    def label(self) -> str:
        return self.snapshot_id or self.run_id or ""

    @property
    def phrase(self) -> str:
        what = f"snapshot {self.snapshot_id}" if self.snapshot_id else f"run {self.run_id}"
        return f"{what} of {self.time.date().isoformat()} {self.time:%H:%M:%S} UTC"


class Proposal(Named, frozen=True, kw_only=True):
    proposed: Candidate | None
    """The version that was current at publication."""

    ambiguous: bool
    """Only the day of publication is known, and the dataset was written on that day."""

    earlier: tuple[Candidate, ...]
    """Newest first."""

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return (self.proposed, *self.earlier) if self.proposed else self.earlier

    @property
    def lines(self) -> list[str]:
        told = self.proposed.phrase if self.proposed else "no version from before publication is on record"
        return [f"{in_quotes(self.name)}: {told}", *[f"  {AMBIGUOUS}"] * self.ambiguous]


class PinState(Named, frozen=True, kw_only=True):
    dataset: str
    status: Literal["pinned", "unknown", "not on record"]
    """The last is a version that was pinned, and that this cut doesn't hold."""

    version: Candidate | None
    """The one that is followed. Unless it is pinned, it is the one that was current at publication."""

    basis: Basis
    was_current: bool
    """At publication; or if only its day is known, at some time of that day."""

    ambiguous: bool

    @property
    def phrase(self) -> str:
        if self.version and self.status == "pinned":
            return f"{self.version.phrase}, pinned" + "; it was not the current one" * (not self.was_current)
        told = "Unknown" if self.status == "unknown" else "The pinned version is not on record"
        if self.version is None:
            return f"{told}; no version from before publication is on record"
        doubt = ", though it was written on that day" * self.ambiguous
        return f"{told}; inferred from the date of publication{doubt}: {self.version.phrase}"


class Correction(Shown, frozen=True, kw_only=True):
    """A figure as one entry left it. The first is its recording."""

    recorded: datetime
    by: str
    reason: str
    value: str
    unit: str
    changes: tuple[str, ...]
    entries: Entries

    @property
    def amount(self) -> str:
        return amount_in_words(self.value, self.unit)


class FigureSummary(Shown, frozen=True, kw_only=True):
    id: str
    name: str
    title: str
    metric: str
    value: str
    """An exact decimal, with no exponent."""

    unit: str
    period_start: date
    period_end: date
    filters: str
    published_in: str
    published: datetime
    day_only: bool

    @property
    def amount(self) -> str:
        return amount_in_words(self.value, self.unit)

    @property
    def period(self) -> str:
        return f"{self.period_start.isoformat()} to {self.period_end.isoformat()}"

    @property
    def published_on(self) -> str:
        return self.published.date().isoformat() if self.day_only else f"{self.published:%Y-%m-%d %H:%M:%S %Z}"


class FigureProfile(FigureSummary, frozen=True, kw_only=True):
    pins: tuple[PinState, ...]
    history: tuple[Correction, ...]
    basis: Basis
    entries: Entries


class MetricOverview(MetricProfile, frozen=True, kw_only=True):
    figures: tuple[FigureSummary, ...]


class FigureOverview(FigureProfile, frozen=True, kw_only=True):
    defined_as: MetricProfile
    """With the definition at publication."""


class Drift(Shown, frozen=True, kw_only=True):
    dataset: str
    column: str
    was: str
    now: str | None
    """Its type, or None where it was dropped."""

    time: datetime
    """When the change was first seen."""

    entries: Entries
