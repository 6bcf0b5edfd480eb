"""One reading of a catalog. Nothing is taken to be dropped unless the catalog says so and it can't be a rename."""

import json
from contextlib import closing, suppress
from datetime import datetime
from hashlib import sha256

from governance.connectors.iceberg.clients.base import AbsentError, CatalogError, Client, Identifier
from governance.connectors.iceberg.fetching import Fetched, Fetcher
from governance.connectors.iceberg.keeping import Keeper
from governance.connectors.iceberg.listing import Listing, list_tables
from governance.connectors.iceberg.metadata import CorruptMetadataError
from governance.connectors.iceberg.models import Catalog, CatalogTable
from governance.connectors.iceberg.opening import connect
from governance.connectors.iceberg.properties import Properties, address_of
from governance.text import in_quotes, visible

State = CatalogTable.State

BATCH_TABLES, BATCH_SNAPSHOTS = 200, 20_000
MAX_SEARCHED = 200


class Sync:
    def __init__(self, catalog: Catalog, properties: Properties, started: datetime) -> None:
        self._catalog, self._properties, self._started = catalog, properties, started
        where = json.dumps(address_of(properties))
        self._keeper = Keeper(catalog, started, sha256(where.encode()).hexdigest())
        self._absent: list[CatalogTable] = []
        self._held: list[Fetched] = []
        """Those that may be part of a rename, which only the whole catalog can tell."""

    def run(self) -> list[str]:
        """Returns what was wrong with the listing. What was wrong with a table is in its row."""
        with closing(connect(self._catalog.name, self._properties)) as client:
            listing = list_tables(client, self._properties, self._catalog.only)
            rows = self._rows(listing.tables)
            self._keeper.forget_outdated_versions(rows)
            self._fetch([row for row in rows if not row.is_displaced], set(listing.tables), client)
            self._follow(set(listing.tables), client)
            self._settle(rows, listing, client)
        self._keeper.finish()
        return [*listing.problems, *listing.absent][:5]

    def _rows(self, listed: list[Identifier]) -> list[CatalogTable]:
        keeper, only = self._keeper, [tuple(each.split(".")) for each in self._catalog.only] or [()]
        for row in list(keeper.rows):
            if not any(row.identifier[:-1][: len(each)] == each for each in only):
                keeper.forget(row)
        known = {row.identifier for row in keeper.rows if not row.is_displaced}
        keeper.rows += [self._new_row(each) for each in listed if each not in known]
        return list(keeper.rows)

    def _new_row(self, table: Identifier) -> CatalogTable:
        return CatalogTable(catalog=self._catalog, path=json.dumps(table), label=visible(".".join(table)))

    def _fetch(self, rows: list[CatalogTable], listed: set[Identifier], client: Client) -> None:
        fetcher, batch, size = Fetcher(client, self._properties), [], 0
        uuids = {last.uuid for row in self._keeper.rows if (last := row.last)}
        for row in sorted(rows, key=lambda row: (row.is_failing, row.label)):  # so that those can't starve the rest
            if row.state == State.GONE and row.identifier not in listed:
                continue
            if (fetched := self._try(fetcher, row, is_listed=row.identifier in listed)) is None:
                continue
            last, uuid = row.last, fetched.reading.uuid
            if last.uuid != uuid if last else uuid in uuids:
                self._held.append(fetched)
                continue
            batch.append(fetched)
            if len(batch) >= BATCH_TABLES or (size := size + len(fetched.reading.snapshots)) >= BATCH_SNAPSHOTS:
                self._keeper.keep([(each, each.row if each.row.reading else None) for each in batch])
                batch, size = [], 0
        self._keeper.keep([(each, each.row if each.row.reading else None) for each in batch])

    def _try(self, fetcher: Fetcher, row: CatalogTable, *, is_listed: bool) -> Fetched | None:
        try:
            if (fetched := fetcher.fetch(row)) is None:
                self._keeper.mark(row, State.UNCHANGED, "" if row.is_failing else row.note)
            elif not (rival := self._keeper.rival_of(fetched.reading)):
                return fetched
            else:
                advice = "Give the catalogs different namespaces or prefixes."
                self._keeper.mark(row, State.UNREACHABLE, f"Another table has its dataset's name: {rival}. {advice}")
        except AbsentError:
            if is_listed:
                self._keeper.mark(
                    row, State.UNREACHABLE, "The catalog lists it, but answers that it has no such table."
                )
            else:
                self._absent.append(row)
        except CorruptMetadataError as error:
            self._keeper.mark(row, State.CORRUPT, str(error))
        except CatalogError as error:
            self._keeper.mark(row, State.UNREACHABLE, str(error))
        return None

    def _follow(self, listed: set[Identifier], client: Client) -> None:
        """A table that left the namespaces that are read is looked for in the others, so as not to call it dropped."""
        vacated = [row for row in (*self._absent, *(each.row for each in self._held)) if row.state != State.GONE]
        missing = {last.uuid: row for row in vacated if (last := row.last) and last.uuid}
        for each in self._held:
            missing.pop(each.reading.uuid or "", None)
        if not (missing and self._catalog.only):
            return
        try:
            others = set(list_tables(client, self._properties, ()).tables) - listed
        except (AbsentError, CatalogError):  # the credentials may reach no further
            return
        others -= {row.identifier for row in self._keeper.rows}
        names, fetcher = tuple(row.identifier[-1] for row in missing.values()), Fetcher(client, self._properties)
        for table in sorted(others, key=lambda each: (not each[-1].startswith(names), each))[:MAX_SEARCHED]:
            with suppress(AbsentError, CatalogError, CorruptMetadataError):
                if missing and (found := fetcher.fetch(self._new_row(table), among=missing)):
                    del missing[found.reading.uuid or ""]
                    self._keeper.rows.append(found.row)
                    self._held.append(found)

    def _settle(self, rows: list[CatalogTable], listing: Listing, client: Client) -> None:
        keeper = self._keeper
        unknown = {last.uuid: row for row in rows if row.is_failing and (last := row.last) and last.uuid}
        vacated = [*self._absent, *(each.row for each in self._held), *(row for row in rows if row.is_displaced)]
        for row in vacated:
            unknown.pop(last.uuid if (last := row.last) and last.uuid else "", None)
        ready = []
        for each in self._held:
            if twin := unknown.get(each.reading.uuid or ""):
                note = f"It is {in_quotes(twin.label)} renamed, or a copy. Which, is unknown until that can be read."
                keeper.mark(each.row, State.UNREACHABLE, note)
                vacated.remove(each.row)
            else:
                ready.append(each)
        dropped = [row for row in rows if row.state == State.GONE and row not in vacated]
        sources = {last.uuid: row for row in (*dropped, *vacated) if (last := row.last) and last.uuid}
        pairs = [(each, sources.pop(each.reading.uuid or "", None)) for each in ready]
        moved = [source for _, source in pairs]
        lost = [row for row in vacated if row.reading and row.state != State.GONE and row not in moved]
        doubt = self._doubt(listing, client) if any(row.address == keeper.address for row in lost) else ""
        keeper.keep(pairs, {row: doubt or self._unread_since(row) for row in lost})
        for row in self._absent:
            if not row.reading:
                keeper.forget(row)

    def _doubt(self, listing: Listing, client: Client) -> str:
        """A table that is renamed while the catalog is listed may be missed under both names."""
        if listing.problems or (again := list_tables(client, self._properties, self._catalog.only)).problems:
            return "the catalog's list is incomplete"
        return "" if set(again.tables) <= set(listing.tables) else "the catalog changed while it was read"

    def _unread_since(self, lost: CatalogTable) -> str:
        for row in self._keeper.rows:
            if row.failing_since and lost.read_at and row.failing_since > lost.read_at:
                return f"{in_quotes(row.label)} can't be read"
        return ""
