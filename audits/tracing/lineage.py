"""The near part of a subject's lineage as it stood at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings
from msgspec.structs import replace

from audits.evidence.lookup import when
from audits.tracing import by_column, by_table
from audits.tracing.items import column_id, column_names, dataset_item, figure_item, figure_items, metric_item
from audits.tracing.questions import About, answer
from audits.tracing.sketch import Sketch
from audits.tracing.values import Direction, LineageLink, LineageMap, LineageNode
from governance.chain.columns import downstream_of, upstream_of
from governance.chain.datasets import Dataset
from governance.chain.downstream import downstream
from governance.chain.history import Archive
from governance.chain.mappings import Mappings
from governance.chain.measures import Measure
from governance.chain.metric_columns import follow_columns, merged
from governance.chain.tracing import known_column, mapped_columns
from governance.chain.walk import walk, walk_from
from governance.current.models import Suggestion
from governance.errors import UsageError
from governance.instants import moment_of
from governance.text import in_quotes, visible


class View(NamedTuple):
    direction: Direction = "both"
    column: str | None = None
    more_upstream: Sequence[str] = ()
    more_downstream: Sequence[str] = ()
    """The ids of nodes to expand. One that is named again shows more again."""


def lineage_map(about: About, view: View) -> LineageMap:
    is_today = about.at is None and about.ledger_size is None

    def gather(archive: Archive, subject: Dataset | Measure) -> LineageMap:
        if isinstance(subject, Measure):
            sketch, columns = _of_measure(archive, subject, view)
        else:
            sketch, columns = _of_dataset(archive, subject, view), column_names(archive, subject)
        return LineageMap(
            at=moment_of(archive.cut.at),
            ledger_size=archive.cut.ledger_size,
            subject=sketch.subject,
            columns=tuple(columns),
            nodes=_with_suggestions(sketch.nodes()) if is_today else sketch.nodes(),
            links=sketch.links(),
            notes=tuple(sketch.notes),
            is_full=sketch.up.is_full or sketch.down.is_full,
        )

    return answer(about, gather)


def _with_suggestions(nodes: tuple[LineageNode, ...]) -> tuple[LineageNode, ...]:
    """From today's inbox. To work them out for another time would take the whole walk."""
    waiting = Suggestion.objects.filter(dataset_id__in={each.page for each in nodes}).exclude(level="none")
    columns = set(waiting.values_list("dataset_id", "column"))
    datasets = {dataset for dataset, _ in columns}
    return tuple(
        replace(
            each, is_suggested=(each.page, visible(each.column)) in columns if each.column else each.page in datasets
        )
        for each in nodes
    )


def _of_dataset(archive: Archive, subject: Dataset, view: View) -> Sketch:
    if view.column is not None:
        return _of_column(archive, subject, view.column, view)
    limit, at = settings.CUSTODY_MAX_VERSIONS, archive.cut.at
    sketch = Sketch(archive, dataset_item(archive, subject), view.more_upstream, view.more_downstream)
    if view.direction != "downstream":
        by_table.add_upstream(sketch, walk_from(archive, [subject], at, {}, limit=limit, guide=sketch.up))
    if view.direction != "upstream":
        by_table.add_downstream(sketch, downstream(archive, subject, limit=limit, guide=sketch.down))
    timeline = archive.history(subject).timeline
    if timeline.versions and timeline.versions[0].time > at:
        first = when(moment_of(timeline.versions[0].time))
        sketch.notes.append(f"No write of it is on record by then. The first is from {first}.")
    return sketch


def _of_column(archive: Archive, subject: Dataset, column: str, view: View) -> Sketch:
    limit, mappings = settings.CUSTODY_MAX_VERSIONS, Mappings(archive)
    graph = walk(archive, subject, limit=limit, shallow=view.direction == "downstream")
    column = known_column(column, column_names(archive, subject), mapped_columns(graph, subject, mappings))
    sketch = Sketch(archive, dataset_item(archive, subject, column), view.more_upstream, view.more_downstream)
    if view.direction != "downstream":
        mappings.load(graph.nodes)
        by_column.add_columns(sketch, upstream_of(graph, column, mappings), down=False)
    if view.direction != "upstream":
        reach = downstream(archive, subject, limit=limit)
        by_column.add_columns(sketch, downstream_of(reach, subject, column, mappings), down=True)
        sketch.notes.append("What names no columns, as most dashboards don't, shows only with whole tables.")
    return sketch


def _of_measure(archive: Archive, subject: Measure, view: View) -> tuple[Sketch, list[str]]:
    metric, sources = metric_item(archive, subject.metric), subject.sources(archive)
    item = figure_item(metric, subject.figure) if subject.figure else metric
    sketch = Sketch(archive, item, view.more_upstream, view.more_downstream)
    named = (name for group in sources.values() for each in group for name in (*each.columns, *each.row_columns))
    columns = list(dict.fromkeys(named))
    if view.column is not None and view.column not in columns:
        raise UsageError(f"The metric names no column {in_quotes(view.column)} at that time.")
    if view.direction != "downstream":
        _add_sources(sketch, subject, view.column)
    if view.direction != "upstream" and not subject.figure:
        figures = figure_items(archive, metric)
        for each in figures:
            sketch.add_item(each)
            sketch.add_link(LineageLink(source=metric.id, target=each.id, basis="declared"))
        sketch.spread(sketch.down, [(metric.id, each.id) for each in figures])
    if subject.figure:
        sketch.notes.append(
            f"A figure's lineage is that of its publication, on {subject.figure.published.date()}. "
            "The date changes only the names, owners and labels."
        )
    if _is_reconstructed(subject):
        sketch.notes.append("The metric had no definition then. This is its first one, which was declared later.")
    elif subject.metric.at(subject.time) is None:
        sketch.notes.append("The metric had been ended by then. This is its last definition.")
    return sketch, columns


def _add_sources(sketch: Sketch, subject: Measure, column: str | None) -> None:
    archive, limit = sketch.archive, settings.CUSTODY_MAX_VERSIONS
    if column is None:
        graph = subject.walk(archive, limit=limit, guide=sketch.up)
        by_table.add_upstream(sketch, graph)
        starts = [each.dataset.id for each in graph.starts]
    else:
        every = follow_columns(archive, subject.walk(archive, limit=limit), subject.sources(archive), Mappings(archive))
        followed = [each for each in every if each.column.name.casefold() == column.casefold()]
        starts = [column_id(*each.column) for each in followed]
        sketch.spread(sketch.up, [(sketch.subject.id, each) for each in starts])
        by_column.add_columns(sketch, merged(followed), down=False)
    for each in starts:
        sketch.add_link(
            LineageLink(
                source=each, target=sketch.subject.id, basis="declared", reconstructed=_is_reconstructed(subject)
            )
        )


def _is_reconstructed(subject: Measure) -> bool:
    return subject.metric.definition_for(subject.time).since > subject.time
