"""Datasets, columns and what consumes them, each described as it stood at the cut."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from audits.tracing.values import LineageItem
from governance.chain.datasets import Dataset
from governance.chain.descriptions import details_of, origin_of
from governance.chain.history import Archive
from governance.chain.metric_consumers import metrics_reading
from governance.chain.metrics import owners_of
from governance.chain.profiles import columns_of, consumers_of
from governance.chain.values import Consumer
from governance.lineage.names import key_of
from governance.provenance.classification import labels_of, rank
from governance.provenance.figures import Figure, metric_key
from governance.provenance.metrics import MetricHistory, figures_of, find_metric
from governance.provenance.vocabulary import KINDS


def id_of(*parts: str) -> str:
    return key_of(msgspec.json.encode(parts)).hex()[:20]


def column_id(dataset: Dataset, column: str) -> str:
    return id_of("column", dataset.id, column)


def column_names(archive: Archive, dataset: Dataset) -> list[str]:
    return [each.name for each in columns_of(archive.history(dataset), archive.cut.at)[0]]


def dataset_item(archive: Archive, dataset: Dataset, column: str | None = None) -> LineageItem:
    history, at = archive.history(dataset), archive.cut.at
    details = {field: each.text for field, each in details_of(history, at).items()}
    labels = labels_of(history.mentions, history.decisions, archive.register, at, set(column_names(archive, dataset)))
    own = [each for each in labels.standing if column is None or (each.column or "").casefold() == column.casefold()]
    origin, is_view = origin_of(history, at), history.is_view(history.timeline.newest(at), at)
    item = LineageItem(
        **dataset.name_at(at)._asdict(),
        id=dataset.id,
        kind="dataset",
        page=dataset.id,
        type="View" if is_view else KINDS.get(details.get("kind", ""), "Dataset"),
        layer=details.get("layer") or None,
        owners=tuple(sorted({each.name for each in history.ownership.at(at)})),
        level=max((each.level for each in own if each.basis != "inferred"), key=rank, default=None),
        source_system=origin.system if origin else None,
    )
    if column is None:
        return item
    return replace(item, id=column_id(dataset, column), kind="column", column=column, type="Column")


def metric_item(archive: Archive, metric: MetricHistory) -> LineageItem:
    return LineageItem(
        id=id_of("metric", metric_key(metric.name)),
        kind="metric",
        name=metric.name,
        page=metric_key(metric.name),
        type="Metric",
        owners=tuple(each.name for each in owners_of(archive.register, metric, archive.cut.at)),
    )


def figure_item(metric: LineageItem, figure: Figure) -> LineageItem:
    """It is its metric's owner's."""
    return replace(
        metric, id=id_of("figure", figure.id), kind="figure", name=figure.name, page=figure.id, type="Figure"
    )


def figure_items(archive: Archive, metric: LineageItem) -> list[LineageItem]:
    """Those that were published by the cut."""
    figures = figures_of(archive.register, find_metric(archive.register, metric.name), archive.cut.at)
    return [figure_item(metric, each.value) for each in figures]


def consumer_items(archive: Archive, datasets: Iterable[Dataset]) -> Iterator[tuple[Consumer, LineageItem]]:
    """The metrics on them, and the dashboards and models that are no datasets."""
    datasets = list(datasets)
    for each in metrics_reading(archive, datasets):
        yield each, metric_item(archive, find_metric(archive.register, each.name))
    for each in (each for dataset in datasets for each in consumers_of(archive, dataset)):
        kind = "ML model" if each.type == "ml" else each.type.capitalize() or "Consumer"
        key = id_of("consumer", each.name)
        yield each, LineageItem(id=key, kind="consumer", name=each.name, type=kind, owners=each.owners)
