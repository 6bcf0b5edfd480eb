"""From what an entry names to what it means under a cut, so that a finding survives aliases and renames."""

from collections.abc import Iterable

from audits.handling.acts import Place
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.measures import Measure
from governance.instants import instant_of, moment_of

Where = Dataset | str
"""For a metric, a figure or the ledger, the key of its place."""


def locate(archive: Archive, places: Iterable[Place]) -> dict[Place, Where]:
    distinct = set(places)
    names = {each.dataset.key: each.dataset for each in distinct if each.dataset}
    archive.facts.names.update(names)
    archive.identity.load(names)
    return {
        each: archive.dataset(each.dataset.key, instant_of(each.named_at))
        if each.dataset and each.named_at
        else each.key
        for each in distinct
    }


def keys_of(wheres: Iterable[Where]) -> list[str]:
    """Those of all the places that may mean one of these."""
    keys = ([each] if isinstance(each, str) else [name.key.hex() for name in each.names] for each in wheres)
    return sorted({key for some in keys for key in some})


def place_of(archive: Archive, dataset: Dataset) -> Place:
    name = dataset.name_at(archive.cut.at)
    return Place(dataset=name, named_at=moment_of(archive.when_named(dataset, name.key)))


def beyond_datasets(subject: Dataset | Measure) -> list[Place]:
    """What else a subject's findings can be about."""
    if not isinstance(subject, Measure):
        return [Place()]
    return [Place(), Place(metric=subject.metric.name), *([Place(figure=subject.figure.id)] if subject.figure else [])]
