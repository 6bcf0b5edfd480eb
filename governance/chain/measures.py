"""A metric or a figure as the subject of a question."""

from typing import Literal, NamedTuple

from governance.chain.datasets import Dataset
from governance.chain.figures import reading_time, sources_of, walk_of_figure, walk_of_metric
from governance.chain.graph import Graph
from governance.chain.history import Archive
from governance.chain.horizon import Guide
from governance.chain.subjects import find_subject
from governance.errors import UsageError
from governance.instants import Instant
from governance.provenance.figures import Figure, Source
from governance.provenance.metrics import MetricHistory, find_figure, find_metric

Kind = Literal["dataset", "metric", "figure"]


class Measure(NamedTuple):
    metric: MetricHistory
    figure: Figure | None
    time: Instant
    """When its datasets are read: at a figure's publication, or else at the cut."""

    @property
    def name(self) -> str:
        return self.figure.name if self.figure else self.metric.name

    def sources(self, archive: Archive) -> dict[Dataset, list[Source]]:
        return sources_of(archive, self.metric, self.time)

    def walk(self, archive: Archive, *, limit: int, since: Instant | None = None, guide: Guide | None = None) -> Graph:
        if self.figure:
            return walk_of_figure(archive, self.figure, limit=limit, since=since, guide=guide)
        return walk_of_metric(archive, self.metric, limit=limit, since=since, guide=guide)


def find_measure(archive: Archive, kind: Kind, name: str) -> Measure:
    if kind == "metric":
        return Measure(find_metric(archive.register, name), None, archive.cut.at)
    figure = find_figure(archive.register, name).value
    return Measure(find_metric(archive.register, figure.metric), figure, reading_time(archive, figure))


def find_any(archive: Archive, kind: Kind, name: str, namespace: str | None = None) -> Dataset | Measure:
    return find_subject(archive, name, namespace) if kind == "dataset" else find_measure(archive, kind, name)


def one_subject(dataset: str | None, namespace: str | None, metric: str | None, figure: str | None) -> tuple[Kind, str]:
    """Of the three ways to name one, exactly one must be used."""
    ways: dict[Kind, str | None] = {"dataset": dataset, "metric": metric, "figure": figure}
    given = [(kind, name) for kind, name in ways.items() if name is not None]
    if len(given) != 1:
        raise UsageError("Name one subject: a dataset, a metric or a figure.")
    if namespace is not None and dataset is None:
        raise UsageError("Only a dataset has a namespace.")
    return given[0]
