"""Metrics as the consumers of datasets."""

from collections.abc import Iterable, Iterator

from governance.chain.datasets import Dataset
from governance.chain.figures import meant_by
from governance.chain.history import Archive
from governance.chain.metrics import owners_of
from governance.chain.values import Consumer
from governance.provenance.metrics import all_metrics


def metrics_reading(archive: Archive, datasets: Iterable[Dataset]) -> Iterator[Consumer]:
    """By the definitions in force at the cut."""
    at, wanted = archive.cut.at, set(datasets)
    keys = {tenure.key for dataset in wanted for tenure in dataset.names}
    for metric in all_metrics(archive.register):
        if (definition := metric.at(at)) is None:
            continue
        for source in (each for each in definition.metric.sources if each.dataset.key in keys):
            if (dataset := meant_by(archive, source.dataset, source.named_at, definition.since)) in wanted:
                owners = list(owners_of(archive.register, metric, at))
                yield Consumer(
                    dataset=dataset.id,
                    name=metric.name,
                    type="metric",
                    url=None,
                    owners=tuple(each.name for each in owners),
                    columns=(*source.columns, *source.row_columns),
                    basis="declared",
                    entries=tuple(sorted({definition.entry, *(entry for each in owners for entry in each.entries)})),
                )
