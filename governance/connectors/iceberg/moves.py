"""A table under a new name. A catalog doesn't say when it was renamed, only that it was between two readings."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from governance.chain.datasets import Tenure
from governance.chain.history import Archive
from governance.connectors.iceberg.matching import load, named_by_producers
from governance.lineage.names import Name
from governance.provenance.readings import Move, Reading
from governance.provenance.tables import MILLISECOND


class Arrival(NamedTuple):
    reading: Reading
    last: Reading | None
    """The same table's previous reading."""

    since: int
    """When it was last known to have that reading's name."""

    created: int


def with_moves(archive: Archive, arrivals: Sequence[Arrival], occupied: set[Name]) -> list[Reading]:
    """`occupied` are the names that tables bore at the last reading."""
    load(archive, (each.dataset for one in arrivals for each in (one.reading, one.last) if each))
    successors = {each.reading.dataset: each.created for each in arrivals if each.last is None}
    moves = [_move(archive, each, successors, occupied) for each in arrivals]
    times = {each.previous: each.time for each in moves if each and each.how == "renamed"}
    targets = {move.previous: one.reading.dataset for one, move in zip(arrivals, moves, strict=True) if move}
    for _ in times:  # a name is left no later than another table takes it
        late = [(targets[name], time) for name, time in times.items() if times.get(targets[name], time) > time]
        if not late:
            break
        times.update(late)
    left = {name: time + 1 for name, time in times.items()}
    return [
        replace(
            one.reading,
            moved=move and replace(move, time=times.get(move.previous, move.time)),
            named=max(_named_since(archive, one.reading), left.get(one.reading.dataset, 0)),
        )
        for one, move in zip(arrivals, moves, strict=True)
    ]


def _move(archive: Archive, arrival: Arrival, successors: dict[Name, int], occupied: set[Name]) -> Move | None:
    reading, last, since, _ = arrival
    if last is None or last.dataset == reading.dataset:
        return None
    previous, latest = last.dataset, (reading.seen or 0) - 1
    if last.table == reading.table:  # where events use the previous name, it may be another dataset's
        return Move(previous=previous, time=latest, how="left" if named_by_producers([previous.key]) else "aliased")
    dataset = archive.dataset(previous.key, (last.seen or 0) * MILLISECOND)
    for rename in dataset.renames:  # as far as producers have reported it
        if rename.time > (last.seen or 0) * MILLISECOND and dataset.names[rename.old] == previous:
            previous, since = dataset.names[rename.new], max(since, rename.time // MILLISECOND + 1)
    if previous == reading.dataset:
        return None
    # As late as the evidence allows, so that a producer's report of it, arriving later, is the earlier and counts.
    latest = min(latest, successors.get(previous, latest + 1) - 1)
    archive.facts.load_mentions([previous.key, reading.dataset.key])
    old, new = (
        [time for each in archive.facts.mentions[name.key] if since < (time := each.time // MILLISECOND) <= latest]
        for name in (previous, reading.dataset)
    )
    if reading.dataset not in occupied:
        latest = min((time - 1 for time in new if time > max(old, default=0)), default=latest)
    return Move(previous=previous, time=max(since, latest), how="renamed")


def _named_since(archive: Archive, reading: Reading) -> int:
    key, seen = reading.dataset.key, (reading.seen or 0) * MILLISECOND
    tenures, renames = archive.identity.tenures, []
    for number in range(tenures.at(key, seen).number + 1):
        renames += archive.identity.dataset(Tenure(key, number)).renames
    times = (each.time for each in renames if key in (each.old.key, each.new.key) and each.time < seen)
    return max((time // MILLISECOND + 1 for time in times), default=0)
