"""What a change to a dataset, a column or a metric would touch: all that is made from it as things stand."""

from collections import defaultdict
from collections.abc import Iterator

from audits.tracing.by_column import metrics_naming
from audits.tracing.items import consumer_items, dataset_item, figure_items
from audits.tracing.values import Effect, LineageItem, Touched
from governance.chain.columns import Column, ColumnTrace
from governance.chain.datasets import Dataset
from governance.chain.downstream import Flow, Reach
from governance.chain.history import Archive
from governance.chain.mappings import Mappings


def of_dataset(archive: Archive, subject: Dataset, reach: Reach) -> Iterator[Touched]:
    for dataset, flow in first_flows(reach, subject).items():
        yield Touched(item=dataset_item(archive, dataset), effect="touched", why=made_from(archive, flow))
    names = {each.id: each.name_at(archive.cut.at).name for each in reach.datasets}
    for consumer, item in consumer_items(archive, reach.datasets):
        yield from with_figures(archive, item, "touched", f"It is declared to use {names[consumer.dataset]}.")


def of_column(
    archive: Archive, subject: Dataset, reach: Reach, trace: ColumnTrace, mappings: Mappings
) -> Iterator[Touched]:
    def name(column: Column) -> str:
        return f"{column.name} of {column.dataset.name_at(archive.cut.at).name}"

    start, reached = next(iter(trace.influence)), {each.dataset for each in trace.influence}
    for source, target in sorted(trace.hops, key=lambda hop: hop.source.direct != trace.influence[hop.target]):
        before = name(Column(source.dataset, source.column))
        why = (
            f"Its value comes from {before}" if source.direct else f"Its rows are chosen, joined or grouped by {before}"
        )
        if target != start:
            why += ", as worked out from SQL." if source.basis == "inferred" else "."
            yield Touched(item=dataset_item(archive, *target), effect="touched", why=why)
    unsure = _beyond_gaps(reach, trace, mappings)
    for dataset in first_flows(reach, subject):
        item = dataset_item(archive, dataset)
        if dataset in unsure:
            why = (
                f"It is made from {unsure[dataset].name_at(archive.cut.at).name}, and which columns it uses is unknown."
            )
            yield Touched(item=item, effect="possible", why=why)
        elif dataset not in reached:
            yield Touched(item=item, effect="clear", why="None of its columns is traced to this one.")
    for column, item in metrics_naming(archive, trace):
        yield from with_figures(archive, item, "touched", f"Its definition names {name(column)}.")
    ids = {each.id: each for each in reach.datasets}
    for consumer, item in consumer_items(archive, reach.datasets):
        dataset = ids[consumer.dataset]
        uses = f"It uses {dataset.name_at(archive.cut.at).name}"
        if dataset in unsure:
            yield from with_figures(archive, item, "possible", f"{uses}, which may be touched.")
        elif dataset in reached and not consumer.columns:
            yield from with_figures(archive, item, "possible", f"{uses}, and names no columns.")
        else:
            yield from with_figures(archive, item, "clear", f"{uses}, but no column that is traced to this one.")


def _beyond_gaps(reach: Reach, trace: ColumnTrace, mappings: Mappings) -> dict[Dataset, Dataset]:
    """What lies past a step whose use of the column can't be told, each with the input by which it does."""
    flows: dict[Dataset, list[Flow]] = defaultdict(list)
    for flow in reach.flows:
        flows[flow.source].append(flow)

    def is_opaque(flow: Flow) -> bool:
        mapping = mappings.of_step(flow.step)
        cited = (each for sources in mapping.columns.values() for each in (*sources, *mapping.rows))
        return not mapping.is_whole or not any(each.dataset is flow.source for each in cited)

    found: dict[Dataset, Dataset] = {}
    reached = dict.fromkeys(each.dataset for each in trace.influence)
    queue = [flow for dataset in reached for flow in flows[dataset] if is_opaque(flow)]
    for flow in queue:
        if flow.target not in found:
            found[flow.target] = flow.source
            queue += flows[flow.target]
    return found


def first_flows(reach: Reach, subject: Dataset) -> dict[Dataset, Flow]:
    """Nearest first, each with the last step of its shortest way from the subject."""
    found: dict[Dataset, Flow] = {}
    for flow in reach.flows:
        if flow.target is not subject:
            found.setdefault(flow.target, flow)
    return found


def made_from(archive: Archive, flow: Flow) -> str:
    source = flow.source.name_at(archive.cut.at).name
    if flow.declared or not flow.job:
        return f"It is declared to be made from {source}."
    return f"The job {flow.job.name} makes it from {source}."


def with_figures(archive: Archive, item: LineageItem, effect: Effect, why: str) -> Iterator[Touched]:
    yield Touched(item=item, effect=effect, why=why)
    if item.kind == "metric":
        yield from figures_touched(archive, item, effect)


def figures_touched(archive: Archive, metric: LineageItem, effect: Effect) -> Iterator[Touched]:
    why = f"A published figure of {metric.name}."
    why += "" if effect == "clear" else " Its value stays, but later ones may not compare with it."
    return (Touched(item=each, effect=effect, why=why) for each in figure_items(archive, metric))
