"""An Iceberg table's history, put together from all of our readings. It outlives the table's own expiry."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import msgspec

from governance.instants import Instant
from governance.lineage.statements import Note, NoteKind
from governance.provenance.readings import Reading, Schema, Snapshot

MILLISECOND = 1000

_decode = msgspec.json.Decoder(Reading).decode


class Known(NamedTuple):
    snapshot: Snapshot
    entries: tuple[int, ...]


@dataclass(eq=False)
class Table:
    """One uuid's. A table that is dropped and made again is another."""

    latest: Reading
    """A catalog's last word, or a file that is newer by the table's own clock. An old file changes nothing."""

    entry: int
    read_at: Instant
    began: Instant
    """The earliest time that we know of it."""

    snapshots: dict[str, Known] = field(default_factory=dict)
    log: dict[tuple[int, str], int] = field(default_factory=dict)
    """Each with its entry, as is each of `expired`."""

    schemas: dict[int, Schema] = field(default_factory=dict)
    schema_entries: dict[int, int] = field(default_factory=dict)
    expired: dict[str, int] = field(default_factory=dict)
    successor: "Table | None" = None

    @property
    def uuid(self) -> str | None:
        return self.latest.uuid

    @property
    def is_gone(self) -> bool:
        return self.latest.is_gone or self.successor is not None

    def is_superseded_by(self, reading: Reading) -> bool:
        return reading.seen is not None or reading.updated >= self.latest.updated

    def take_in(self, note: Note, reading: Reading) -> None:
        if self.is_superseded_by(reading):
            self.latest, self.entry, self.read_at = reading, note.entry, note.received
        for each in reading.snapshots:
            # Expiry nulls a child's parent, so a parent that we know is never given up.
            if (known := self.snapshots.get(each.id)) is None or (each.parent and not known.snapshot.parent):
                self.snapshots[each.id] = Known(each, (*(known.entries if known else ()), note.entry))
            if reading.seen is not None:  # as where a catalog was put back to a metadata file that lists it
                self.expired.pop(each.id, None)
        for change in reading.log:
            self.log.setdefault(change, note.entry)
        self.schemas.update((each.id, each) for each in reading.schemas)
        for schema in reading.schemas:
            self.schema_entries.setdefault(schema.id, note.entry)
        self.expired = dict.fromkeys(reading.expired, note.entry) | self.expired
        times = (reading.updated, *(each.committed for each in reading.snapshots if each.committed))
        self.began = min(self.began, min(times) * MILLISECOND)


def tables_of(notes: Iterable[Note]) -> list[Table]:
    """Oldest first."""
    tables: dict[str | None, Table] = {}
    for note in sorted(each for each in notes if each.kind == NoteKind.TABLE_READING):
        reading = _decode(note.body)
        if reading.uuid not in tables:
            tables[reading.uuid] = Table(reading, note.entry, note.received, reading.updated * MILLISECOND)
        tables[reading.uuid].take_in(note, reading)
    ordered = sorted(tables.values(), key=lambda each: (each.began, each.uuid or ""))
    for table, successor in pairwise(ordered):
        table.successor = successor
    return ordered
