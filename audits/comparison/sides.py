"""The evidence that is compared: each side's chain, and what happened between the two."""

from datetime import datetime
from typing import Literal

from audits.comparison.values import End, RowRatio, Told
from audits.evidence.chain import Check, Version
from governance.chain.metric_values import FigureProfile, MetricProfile
from governance.chain.values import Profile
from governance.provenance.values import Basis, Entries, Named, Shown


class Work(Shown, frozen=True, kw_only=True):
    """A run's writing of a dataset, or a declaration's word on it."""

    run_id: str | None
    job: Named | None
    time: datetime
    position: int
    """Among the dataset's versions."""

    code: Told
    sql: Told
    """A digest. The text may hold data."""

    ratios: tuple[RowRatio, ...]
    """For each input that has a count, the largest first."""

    entries: Entries


class Input(Shown, frozen=True, kw_only=True):
    dataset: str
    basis: Basis
    reconstructed: bool
    entries: Entries


class Column(Shown, frozen=True, kw_only=True):
    name: str
    type: str
    field: str | None
    """Iceberg's id for it, within its table, which outlasts a rename."""


class Schema(Shown, frozen=True, kw_only=True):
    columns: tuple[Column, ...]
    source: str
    own: bool
    """It was told of this very version."""

    by_reader: bool
    basis: Basis
    entries: Entries


class State(Shown, frozen=True, kw_only=True):
    """One dataset, as one chain used it."""

    profile: Profile
    used: Version | None
    """The one that the subject starts at; else the newest in the chain."""

    match_basis: Basis
    versions: tuple[Version, ...]
    unseen: Told
    """The version that its reader named, where that isn't on record."""

    work: tuple[Work, ...]
    """Each job's latest in the chain, oldest first."""

    inputs: tuple[Input, ...]
    """Those of that work."""

    upstream: tuple[str, ...]
    """Those of all its versions."""

    schema: Schema | None
    total: Told
    written: Told
    checks: tuple[Check, ...]


class Side(Shown, frozen=True, kw_only=True):
    end: End
    starts: tuple[str, ...]
    datasets: dict[str, State]
    metric: MetricProfile | None = None
    figure: FigureProfile | None = None


class Upset(Shown, frozen=True, kw_only=True):
    kind: Literal["rolled-back", "dropped", "emptied"]
    time: datetime
    basis: Basis
    entries: Entries


class Meanwhile(Shown, frozen=True, kw_only=True):
    """One dataset's record between the two sides, whether or not either chain still holds it."""

    work: tuple[Work, ...] = ()
    upsets: tuple[Upset, ...] = ()
