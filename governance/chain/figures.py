"""The walk from a metric's datasets, and from the versions that a figure pins."""

from datetime import datetime

from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Read
from governance.chain.history import Archive
from governance.chain.horizon import Guide
from governance.chain.versions import Timeline, Write
from governance.chain.walk import tables_read, walk_from
from governance.errors import UsageError
from governance.instants import Instant, instant_of
from governance.lineage.names import Name
from governance.provenance.figures import Figure, Pin, Source
from governance.provenance.metrics import MetricHistory, find_metric
from governance.text import in_quotes


def walk_of_metric(
    archive: Archive, metric: MetricHistory, *, limit: int, since: Instant | None = None, guide: Guide | None = None
) -> Graph:
    """Its `starts` are the datasets of the definition at the cut, each at its newest version."""
    at = archive.cut.at
    return walk_from(archive, list(sources_of(archive, metric, at)), at, {}, limit=limit, since=since, guide=guide)


def walk_of_figure(
    archive: Archive, figure: Figure, *, limit: int, since: Instant | None = None, guide: Guide | None = None
) -> Graph:
    """Its `starts` are the datasets of the definition at publication. A read of a pinned version is `pinned`."""
    time = reading_time(archive, figure)
    sources = list(sources_of(archive, find_metric(archive.register, figure.metric), time))
    pins, read = pins_of(archive, figure), {each.dataset for each in tables_read(archive, sources, time)}
    # A definition that is backdated afterwards takes no pin out of the chain.
    sources += [each for each in pins if each not in read and each not in sources]
    writes = {each: pinned_write(archive.history(each).timeline, pin, time) for each, pin in pins.items()}
    return walk_from(
        archive, sources, time, {k: v for k, v in writes.items() if v}, limit=limit, since=since, guide=guide
    )


def reading_time(archive: Archive, figure: Figure) -> Instant:
    """Its publication; or the cut, while the day of publication isn't over."""
    if archive.cut.at < figure.earliest:
        raise UsageError(f"{in_quotes(figure.name)} was published after that time, on {figure.published.date()}.")
    return min(figure.time, archive.cut.at)


def sources_of(archive: Archive, metric: MetricHistory, time: Instant) -> dict[Dataset, list[Source]]:
    definition = metric.definition_for(time)
    if not definition.metric.sources:
        raise UsageError(f"The manifest tells no dataset of {in_quotes(metric.name)}. Define it by hand.")
    found: dict[Dataset, list[Source]] = {}
    for each in definition.metric.sources:
        found.setdefault(meant_by(archive, each.dataset, each.named_at, definition.since), []).append(each)
    return found


def pins_of(archive: Archive, figure: Figure) -> dict[Dataset, Pin]:
    return {meant_by(archive, each.dataset, each.named_at, figure.time): each for each in figure.pins}


def reads_to_pin(archive: Archive, metric: MetricHistory, time: Instant) -> list[Read]:
    """Of the metric's tables, and of those behind its views. A view holds no data, and so has no pin."""
    return tables_read(archive, list(sources_of(archive, metric, time)), time)


def pinned_write(timeline: Timeline, pin: Pin, time: Instant) -> Write | None:
    """Of a run's several snapshots, the last by that time."""

    def is_meant(write: Write) -> bool:
        if pin.snapshot_id is None:
            return write.run is not None and write.run.id == pin.run_id
        uuid = write.snapshot.table.uuid if write.snapshot else None
        return pin.snapshot_id in write.labels and (pin.table_uuid == uuid or None in (pin.table_uuid, uuid))

    found = list(filter(is_meant, timeline.versions))
    return next((each for each in reversed(found) if each.time <= time), found[0] if found else None)


def meant_by(archive: Archive, name: Name, named_at: datetime | None, otherwise: Instant) -> Dataset:
    archive.facts.names.setdefault(name.key, name)  # every other entry that names it may have been redacted
    archive.identity.load([name.key])
    return archive.locate(name.key, instant_of(named_at) if named_at else otherwise)
