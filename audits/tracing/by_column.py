"""The graph of columns."""

from collections.abc import Iterator

from audits.tracing.items import column_id, consumer_items
from audits.tracing.sketch import Sketch
from audits.tracing.values import LineageItem, LineageLink
from governance.chain.columns import Column, ColumnTrace
from governance.chain.history import Archive
from governance.chain.mappings import spelling


def add_columns(sketch: Sketch, trace: ColumnTrace, *, down: bool) -> None:
    def added(column: Column) -> str:
        sketch.add_dataset(key := column_id(*column), *column)
        return key

    pairs = []
    for source, target in sorted(trace.hops, key=lambda hop: not hop.source.direct):
        ends = added(Column(source.dataset, source.column)), added(target)
        sketch.add_link(
            LineageLink(
                source=ends[0], target=ends[1], basis=source.basis, influence="direct" if source.direct else "indirect"
            )
        )
        pairs.append(ends if down else (ends[1], ends[0]))
    for column in trace.influence:
        added(column)
    for key in map(added, trace.gaps):
        gap = "Some uses unknown" if down else "Some sources unknown"
        sketch.unknown[key] = "Unknowns both ways" if key in sketch.unknown else gap
    for column, metric in metrics_naming(sketch.archive, trace) if down else ():
        sketch.add_item(metric)
        sketch.add_link(LineageLink(source=added(column), target=metric.id, basis="declared"))
        pairs.append((added(column), metric.id))
    sketch.spread(sketch.down if down else sketch.up, pairs)


def metrics_naming(archive: Archive, trace: ColumnTrace) -> Iterator[tuple[Column, LineageItem]]:
    reached: dict[str, dict[str, Column]] = {}
    for column in trace.influence:
        reached.setdefault(column.dataset.id, {})[column.name] = column
    for consumer, item in consumer_items(archive, dict.fromkeys(each.dataset for each in trace.influence)):
        columns = reached[consumer.dataset]
        yield from ((columns[name], item) for each in consumer.columns if (name := spelling(each, columns)))
