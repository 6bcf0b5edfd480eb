"""Metrics and pinned figures, as the bodies of entries. They are permanent: a new field needs a default."""

from datetime import date, datetime, time
from decimal import Decimal

import msgspec

from governance.instants import Instant, instant_of
from governance.lineage.names import Key, Name, key_of
from governance.provenance.acts import Body, Hand


class Source(Body, frozen=True, kw_only=True):
    """A dataset from which a metric is computed."""

    dataset: Name
    columns: tuple[str, ...] = ()
    """Those that give the value."""

    row_columns: tuple[str, ...] = ()
    """Those that only choose, join or group the rows."""

    named_at: datetime | None = None
    """A time at which the name meant this dataset. The service sets it."""


class Metric(Body, frozen=True, kw_only=True):
    """One version of a definition. A metric is known by its name, in any case."""

    name: str
    title: str = ""
    definition: str = ""
    formula: str = ""
    unit: str = ""
    sources: tuple[Source, ...] = ()
    untraced: tuple[str, ...] = ()
    """The parts of a manifest's formula whose columns it doesn't tell."""

    withdrawn: bool = False
    since: datetime | None = None
    reason: str = ""
    by: Hand | None = None

    @property
    def meaning(self) -> tuple[object, ...]:
        """What decides the number. A new title changes none of it."""
        sources = {(each.dataset, frozenset(each.columns), frozenset(each.row_columns)) for each in self.sources}
        return self.definition, self.formula, self.unit, sources, self.withdrawn


class ManifestMetric(Body, frozen=True, kw_only=True):
    """What a dbt project says about a metric, from the manifest's time on."""

    project: str
    namespace: str
    since: datetime
    metric: Metric
    owners: tuple[str, ...] = ()

    @property
    def topic(self) -> Key:
        return key_of(msgspec.json.encode(("metric", self.project, self.namespace, metric_key(self.metric.name))))

    @property
    def digest(self) -> Key:
        """Of what it says, whenever dbt wrote it down."""
        return key_of(msgspec.json.encode((self.metric, self.owners)))


class MetricAssignment(Body, frozen=True, kw_only=True):
    """It stands apart from the definition, so that an officer can assign a metric and leave defining it to dbt."""

    name: str
    party: str | None = None
    critical: bool = False
    since: datetime | None = None
    reason: str = ""
    by: Hand | None = None


class Pin(Body, frozen=True, kw_only=True):
    """The version of one dataset from which a figure was computed. With no snapshot and no run, it is unknown."""

    dataset: Name
    snapshot_id: str | None = None
    table_uuid: str | None = None
    run_id: str | None = None
    named_at: datetime | None = None

    @property
    def label(self) -> str | None:
        return self.snapshot_id or self.run_id


class Figure(Body, frozen=True, kw_only=True):
    """A number that was published. A later entry with the same `id` corrects it."""

    id: str
    name: str
    title: str = ""
    metric: str
    value: Decimal = msgspec.field(name="amount")
    """Under the key `value`, it would be masked beside a name such as `cost-per-token`."""

    unit: str = ""
    period_start: date
    period_end: date
    """The period's last day."""

    filters: str = ""
    published_in: str
    published: datetime
    """With the offset in which its day and its period are meant."""

    day_only: bool = False
    """Only the day is known, and `published` is that day's end."""

    pins: tuple[Pin, ...] = ()
    reason: str = ""
    by: Hand | None = None

    @property
    def time(self) -> Instant:
        return instant_of(self.published)

    @property
    def earliest(self) -> Instant:
        """At which it may have been published."""
        return self.start_of(self.published.date()) if self.day_only else self.time

    def start_of(self, day: date) -> Instant:
        return instant_of(datetime.combine(day, time.min, self.published.tzinfo))


def metric_key(name: str) -> str:
    return key_of(name.casefold().encode(errors="replace")).hex()
