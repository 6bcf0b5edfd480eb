"""What a figure's steps may be about: its chain's datasets, and the snapshots of them that were read."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from governance.chain.datasets import Dataset
from governance.chain.graph import Graph
from governance.chain.history import Archive
from governance.chain.versions import Observed
from governance.computing.messages import Source
from governance.errors import UsageError
from governance.instants import moment_of
from governance.lineage.names import Name
from governance.reconciling.acts import LATEST, Quantity
from governance.reconciling.values import TableVersion
from governance.text import in_quotes

_MOST_NAMED = 20


class Readable(NamedTuple):
    version: TableVersion
    source: Source
    """Its catalog is empty where the table's history came from a file."""


class Reach:
    def __init__(self, archive: Archive, graph: Graph) -> None:
        self._graph, self._at, self.datasets = graph, archive.cut.at, list(graph.datasets)

    def find(self, name: str, namespace: str | None) -> Dataset | None:
        return next(iter(self._called(name, namespace)), None)

    def require(self, name: str, namespace: str | None) -> tuple[Dataset, Name]:
        found = self._called(name, namespace)
        if not found:
            known = _listed([each.name_at(self._at).name for each in self.datasets])
            raise UsageError(f"No dataset {in_quotes(name)} is in the figure's chain, which holds {known}.")
        if len({each.namespace for each in found.values()}) > 1:
            raise UsageError(f"The chain has {in_quotes(name)} in more than one namespace. Say which.")
        return next(iter(found.items()))

    def _called(self, name: str, namespace: str | None) -> dict[Dataset, Name]:
        """Those that bore the name at the time come first."""
        own = [(each, each.name_at(self._at)) for each in self.datasets]
        others = [(each, known) for each in self.datasets for known in sorted(each.names.values())]
        found: dict[Dataset, Name] = {}
        for dataset, known in own + others:
            if known.name == name and namespace in (None, known.namespace):
                found.setdefault(dataset, known)
        return found

    def holders_of(self, dataset: Dataset) -> set[str]:
        """The ids of the datasets that hold its rows: its own, and if it is a view, those behind it."""
        found, level = {dataset}, {dataset}
        while level:
            views = (node for node in self._graph.nodes if node.is_view and node.dataset in level)
            level = {read.dataset for node in views for read in node.reads} - found
            found |= level
        return {each.id for each in found}

    @cached_property
    def tables(self) -> list[Readable]:
        """By name, oldest first. A snapshot that is in the chain only as another's ancestor was not read."""
        reads = [each for each in self._graph.reads if each.match != "previous"]
        seen = [
            (read, node.write.snapshot) for read in reads for node in read.nodes if node.write and node.write.snapshot
        ]
        pinned = {snapshot for read, snapshot in seen if read.match == "pinned"}
        datasets = {snapshot: read.dataset for read, snapshot in seen}
        found = (self._readable(dataset, each, each in pinned) for each, dataset in datasets.items())
        return sorted(found, key=lambda each: (each.version.table, each.version.time, each.version.snapshot_id))

    @cached_property
    def by_name(self) -> dict[str, list[Readable]]:
        found: dict[str, list[Readable]] = {}
        for each in self.tables:
            if each.source.catalog:
                found.setdefault(each.version.table.lower(), []).append(each)
        return found

    def sources(self, quantity: Quantity) -> list[Readable]:
        """What its SQL reads. Raises UsageError."""
        from governance.computing.statements import read_statement

        return [self.choose(each, quantity.snapshots) for each in read_statement(quantity.sql).tables]

    def choose(self, table: tuple[str, str], chosen: Mapping[str, str], uuid: str | None = None) -> Readable:
        """`uuid` finds a table that has been renamed since it was last computed on."""
        written = ".".join(filter(None, table))
        renamed = [each for each in self.tables if uuid and each.source.uuid == uuid]
        if not (found := renamed or (self.by_name.get(written) if table[0] else None)):
            known = f"Write one of {_listed(list(self.by_name))}" if self.by_name else "None was read from a catalog"
            raise UsageError(f"{in_quotes(written)} is not a table in the figure's chain. {known}.")
        wanted = next((snapshot for name, snapshot in chosen.items() if name.lower() == written), None)
        if wanted == LATEST and len({each.source.catalog for each in found}) == 1:
            found = found[-1:]
        if len(fitting := [each for each in found if wanted in (None, LATEST, each.source.snapshot)]) != 1:
            ids = _listed([each.source.snapshot for each in reversed(found)])
            problem = "at several snapshots" if fitting else f"at no snapshot {in_quotes(wanted or '')}"
            raise UsageError(f"The chain read {in_quotes(written)} {problem}. Choose `{LATEST}`, or one of {ids}.")
        return fitting[0]._replace(source=replace(fitting[0].source, schema=table[0], name=table[1]))

    def _readable(self, dataset: Dataset, snapshot: Observed, is_pinned: bool) -> Readable:
        table, key = snapshot.table, snapshot.record.id
        reading = table.latest
        version = TableVersion(
            table=".".join(reading.table) or dataset.name_at(self._at).name,
            dataset=dataset.id,
            table_uuid=table.uuid,
            snapshot_id=key,
            time=moment_of(snapshot.time),
            pinned=is_pinned,
            expired=key in table.expired or table.is_gone,
            entries=tuple(sorted({*snapshot.entries, *_ending(snapshot)})),
        )
        source = Source(
            schema="", name="", catalog=reading.catalog or "", identifier=reading.table, uuid=table.uuid, snapshot=key
        )
        return Readable(version, source)


def _ending(snapshot: Observed) -> Iterator[int]:
    table = snapshot.table
    if snapshot.record.id in table.expired:
        yield table.expired[snapshot.record.id]
    elif table.is_gone:
        yield (table.successor or table).entry


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(in_quotes, names[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)
