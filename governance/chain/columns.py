"""Following a column through reported column lineage. A hop that wasn't reported is named, never guessed."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from governance.chain.datasets import Dataset
from governance.chain.downstream import Flow, Reach
from governance.chain.graph import Graph, Node, Read
from governance.lineage.facets.columns import Lineage, Source

Schemas = Mapping[Dataset, Set[str]]


class Column(NamedTuple):
    dataset: Dataset
    name: str


class Hop(NamedTuple):
    source: Column
    target: Column
    direct: bool
    masking: bool
    how: str


@dataclass
class ColumnTrace:
    influence: dict[Column, bool] = field(default_factory=dict)
    """True where the column gives the value; False where it only chooses, joins or groups rows."""
    hops: dict[Hop, None] = field(default_factory=dict)
    origins: dict[Column, None] = field(default_factory=dict)
    """Where an upstream trace ends for want of any input."""
    gaps: dict[Column, None] = field(default_factory=dict)

    def reach(self, column: Column, direct: bool) -> None:
        self.influence[column] = direct or self.influence.get(column, False)


def spelling(wanted: str, known: Iterable[str]) -> str | None:
    """Engines disagree about the case of a column's name, so a single match that ignores case is accepted."""
    matches = [name for name in known if name.casefold() == wanted.casefold()]
    return wanted if wanted in matches else matches[0] if len(matches) == 1 else None


def upstream_of(graph: Graph, column: str, schemas: Schemas) -> ColumnTrace:
    trace = ColumnTrace()
    queue = deque((node, column, True) for node in graph.subject.nodes)
    seen = set(queue)
    while queue:
        node, name, direct = queue.popleft()
        trace.reach(Column(node.dataset, name), direct)
        for read, source in _sources(node, name, trace, schemas[node.dataset]):
            for before in read.nodes:
                if (state := (before, source.column, direct and source.direct)) not in seen:
                    seen.add(state)
                    queue.append(state)
    return trace


def _sources(node: Node, name: str, trace: ColumnTrace, schema: Set[str]) -> Iterator[tuple[Read, Source]]:
    here = Column(node.dataset, name)
    is_rebuilt = node.write is not None and node.write.mode == "replaced"
    kept = [] if is_rebuilt else [read for read in node.reads if read.dataset is node.dataset]
    yield from ((read, Source(0, name)) for read in kept if any(each.write for each in read.nodes))
    if node.cut_short:
        trace.gaps[here] = None
    elif not node.reads:
        trace.origins[here] = None
    explained = False
    for lineage in node.lineages:
        sources = _sources_of(lineage, name, schema)
        explained = explained or bool(sources)
        for source in (*sources, *lineage.rows):
            reads = [read for read in node.reads if lineage.datasets[source.dataset] in read.dataset.names.values()]
            if not reads:
                trace.gaps[here] = None
            for read in reads:
                trace.hops[
                    Hop(Column(read.dataset, source.column), here, source.direct, source.masking, source.how)
                ] = None
                yield read, source
    if not explained and len(kept) < len(node.reads):
        trace.gaps[here] = None


def _sources_of(lineage: Lineage, name: str, schema: Set[str]) -> list[Source]:
    found = name if name in lineage.columns else spelling(name, lineage.columns)
    return lineage.columns[found] if found is not None and _is_same(found, name, schema) else []


def _is_same(one: str, other: str, schema: Set[str]) -> bool:
    return one == other or (one.casefold() == other.casefold() and not {one, other} <= schema)


def downstream_of(reach: Reach, subject: Dataset, column: str, schemas: Schemas) -> ColumnTrace:
    """Its gaps are columns that reach a job which reported no column lineage for that input."""
    flows: dict[Dataset, list[Flow]] = defaultdict(list)
    for flow in reach.flows:
        flows[flow.source].append(flow)
    trace = ColumnTrace()
    queue = deque([(Column(subject, column), True)])
    seen = set(queue)
    while queue:
        here, direct = queue.popleft()
        trace.reach(here, direct)
        for flow in flows[here.dataset]:
            names = set(here.dataset.names.values())
            if not any(lineage.columns and names & set(lineage.datasets) for lineage in flow.lineages):
                trace.gaps[here] = None
            for hop in _hops_from(here, flow, schemas[here.dataset]):
                trace.hops[hop] = None
                if (state := (hop.target, direct and hop.direct)) not in seen:
                    seen.add(state)
                    queue.append(state)
    return trace


def _hops_from(here: Column, flow: Flow, schema: Set[str]) -> Iterator[Hop]:
    names = set(here.dataset.names.values())
    for lineage in flow.lineages:
        cited = (each for sources in (*lineage.columns.values(), lineage.rows) for each in sources)
        schema = {*schema, *(each.column for each in cited if lineage.datasets[each.dataset] in names)}
        for target, sources in lineage.columns.items():
            for source in (*sources, *lineage.rows):
                if _is_same(source.column, here.name, schema) and lineage.datasets[source.dataset] in names:
                    yield Hop(here, Column(flow.target, target), source.direct, source.masking, source.how)
