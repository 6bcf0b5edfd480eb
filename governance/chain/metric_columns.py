"""Following a metric's columns, and what became of them in a period."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from governance.chain.columns import Column, ColumnTrace, upstream_of
from governance.chain.datasets import Dataset
from governance.chain.graph import Graph
from governance.chain.history import Archive
from governance.chain.mappings import Mappings, spelling
from governance.chain.metric_values import Drift
from governance.instants import Instant, moment_of
from governance.lineage.facets import description
from governance.provenance.figures import Source


class Followed(NamedTuple):
    column: Column
    direct: bool
    trace: ColumnTrace
    is_missing: bool
    """The dataset's schema, when it was read, has no such column."""


def follow_columns(
    archive: Archive, graph: Graph, sources: dict[Dataset, list[Source]], mappings: Mappings
) -> Iterator[Followed]:
    for start in graph.starts:
        named = sources.get(start.dataset, [])
        uses = {name: True for each in named for name in each.columns}
        uses |= {name: False for each in named for name in each.row_columns if name not in uses}
        write = start.nodes[0].write
        is_older = write is not archive.history(start.dataset).timeline.newest(start.reader.start)
        schema, _ = mappings.schema(start.dataset, write.time if write and is_older else start.reader.start)
        for wanted, direct in uses.items():
            name = spelling(wanted, schema)
            column, is_missing = Column(start.dataset, name or wanted), bool(schema) and name is None
            trace = (
                ColumnTrace(influence={column: direct}, gaps={column: None})
                if is_missing
                else upstream_of(graph, column.name, mappings, start=start, direct=direct)
            )
            yield Followed(column, direct, trace, is_missing)


def merged(followed: Iterable[Followed]) -> ColumnTrace:
    every = ColumnTrace()
    for trace in (each.trace for each in followed):
        for column, direct in trace.influence.items():
            every.reach(column, direct)
        for hop, entries in trace.hops.items():
            every.hops.setdefault(hop, set()).update(entries)
        every.origins |= trace.origins
        every.gaps |= trace.gaps
    return every


def drifts_of(archive: Archive, columns: Iterable[Column], after: Instant, until: Instant) -> Iterator[Drift]:
    """Each source is compared only with itself, since engines spell types differently."""
    by_dataset: dict[Dataset, dict[str, None]] = {}
    for each in columns:
        by_dataset.setdefault(each.dataset, {})[each.name] = None
    for dataset, names in by_dataset.items():
        claims = archive.history(dataset).schemas[0]
        for time in (each for each in claims.changes() if after <= each <= until):
            earlier = {each.source: each for each in claims.in_force(time - 1)}
            for claim in claims.in_force(time):
                if claim.since == time and claim.value and (before := earlier.get(claim.source)):
                    for name in names:
                        old, new = _type_of(name, before.value), _type_of(name, claim.value)
                        if old is not None and (new is None or (old and new and old.casefold() != new.casefold())):
                            entries = tuple(sorted({*before.entries, *claim.entries}))
                            yield Drift(
                                dataset=dataset.id, column=name, was=old, now=new, time=moment_of(time), entries=entries
                            )


def _type_of(name: str, schema: list[description.Column]) -> str | None:
    types = {each.name: each.type for each in schema}
    return None if (found := spelling(name, types)) is None else types[found]
