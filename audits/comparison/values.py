"""The answer to "what changed?". docs/changes.md describes the JSON."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from governance.provenance.values import Basis, Entries, Named, Shown

FORMAT = "custody-changes/1"

Aspect = Literal[
    "value",
    "period",
    "filters",
    "metric",
    "definition",
    "name",
    "inputs",
    "versions",
    "job",
    "code",
    "sql",
    "business-rules",
    "columns",
    "labels",
    "owners",
    "rows",
    "rows-written",
    "ratio",
    "checks",
]
Kind = Literal["changed", "added", "gone", "unexplained", "rolled-back", "dropped", "emptied", "unchanged", "unknown"]
Measure = Literal["total", "written", "read"]


class Told(Shown, frozen=True, kw_only=True):
    """What one side's record says. With no value, its entries are those in which it is missing."""

    value: str | None = None
    basis: Basis | None = None
    entries: Entries = ()


class RowRatio(Shown, frozen=True, kw_only=True):
    """A step's rows, beside those of the largest of its inputs that have a count."""

    value: Decimal
    rows: str
    measure: Measure
    input: str
    input_name: str
    input_rows: str
    input_measure: Measure
    all_counted: bool
    of_new_rows: Decimal | None
    """Where a run adds to a table: its rows, for each that the input gained since the job's run before."""

    entries: Entries

    @property
    def of_run(self) -> Decimal:
        """In a table that grows, one run's repeats hardly move the total."""
        return self.value if self.of_new_rows is None else self.of_new_rows


class Turn(Shown, frozen=True, kw_only=True):
    """The first run that is known to have had a commit, or a text of SQL, after another."""

    value: str
    run_id: str
    job: Named
    time: datetime
    untold_before: int
    """Runs just before it that don't say, any of which may have been the first."""

    ratio_before: RowRatio | None
    """Of the run before it."""

    ratio: RowRatio | None
    stands_out: bool
    entries: Entries


class Comparison(Shown, frozen=True, kw_only=True):
    aspect: Aspect
    kind: Kind
    item: str | None = None
    """The column, check, input, job or the like."""

    before: Told = Told()
    after: Told = Told()
    note: str | None = None
    stands_out: bool = False
    turns: tuple[Turn, ...] = ()
    added: tuple[Told, ...] = ()
    gone: tuple[Told, ...] = ()
    ratios: tuple[RowRatio | None, ...] = ()


class Compared(Shown, frozen=True, kw_only=True):
    differences: tuple[Comparison, ...] = ()
    """With what is known on one side only."""

    unchanged: tuple[Comparison, ...] = ()
    unknown: tuple[Aspect, ...] = ()


class ComparedDataset(Compared, frozen=True, kw_only=True):
    id: str
    namespace: str
    name: str
    found_in: Literal["both", "before", "after"]
    entries: Entries


class End(Shown, frozen=True, kw_only=True):
    """One end of the comparison."""

    kind: Literal["dataset", "metric", "figure"]
    name: str
    at: datetime
    truncated: bool


class Changes(Shown, frozen=True, kw_only=True):
    format: str
    ledger_size: int
    before: End
    after: End
    caveats: tuple[str, ...]
    subject: Compared
    """The figures and the metric."""

    datasets: tuple[ComparedDataset, ...]
    """From the sources downstream."""
