"""Fetching one table's reading from its catalog."""

import time
from collections.abc import Container
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from governance import instants
from governance.connectors.iceberg.backfill import fill_in
from governance.connectors.iceberg.clients.base import CatalogError, Client
from governance.connectors.iceberg.metadata import read_file
from governance.connectors.iceberg.models import CatalogTable
from governance.connectors.iceberg.opening import explained
from governance.connectors.iceberg.properties import Properties, timeout_of
from governance.provenance.readings import Reading
from governance.provenance.tables import MILLISECOND
from governance.text import counted

if TYPE_CHECKING:
    from governance.connectors.iceberg.storage import Storage

MAX_TIME_OUTS = 5


class Fetched(NamedTuple):
    row: CatalogTable
    reading: Reading
    version: str
    sequence: int
    created: int
    """The earliest time that its metadata tells of."""

    note: str


class Fetcher:
    def __init__(self, client: Client, properties: Properties) -> None:
        self._client, self._properties = client, properties
        self._own_storage: Storage | None = None
        self._time_outs = 0

    def fetch(self, row: CatalogTable, among: Container[str | None] | None = None) -> Fetched | None:
        """None where it is unchanged, or its uuid is not `among` those wanted.

        Raises `AbsentError`, `CatalogError` or `CorruptMetadataError`.
        """
        if self._time_outs >= MAX_TIME_OUTS:
            raise CatalogError(f"It was not tried, since {MAX_TIME_OUTS} tables in a row timed out.")
        started, before, self._time_outs = time.monotonic(), self._time_outs, 0
        try:
            return self._fetch(row, among)
        except CatalogError:
            self._time_outs = before + 1 if time.monotonic() - started >= timeout_of(self._properties) else 0
            raise

    def _fetch(self, row: CatalogTable, among: Container[str | None] | None) -> Fetched | None:
        known, table, seen = bytes(row.version).decode(), row.identifier, instants.now() // MILLISECOND
        with explained(self._properties):
            if (pointer := self._client.locate(table, known)).version == known:
                return None
            storage = self._storage(pointer.vended)
            document = pointer.document or storage.read(pointer.location)
        file, last = read_file(document, row.catalog.name_of(table)), row.last
        if among is not None and file.reading.uuid not in among:
            return None
        last = last if last and last.uuid == file.reading.uuid else None
        reading, unread = fill_in(file, last, row.sequence if last else 0, partial(_beside, storage, pointer.location))
        reading = replace(reading, catalog=row.catalog.name, table=table, metadata_location=pointer.location, seen=seen)
        note = f"{counted(unread, 'older metadata file')} went unread; snapshots that expired meanwhile may be missing."
        times = (reading.updated, *(each.committed for each in reading.snapshots), *(each[0] for each in file.earlier))
        created, sequence = min(filter(None, times), default=0), file.last_sequence_number or 0
        return Fetched(row, reading, pointer.version, sequence, created, note if unread else "")

    def _storage(self, vended: Properties) -> "Storage":
        from governance.connectors.iceberg.storage import Storage  # slow to import, and unchanged tables need none

        if vended:
            return Storage(self._properties, vended)
        self._own_storage = self._own_storage or Storage(self._properties)
        return self._own_storage


def _beside(storage: "Storage", current: str, location: str) -> bytes:
    """A table's writers name its older files, and may not send our credentials to another bucket."""
    if storage.parse_location(location)[:2] != storage.parse_location(current)[:2]:
        raise PermissionError(location)
    return storage.read(location)
