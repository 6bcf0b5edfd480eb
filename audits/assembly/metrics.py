"""A metric or a figure as the subject of evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from audits.evidence.chain import Period, Reader, Subject, SubjectColumn
from governance.chain.descriptions import origin_of
from governance.chain.graph import Graph
from governance.chain.history import Archive
from governance.chain.mappings import Mappings
from governance.chain.measures import Measure
from governance.chain.metric_columns import Followed, drifts_of, follow_columns, merged
from governance.chain.metrics import metric_profile
from governance.chain.pins import figure_profile, figure_summary
from governance.chain.tracing import column_ref, hops_of, influence_of
from governance.chain.values import ColumnHop, Consumer
from governance.instants import moment_of
from governance.provenance.metrics import figures_of


class About(NamedTuple):
    """The parts of the evidence that depend on the kind of subject."""

    subject: Subject
    columns: tuple[SubjectColumn, ...]
    hops: tuple[ColumnHop, ...]
    consumers: tuple[Consumer, ...]
    readers: tuple[Reader, ...] = ()


def about_measure(archive: Archive, measure: Measure, base: Subject, graph: Graph, mappings: Mappings) -> About:
    """A figure is watched for drift from its period's start to its publication, and a metric from `since`."""
    metric, figure, time = measure
    followed = list(follow_columns(archive, graph, measure.sources(archive), mappings))
    every, since = merged(followed), figure.start_of(figure.period_start) if figure else graph.since
    subject = replace(
        base,
        kind="figure" if figure else "metric",
        metric=metric_profile(archive.register, metric, archive.cut.at, time),
        figure=figure_profile(archive, figure) if figure else None,
    )
    if since is not None:
        used = dict.fromkeys(each.dataset for each in every.influence)
        subject = replace(
            subject,
            watched=Period(start=moment_of(since), end=moment_of(time)),
            drifts=tuple(drifts_of(archive, every.influence, since, time)),
            unwatched=tuple(each.id for each in used if not archive.history(each).schemas[0].in_force(since)),
        )
    columns = tuple(_column(archive, each) for each in followed)
    return About(subject, columns, hops_of(every), tuple(_publications(archive, measure, base.dataset)))


def _publications(archive: Archive, measure: Measure, dataset: str) -> Iterator[Consumer]:
    """A metric's consumers are its figures, and a figure's is the place where it was published."""
    for each in figures_of(archive.register, measure.metric, archive.cut.at):
        if measure.figure is None or measure.figure.id == each.value.id:
            figure = figure_summary(each.value)
            yield Consumer(
                dataset=dataset,
                name=figure.published_in if measure.figure else f"{figure.name}, in {figure.published_in}",
                type="publication" if measure.figure else "figure",
                url=None,
                owners=(),
                basis="declared",
                entries=(each.entry,),
            )


def _column(archive: Archive, followed: Followed) -> SubjectColumn:
    """A column that leads nowhere is its own source only if its dataset is declared to be one."""
    (own, name), trace = followed.column, followed.trace
    sources, gaps = [each for each in trace.origins if each.dataset is not own], list(trace.gaps)
    if not sources and not gaps:
        (sources if origin_of(archive.history(own), archive.cut.at) else gaps).append(followed.column)
    return SubjectColumn(
        column=name,
        sources=tuple(influence_of(each, trace.influence[each]) for each in sources),
        inferred=any(hop.source.basis == "inferred" for hop in trace.hops),
        gaps=tuple(map(column_ref, gaps)),
        dataset=own.id,
        influence="direct" if followed.direct else "indirect",
        missing=followed.is_missing,
    )
