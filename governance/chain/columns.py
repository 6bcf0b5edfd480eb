"""Following a column from step to step. A hop that can't be traced is named, never guessed."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from governance.chain.datasets import Dataset
from governance.chain.downstream import Flow, Reach
from governance.chain.graph import Graph, Node, Read
from governance.chain.mappings import Input, Mapping, Mappings, spelling


class Column(NamedTuple):
    dataset: Dataset
    name: str


class Hop(NamedTuple):
    source: Input
    target: Column


@dataclass
class ColumnTrace:
    influence: dict[Column, bool] = field(default_factory=dict)
    """True where the column gives the value; False where it only chooses, joins or groups rows."""
    hops: dict[Hop, set[int]] = field(default_factory=dict)
    """Each with the entries that it was inferred from, if it was."""
    origins: dict[Column, None] = field(default_factory=dict)
    """Where an upstream trace ends for want of any input."""
    gaps: dict[Column, None] = field(default_factory=dict)

    def reach(self, column: Column, direct: bool) -> None:
        self.influence[column] = direct or self.influence.get(column, False)

    def add(self, hop: Hop, mapping: Mapping) -> None:
        self.hops.setdefault(hop, set()).update(mapping.entries if hop.source.basis == "inferred" else ())


def kept_by(node: Node) -> list[Read]:
    """The reads by which a version holds its dataset's earlier rows, each column as it was."""
    is_rebuilt = node.write is not None and (node.write.observed_mode or node.write.mode) == "replaced"
    return [] if is_rebuilt else [read for read in node.reads if read.dataset is node.dataset]


def upstream_of(
    graph: Graph, column: str, mappings: Mappings, *, start: Read | None = None, direct: bool = True
) -> ColumnTrace:
    trace = ColumnTrace()
    queue = deque((node, column, direct) for node in (start or graph.subject).nodes)
    seen = set(queue)
    while queue:
        node, name, direct = queue.popleft()
        trace.reach(Column(node.dataset, name), direct)
        for before, source, gives_value in _sources(node, name, trace, mappings):
            if (state := (before, source, direct and gives_value)) not in seen:
                seen.add(state)
                queue.append(state)
    return trace


def _sources(node: Node, name: str, trace: ColumnTrace, mappings: Mappings) -> Iterator[tuple[Node, str, bool]]:
    here, kept, mapping = Column(node.dataset, name), kept_by(node), mappings.of_node(node)
    yield from ((each, name, True) for read in kept for each in read.nodes if each.write)
    known = (
        name
        if name in mapping.columns
        else spelling(name, mapping.columns, mappings.schema(node.dataset, node.reader.start)[0])
    )
    if node.cut_short or node.is_foreign or known in mapping.unsure or (known is None and len(kept) < len(node.reads)):
        trace.gaps[here] = None
    elif not node.reads:
        trace.origins[here] = None
    for source in (*(() if known is None else mapping.columns[known]), *mapping.rows):
        trace.add(Hop(source, here), mapping)
        for read in node.reads:
            yield from ((each, source.column, source.direct) for each in read.nodes if read.dataset is source.dataset)


def downstream_of(reach: Reach, subject: Dataset, column: str, mappings: Mappings) -> ColumnTrace:
    """Its gaps are the columns that reach a step whose use of them can't be told."""
    flows: dict[Dataset, list[Flow]] = defaultdict(list)
    for flow in reach.flows:
        flows[flow.source].append(flow)
    trace = ColumnTrace()
    queue = deque([(Column(subject, column), True)])
    seen = set(queue)
    while queue:
        here, direct = queue.popleft()
        trace.reach(here, direct)
        for step in (flow.step for flow in flows[here.dataset]):
            mapping = mappings.of_step(step)
            hops = [
                Hop(source, Column(step.output, target))
                for target, sources in mapping.columns.items()
                for source in (*sources, *mapping.rows)
                if source.dataset is here.dataset
            ]
            if mapping.unsure or not hops:
                trace.gaps[here] = None
            name = spelling(here.name, {hop.source.column for hop in hops}, mappings.schema(here.dataset, step.time)[0])
            for hop in (each for each in hops if each.source.column == name):
                trace.add(Hop(hop.source._replace(column=here.name), hop.target), mapping)
                if (state := (hop.target, direct and hop.source.direct)) not in seen:
                    seen.add(state)
                    queue.append(state)
    return trace
