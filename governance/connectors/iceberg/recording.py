"""Appending readings: of each, only what the ledger doesn't yet hold."""

from collections.abc import Sequence

from msgspec.structs import replace

from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.subjects import as_stored
from governance.ledger.append import Actor, append
from governance.lineage.names import Name
from governance.provenance.readings import READ, Reading
from governance.provenance.tables import Table
from governance.stewardship.recording import draft, planned


def record_readings(actor: Actor, readings: Sequence[Reading]) -> list[Reading]:
    """Each is whole, and of another table. Returns what was new in those that held anything new."""

    def plan(size: int) -> list[Reading]:
        archive, masked = Archive(Cut.of(ledger_size=size)), list(map(_masked, readings))
        archive.facts.names.update((each.dataset.key, each.dataset) for each in masked)
        archive.identity.load(each.dataset.key for each in masked)
        archive.load(archive.dataset(each.dataset.key, archive.cut.at) for each in masked)
        histories = (archive.history(archive.locate(each.dataset.key, archive.cut.at)) for each in masked)
        found = (
            _news(reading, next((each for each in history.tables if each.uuid == reading.uuid), None))
            for reading, history in zip(masked, histories, strict=True)
        )
        return [each for each in found if each]

    with planned(plan) as news:
        append([draft(actor, READ, each) for each in news])
    return news


def _masked(reading: Reading) -> Reading:
    places = {field: as_stored(getattr(reading, field)) for field in ("location", "metadata_location")}
    return replace(reading, dataset=Name(*map(as_stored, reading.dataset)), **places)


def _news(reading: Reading, table: Table | None) -> Reading | None:
    if table is None:
        return reading
    latest, known = table.latest, table.snapshots
    if reading.is_gone:
        empty = replace(latest, snapshots=(), log=(), schemas=(), expired=())
        return None if latest.is_gone else replace(empty, is_gone=True)
    is_present, listed = reading.updated >= latest.updated, {each.id for each in reading.snapshots}
    if reading.catalog is None:  # a file says nothing about where the table is kept
        reading = replace(reading, catalog=latest.catalog, table=latest.table)
    returns_to = reading.current_schema if is_present and reading.current_schema != latest.current_schema else None
    news = replace(
        reading,
        snapshots=tuple(
            each
            for each in reading.snapshots
            if each.id not in known or (each.parent and not known[each.id].snapshot.parent)
        ),
        log=tuple(each for each in reading.log if each not in table.log),
        schemas=tuple(each for each in reading.schemas if each.id not in table.schemas or each.id == returns_to),
        expired=tuple(sorted((known.keys() - listed if is_present else listed - known.keys()) - table.expired.keys())),
    )
    is_changed = is_present and _state(reading) != _state(latest)
    return news if is_changed or news.snapshots or news.log or news.schemas or news.expired else None


def _state(reading: Reading) -> tuple[object, ...]:
    place = reading.location, reading.catalog, reading.table, reading.is_gone
    return reading.current, reading.current_schema, reading.refs, reading.format_version, place
