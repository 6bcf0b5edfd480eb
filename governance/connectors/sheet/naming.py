"""Which dataset each row means."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.subjects import as_stored, near_names, spellings_of
from governance.connectors.sheet.reading import Row
from governance.connectors.sheet.results import Result, Unknown
from governance.lineage.models import DatasetName
from governance.lineage.names import Name, folded
from governance.text import in_quotes

_MOST_COMPARISONS = 200_000
_MOST_SEARCHES = 200


class Subject(NamedTuple):
    name: Name
    dataset: Dataset | None
    """None where it is unknown. Its namespace may then be empty."""

    rows: list[Row]


def subjects_of(archive: Archive, rows: list[Row], namespace: str, result: Result) -> list[Subject]:
    """Rows that use different names of one dataset come together."""
    stored, now = cache(as_stored), archive.cut.at
    written: dict[Name, list[Row]] = defaultdict(list)
    for row in rows:
        written[Name(stored(row.cells.get("namespace", namespace)), stored(row.cells["dataset"]))].append(row)
    alike: dict[str, list[Name]] = defaultdict(list)
    for each in spellings_of(archive, [name.name for name in written]):
        alike[folded(each.name)].append(each)
    matches = {
        name: [each for each in alike[folded(name.name)] if each.name == name.name and name.namespace in ("", each[0])]
        for name in written
    }
    archive.identity.load(keys := {each.key for found in matches.values() for each in found})
    archive.load(archive.dataset(key, now) for key in keys)

    subjects: dict[Dataset | Name, Subject] = {}
    for name, found in matches.items():
        datasets = {archive.locate(each.key, now) for each in found}
        if len(datasets) > 1:
            spaces = ", ".join(in_quotes(each.namespace) for each in found[:10])
            message = f"{in_quotes(name.name)} is in more than one namespace. Say which under “namespace”: {spaces}."
            result.refuse(written[name][0].place("dataset"), message)
        else:
            dataset = next(iter(datasets), None)
            subject = subjects.setdefault(dataset or name, Subject(found[0] if found else name, dataset, []))
            subject.rows.extend(written[name])
    result.unknown += _unknown(archive, [each for each in subjects.values() if not each.dataset], alike, result)
    return list(subjects.values())


def _unknown(
    archive: Archive, subjects: list[Subject], alike: dict[str, list[Name]], result: Result
) -> Iterator[Unknown]:
    """Each search goes through every known name, so the more there are, the fewer are made."""
    known = DatasetName.objects.count() if subjects else 0
    most = min(_MOST_SEARCHES, max(3, _MOST_COMPARISONS // max(known, 1)))
    if len(subjects) > most and known:
        result.notes.append(f"Near names were searched for only the first {most} unknown datasets.")
    for number, (name, _, rows) in enumerate(subjects):
        near = alike[folded(name.name)][:5] or (near_names(archive, name.name) if number < most else [])
        yield Unknown(
            place=rows[0].place("dataset"),
            namespace=name.namespace,
            dataset=name.name,
            near=tuple(dict.fromkeys(_beside(name, each) for each in near)),
        )


def _beside(written: Name, near: Name) -> str:
    return near.name if written.namespace in ("", near.namespace) else f"{near.name} (in {near.namespace})"
