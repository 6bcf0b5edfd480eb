"""Metrics and figures as text for a terminal."""

from collections.abc import Iterator

from governance.chain.metric_values import FigureOverview, MetricOverview
from governance.management.wording import labelled, when


def measure_lines(shown: MetricOverview | FigureOverview) -> Iterator[str]:
    return _metric_lines(shown) if isinstance(shown, MetricOverview) else _figure_lines(shown)


def _metric_lines(metric: MetricOverview) -> Iterator[str]:
    definition = metric.definition
    yield metric.name
    yield from labelled(
        {
            "Title": definition.title.splitlines(),
            "Definition": definition.definition.splitlines(),
            "Formula": definition.formula.splitlines(),
            "Unit": definition.unit.splitlines(),
            "Datasets": [f"{each.name} ({each.namespace}): {each.phrase}" for each in definition.sources],
            "Columns not told": definition.untraced,
            "Valid from": [f"{when(definition.since)} ({metric.status}), by {definition.by}"],
            "Owners": [f"{each.name} (by {each.source})" for each in metric.owners] or ["unknown"],
            "Critical": ["yes" if metric.critical else "no"],
            "Changes": [f"{when(each.since)}: {', '.join(each.changes)}" for each in metric.history if each.changes],
            "Figures": [f"{each.name}: {each.amount}, {each.period}" for each in metric.figures],
        }
    )


def _figure_lines(figure: FigureOverview) -> Iterator[str]:
    yield figure.name
    yield from labelled(
        {
            "Title": figure.title.splitlines(),
            "Value": [figure.amount],
            "Metric": [f"{figure.metric} (definition {figure.defined_as.status})"],
            "Period": [figure.period],
            "Filters": figure.filters.splitlines(),
            "Published": [f"{figure.published_on}, in {figure.published_in}"],
            "Versions": [f"{each.name}: {each.phrase}" for each in figure.pins],
            "Corrections": [
                f"{when(each.recorded)} by {each.by}: {', '.join(each.changes)} ({each.reason})"
                for each in figure.history[1:]
            ],
        }
    )
