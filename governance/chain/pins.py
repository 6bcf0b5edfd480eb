"""The versions that a figure may pin, and those that it does."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from msgspec.structs import asdict

from governance.chain.datasets import Dataset
from governance.chain.figures import pinned_write, pins_of, reading_time, reads_to_pin
from governance.chain.history import Archive
from governance.chain.metric_values import Candidate, Correction, FigureProfile, FigureSummary, PinState, Proposal
from governance.chain.profiles import named
from governance.chain.versions import Timeline, Write
from governance.instants import Instant, instant_of, moment_of
from governance.provenance.acts import Hand
from governance.provenance.figures import Figure, Pin
from governance.provenance.metrics import find_metric
from governance.provenance.register import Register

MOST_OFFERED = 50

_PARTS = {
    "name": ("name",),
    "title": ("title",),
    "metric": ("metric",),
    "value": ("value", "unit"),
    "period": ("period_start", "period_end"),
    "filters": ("filters",),
    "publication": ("published_in", "published", "day_only"),
    "pins": ("pins",),
}


def proposals(archive: Archive, metric: str, published: datetime, *, day_only: bool) -> dict[Dataset, Proposal]:
    """What was current at publication. The period's end would miss the load that closed it."""
    time, found = min(instant_of(published), archive.cut.at), {}
    for read in reads_to_pin(archive, find_metric(archive.register, metric), time):
        timeline = archive.history(read.dataset).timeline
        current = timeline.newest(time)
        others = [each for each in timeline.versions if each.time <= time and each is not current]
        found[read.dataset] = Proposal(
            **read.dataset.name_at(archive.cut.at)._asdict(),
            proposed=candidate(current) if current else None,
            ambiguous=day_only and _is_written_on(timeline, published),
            earlier=tuple(map(candidate, reversed(others[-MOST_OFFERED:]))),
        )
    return found


def candidate(write: Write) -> Candidate:
    return Candidate(
        snapshot_id=write.snapshot_id,
        table_uuid=write.snapshot.table.uuid if write.snapshot else None,
        run_id=write.run.id if write.run else None,
        job=named(write.run.job) if write.run else None,
        time=moment_of(write.time),
        entries=tuple(write.entries),
    )


def figure_summary(figure: Figure) -> FigureSummary:
    fields = {key: getattr(figure, key) for key in FigureSummary.__struct_fields__}
    fields["value"] = f"{figure.value:f}"
    return FigureSummary(**fields)


def figure_profile(archive: Archive, figure: Figure) -> FigureProfile:
    history = tuple(_corrections(archive.register, figure))
    return FigureProfile(
        **asdict(figure_summary(figure)),
        pins=tuple(_states(archive, figure)),
        history=history,
        basis="declared",
        entries=history[-1].entries,
    )


def _states(archive: Archive, figure: Figure) -> Iterator[PinState]:
    time, pins = reading_time(archive, figure), pins_of(archive, figure)
    reads = reads_to_pin(archive, find_metric(archive.register, figure.metric), time)
    for dataset in dict.fromkeys([*(each.dataset for each in reads), *pins]):
        name, timeline = dataset.name_at(archive.cut.at), archive.history(dataset).timeline
        pin, current = pins.get(dataset, Pin(dataset=name)), timeline.newest(time)
        pinned = pinned_write(timeline, pin, time)
        status: Literal["pinned", "unknown", "not on record"] = (
            "pinned" if pinned else "not on record" if pin.label else "unknown"
        )
        yield PinState(
            **name._asdict(),
            dataset=dataset.id,
            status=status,
            version=candidate(followed) if (followed := pinned or current) else None,
            basis="declared" if pinned else "inferred",
            was_current=followed is not None and _was_current(timeline, followed, figure, time),
            ambiguous=figure.day_only and _is_written_on(timeline, figure.published),
        )


def _corrections(register: Register, figure: Figure) -> Iterator[Correction]:
    versions = register.figures[figure.id]
    for before, each in zip([versions[0], *versions], versions, strict=False):
        old, new = asdict(before.value), asdict(each.value)
        by, by_entries = register.name_of(each.value.by or Hand(actor=each.actor))
        yield Correction(
            recorded=moment_of(each.recorded_at),
            by=by,
            reason=each.value.reason,
            value=f"{each.value.value:f}",
            unit=each.value.unit,
            changes=tuple(part for part, keys in _PARTS.items() if any(old[key] != new[key] for key in keys)),
            entries=tuple(sorted({each.entry, *by_entries})),
        )


def _was_current(timeline: Timeline, write: Write, figure: Figure, time: Instant) -> bool:
    """At any time at which the figure may have been published."""
    return write is timeline.newest(figure.earliest) or write in timeline.between(figure.earliest, time)


def _is_written_on(timeline: Timeline, day_end: datetime) -> bool:
    start = day_end.replace(hour=0, minute=0, second=0, microsecond=0)
    return bool(timeline.between(instant_of(start) - 1, instant_of(day_end)))
