"""Checking the versions that an officer says a figure was computed from."""

from collections.abc import Iterator
from typing import Literal

from governance.chain.datasets import Dataset
from governance.chain.figures import pinned_write, pins_of
from governance.chain.history import Archive
from governance.chain.metric_values import Candidate, Proposal
from governance.chain.pins import candidate, proposals
from governance.chain.subjects import as_stored
from governance.errors import UsageError
from governance.instants import moment_of
from governance.lineage.names import Name
from governance.provenance.figures import Figure, Pin
from governance.text import in_quotes

Otherwise = Literal["unknown", "proposed", "refuse"]
"""What becomes of a dataset for which no pin is given."""


class UnconfirmedError(UsageError):
    def __init__(self, waiting: list[Proposal]) -> None:
        lines = (f"\n  {line}" for each in waiting for line in each.lines)
        super().__init__(f"Confirm each version, pick another, or say that it is unknown:{''.join(lines)}")


def checked_pins(archive: Archive, figure: Figure, before: Figure | None, otherwise: Otherwise) -> tuple[Pin, ...]:
    """A correction keeps the pins that it doesn't give, unless it moves the publication."""
    offered = proposals(archive, figure.metric, figure.published, day_only=figure.day_only)
    stays = before is not None and (before.published, before.metric) == (figure.published, figure.metric)
    pins = pins_of(archive, before) if before and stays else {}
    given = [(_dataset_of(archive, each.dataset, [*offered, *pins]), each) for each in figure.pins]
    if len(dict(given)) < len(given):
        raise UsageError("A dataset is pinned twice.")
    for dataset, pin in given:
        pins[dataset] = _pin(archive, dataset, _version(archive, dataset, pin, figure), pins.get(dataset))
    waiting = {dataset: each for dataset, each in offered.items() if dataset not in pins}
    if otherwise == "refuse" and (unconfirmed := [each for each in waiting.values() if each.proposed]):
        raise UnconfirmedError(unconfirmed)
    for dataset, each in waiting.items():
        pins[dataset] = _pin(archive, dataset, each.proposed if otherwise == "proposed" else None, None)
    return tuple(sorted(pins.values(), key=lambda each: each.dataset))


def _dataset_of(archive: Archive, name: Name, among: list[Dataset]) -> Dataset:
    """An empty namespace stands for any, unless the name is written as NAMESPACE/NAME."""

    def matching() -> Iterator[Dataset]:
        namespace, wanted = as_stored(name.namespace), as_stored(name.name)
        for dataset in dict.fromkeys(among):
            ways = (way for each in dataset.names.values() for way in (each, ("", each.name), ("", "/".join(each))))
            if (namespace, wanted) in ways:
                yield dataset

    if len(found := list(matching())) == 1:
        return found[0]
    if found:
        raise UsageError(f"The metric reads several datasets called {in_quotes(name.name)}. Write NAMESPACE/NAME.")
    names = ", ".join(in_quotes(each.name_at(archive.cut.at).name) for each in dict.fromkeys(among[:10]))
    raise UsageError(f"{in_quotes(name.name)} is no table that the metric read at publication. Those are: {names}.")


def _version(archive: Archive, dataset: Dataset, pin: Pin, figure: Figure) -> Candidate | None:
    """A snapshot's id and a run's are both taken under either key."""
    if (label := pin.label) is None:
        return None
    timeline, name = archive.history(dataset).timeline, in_quotes(pin.dataset.name)
    ways = (
        Pin(dataset=pin.dataset, snapshot_id=label, table_uuid=pin.table_uuid),
        Pin(dataset=pin.dataset, run_id=label),
    )
    if (write := next(filter(None, (pinned_write(timeline, each, figure.time) for each in ways)), None)) is None:
        raise UsageError(f"No version {in_quotes(label)} of {name} is on record. Pick another, or say it is unknown.")
    if write.time > figure.time:
        raise UsageError(f"The figure can't come from {name}'s {candidate(write).phrase}, which is after publication.")
    return candidate(write)


def _pin(archive: Archive, dataset: Dataset, version: Candidate | None, before: Pin | None) -> Pin:
    name = before.dataset if before else dataset.name_at(archive.cut.at)
    return Pin(
        dataset=name,
        snapshot_id=version.snapshot_id if version else None,
        table_uuid=version.table_uuid if version else None,
        run_id=version.run_id if version and not version.snapshot_id else None,
        named_at=before.named_at if before else moment_of(archive.when_named(dataset, name.key)),
    )
