"""Which dataset a table is. Its own name comes from the catalog's settings; its location may give it others."""

import json
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q
from msgspec.structs import replace

from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.subjects import as_stored, known_keys
from governance.connectors.iceberg.models import CatalogTable
from governance.connectors.iceberg.projection import OWN_SOURCES
from governance.ledger.bulk import chunks
from governance.lineage.models import DatasetName, LinkFact, MentionFact
from governance.lineage.names import Key, Name
from governance.provenance.readings import Reading
from governance.provenance.tables import MILLISECOND

_SAME_STORE = (("s3", "s3a", "s3n"), ("gs", "gcs"), ("abfs", "abfss"), ("wasb", "wasbs"))


def names_of_location(location: str) -> list[Name]:
    """As producers spell it: they differ over the scheme, and over the slashes around the path."""
    location = as_stored(location)
    scheme, _, rest = ("file", "", location) if location.startswith("/") else location.partition(":")
    host, _, path = rest[2:].partition("/") if rest.startswith("//") else ("", "", rest)
    if not (path := path.strip("/")):
        return []
    if scheme == "file" and host in ("", "localhost"):
        namespaces = ["file", "file://", "file://localhost"]
    else:
        schemes = next((each for each in _SAME_STORE if scheme in each), (scheme,))
        namespaces = [f"{each}://{host}" if host else each for each in schemes]
    starts = ("/",) if scheme == "file" else ("", "/")
    return [Name(namespace, start + path + end) for namespace in namespaces for start in starts for end in ("", "/")]


def with_locations(archive: Archive, readings: Sequence[Reading]) -> list[Reading]:
    """Each with the known names of its location.

    Where two tables of one namespace have one location, both say so, and identity then gives it to neither.
    """
    spellings = [[name for name in names_of_location(each.location) if name != each.dataset] for each in readings]
    known = known_keys(archive, (name.key for names in spellings for name in names))
    load(archive, (each.dataset for each in readings), known)
    found = []
    for reading, names in zip(readings, spellings, strict=True):
        located = tuple(name for name in names if name.key in known)
        is_new = not set(located) <= set(reading.located)
        found.append(
            reading if is_new and _is_anothers(archive, reading, located) else replace(reading, located=located)
        )
    return found


def is_outdated(archive: Archive, last: Reading, now: Reading) -> bool:
    """Whether an unchanged table must be recorded again, because events have changed what its names mean."""
    then = archive.dataset(last.dataset.key, (last.seen or 0) * MILLISECOND)
    return not set(now.located) <= set(last.located) or then is not archive.dataset(last.dataset.key, archive.cut.at)


def show_matches(archive: Archive, rows: Sequence[CatalogTable]) -> None:
    lasts = [(row, last) for row in rows if (last := row.last)]
    spellings = {row.path: names_of_location(last.location) for row, last in lasts}
    keys = {name.key for row, last in lasts for name in (last.dataset, *spellings[row.path])}
    reported = named_by_producers(keys)
    load(archive, (last.dataset for _, last in lasts), reported)
    for row, last in lasts:
        dataset = archive.dataset(last.dataset.key, (last.seen or 0) * MILLISECOND)
        places = {name for name in spellings[row.path] if name.key in reported}
        row.dataset, own = json.dumps(dataset.name_at(archive.cut.at)), set(dataset.names.values())
        if last.dataset.key in reported:
            row.matched = row.Match.NAME
        else:
            row.matched = row.Match.LOCATION if places & own else row.Match.CONTESTED if places else row.Match.NONE


def named_by_producers(keys: Iterable[Key]) -> set[Key]:
    in_jobs = MentionFact.objects.filter(name=OuterRef("key"), job__isnull=False)
    theirs = LinkFact.objects.exclude(source__in=OWN_SOURCES)
    named = (
        Q(Exists(in_jobs)) | Exists(theirs.filter(name=OuterRef("key"))) | Exists(theirs.filter(other=OuterRef("key")))
    )
    return {
        bytes(key)
        for chunk in chunks(sorted(keys))
        for key in DatasetName.objects.filter(named, key__in=chunk).values_list("key", flat=True)
    }


def load(archive: Archive, names: Iterable[Name], known: Iterable[Key] = ()) -> None:
    """The names may be new to the ledger."""
    by_key = {name.key: name for name in names}
    archive.facts.names.update(by_key)
    archive.identity.load([*by_key, *known])


def _is_anothers(archive: Archive, reading: Reading, located: Sequence[Name]) -> bool:
    """The conflicts that identity can't see: they span namespaces, or spellings of the location."""
    at, own = archive.cut.at, archive.dataset(reading.dataset.key, archive.cut.at)
    others: set[Dataset] = {archive.dataset(name.key, at) for name in located} - {own}
    tables = (table for dataset in others for table in archive.history(dataset).tables)
    if any(
        each.uuid != reading.uuid and not each.is_gone and each.latest.dataset.namespace != reading.dataset.namespace
        for each in tables
    ):
        return True
    namespaces = [
        namespace
        for dataset in others
        for namespace in {name.namespace for name in dataset.names_at(at) if name not in located}
    ]
    return len(set(namespaces)) < len(namespaces)
