"""What the lineage and impact pages show, and the API serves."""

from datetime import datetime
from typing import Literal

from governance.provenance.values import Basis, Level, Named, Shown

Direction = Literal["both", "upstream", "downstream"]


class LineageItem(Shown, frozen=True, kw_only=True):
    id: str
    kind: Literal["dataset", "column", "metric", "figure", "consumer"]
    name: str
    """A column's is its dataset's."""

    namespace: str | None = None
    column: str | None = None
    page: str | None = None
    """The id of the dataset, metric or figure."""

    type: str
    """In words, such as `View` or `Dashboard`."""

    layer: str | None = None
    owners: tuple[str, ...] = ()
    level: Level | None = None
    """The highest label in force. Null where there is none; suggestions don't count."""

    source_system: str | None = None


class LineageNode(LineageItem, frozen=True, kw_only=True):
    side: Literal["subject", "upstream", "downstream"]
    written: datetime | None = None
    """The newest of its versions in the subject's chain; downstream, its newest at `at`."""

    unknown: str | None = None
    """What can't be told about it."""

    is_suggested: bool | None = None
    """A suggestion that it holds personal data waits for a decision. Null at a given time or ledger size."""

    hidden_upstream: int = 0
    hidden_downstream: int = 0
    """How many of its neighbours expanding it would show."""


class LineageLink(Shown, frozen=True, kw_only=True):
    source: str
    target: str
    basis: Basis
    jobs: tuple[Named, ...] = ()
    reconstructed: bool = False
    """It was declared only afterwards."""

    influence: Literal["direct", "indirect"] | None = None
    """Between columns."""


class LineageMap(Shown, frozen=True, kw_only=True):
    at: datetime
    ledger_size: int
    subject: LineageItem
    columns: tuple[str, ...]
    """Those of the subject that can be followed."""

    nodes: tuple[LineageNode, ...]
    links: tuple[LineageLink, ...]
    notes: tuple[str, ...]
    is_full: bool
    """No more can be expanded."""


Effect = Literal["touched", "possible", "clear"]


class Touched(Shown, frozen=True, kw_only=True):
    item: LineageItem
    effect: Effect
    """`clear` lies downstream, but nothing on record carries the change or the version to it."""

    why: str


class Relying(Shown, frozen=True, kw_only=True):
    report: str
    subject: str
    at: datetime
    issued: datetime | None
    is_superseded: bool
    effect: Effect
    why: str


class FailedCheck(Shown, frozen=True, kw_only=True):
    version: str
    """What to give as `version`."""

    written: datetime
    checks: tuple[str, ...]


class Impact(Shown, frozen=True, kw_only=True):
    at: datetime
    ledger_size: int
    subject: LineageItem
    version: FailedCheck | None
    """The one asked about. Its `checks` are empty if none failed."""

    columns: tuple[str, ...]
    failures: tuple[FailedCheck, ...]
    """Among the dataset's newest versions."""

    touched: tuple[Touched, ...]
    reports: tuple[Relying, ...] | None
    """Null for whoever may not see all reports."""

    truncated: bool
