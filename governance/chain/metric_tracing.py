"""What a metric or a figure is, and what feeds it."""

from msgspec.structs import asdict

from governance.chain.history import Archive
from governance.chain.mappings import Mappings, spelling
from governance.chain.measures import Measure
from governance.chain.metric_columns import follow_columns, merged
from governance.chain.metric_values import FigureOverview, MetricOverview
from governance.chain.metrics import metric_profile
from governance.chain.pins import figure_profile, figure_summary
from governance.chain.tracing import column_ref, edges_of, hops_of, influence_of, labelled_profiles
from governance.chain.values import MeasureTrace
from governance.errors import UsageError
from governance.provenance.figures import Figure
from governance.provenance.metrics import MetricHistory, figures_of, find_metric
from governance.text import in_quotes, shorten, visible


def show_measure(archive: Archive, subject: Measure) -> MetricOverview | FigureOverview:
    if subject.figure:
        return figure_overview(archive, subject.figure)
    return metric_overview(archive, subject.metric)


def metric_overview(archive: Archive, metric: MetricHistory) -> MetricOverview:
    figures = figures_of(archive.register, metric, archive.cut.at)
    return MetricOverview(
        **asdict(metric_profile(archive.register, metric, archive.cut.at)),
        figures=tuple(figure_summary(each.value) for each in figures),
    )


def figure_overview(archive: Archive, figure: Figure) -> FigureOverview:
    at, metric = archive.cut.at, find_metric(archive.register, figure.metric)
    defined = metric_profile(archive.register, metric, at, min(figure.time, at))
    return FigureOverview(**asdict(figure_profile(archive, figure)), defined_as=defined)


def trace_measure(archive: Archive, subject: Measure, *, limit: int, column: str | None = None) -> MeasureTrace:
    """It follows all of the metric's columns, or the one asked for."""
    graph, mappings = subject.walk(archive, limit=limit), Mappings(archive)
    datasets = labelled_profiles(archive, graph, mappings)
    followed = list(follow_columns(archive, graph, subject.sources(archive), mappings))
    if column is not None:
        names = dict.fromkeys(each.column.name for each in followed)
        if (wanted := spelling(column, names)) is None:
            listed = visible(shorten(", ".join(names), 1000)) or "none"
            raise UsageError(f"The metric names no column {in_quotes(column)}. It names: {listed}")
        followed = [each for each in followed if each.column.name == wanted]
    every = merged(followed)
    return MeasureTrace(
        subject=graph.subject.dataset.id,
        metric=subject.metric.name,
        figure=subject.figure.name if subject.figure else None,
        starts=tuple(each.dataset.id for each in graph.starts),
        start_columns=tuple(influence_of(each.column, each.direct) for each in followed),
        direction="upstream",
        datasets=datasets,
        edges=edges_of(graph),
        consumers=(),
        columns=tuple(influence_of(each, direct) for each, direct in every.influence.items()),
        column_hops=hops_of(every),
        column_gaps=tuple(map(column_ref, every.gaps)),
        truncated=graph.truncated,
    )
