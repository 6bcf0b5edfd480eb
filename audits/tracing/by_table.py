"""The graph of datasets, walked no further than it is shown."""

from collections import defaultdict

from msgspec.structs import asdict

from audits.tracing.items import consumer_items, figure_items
from audits.tracing.sketch import Sketch
from audits.tracing.values import LineageLink
from governance.chain.datasets import Dataset
from governance.chain.declarations import Declarations
from governance.chain.descriptions import origin_of
from governance.chain.downstream import Flow, Reach
from governance.chain.graph import Graph, Node
from governance.chain.history import Archive
from governance.chain.tracing import edges_of
from governance.instants import moment_of


def add_upstream(sketch: Sketch, graph: Graph) -> None:
    nodes: dict[Dataset, list[Node]] = defaultdict(list)
    for node in graph.nodes:
        nodes[node.dataset].append(node)
    for dataset, group in nodes.items():
        sketch.add_dataset(dataset.id, dataset)
        if times := [each.write.time for each in group if each.write]:
            sketch.written[dataset.id] = moment_of(max(times))
        if sketch.up.follows(dataset.id) and (unknown := _unknown(sketch, dataset, group)):
            sketch.unknown[dataset.id] = unknown
    for read in graph.reads:
        sketch.add_dataset(read.dataset.id, read.dataset)
    timely = {
        (read.dataset.id, node.dataset.id) for node in graph.nodes for read in node.reads if not read.reconstructed
    }
    for edge in edges_of(graph):
        sketch.add_link(LineageLink(**asdict(edge), reconstructed=(edge.source, edge.target) not in timely))


def _unknown(sketch: Sketch, dataset: Dataset, nodes: list[Node]) -> str | None:
    if any(each.cut_short for each in nodes):
        return "Cut short by a limit"
    if sketch.up.neighbours(dataset.id) or origin_of(sketch.archive.history(dataset), sketch.archive.cut.at):
        return None
    return "No input reported" if any(each.run for each in nodes) else "Origin unknown"


def add_downstream(sketch: Sketch, reach: Reach) -> None:
    archive, at = sketch.archive, sketch.archive.cut.at
    for dataset in reach.datasets:
        sketch.add_dataset(dataset.id, dataset)
        if newest := archive.history(dataset).timeline.newest(at):
            sketch.written.setdefault(dataset.id, moment_of(newest.time))
    declarations = Declarations(archive)
    shown = [each for each in reach.flows if sketch.down.follows(each.target.id)]
    timely = {(each.source.id, each.target.id) for each in shown if _is_timely(archive, declarations, each)}
    for edge in edges_of(reach):
        sketch.add_link(LineageLink(**asdict(edge), reconstructed=(edge.source, edge.target) not in timely))
    pairs = []
    for consumer, item in consumer_items(archive, (each for each in reach.datasets if sketch.down.follows(each.id))):
        sketch.add_item(item)
        sketch.add_link(LineageLink(source=consumer.dataset, target=item.id, basis=consumer.basis))
        pairs.append((consumer.dataset, item.id))
        for figure in figure_items(archive, item) if item.kind == "metric" else ():
            sketch.add_item(figure)
            sketch.add_link(LineageLink(source=item.id, target=figure.id, basis="declared"))
            pairs.append((item.id, figure.id))
    sketch.spread(sketch.down, pairs)


def _is_timely(archive: Archive, declarations: Declarations, flow: Flow) -> bool:
    """A person's declaration counts from the date that they gave it, and not from its entry."""
    at = archive.cut.at
    standing = declarations.explaining(archive.history(flow.target), at) if flow.declared else ()
    return not flow.declared or any(each.time <= at for each in standing if set(flow.entries) <= set(each.entries))
