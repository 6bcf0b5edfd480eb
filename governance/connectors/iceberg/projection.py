"""A reading becomes a note on its dataset, and its schemas the same facts as dataset events would."""

from collections.abc import Iterator

import msgspec

from governance.instants import stamp
from governance.ledger.kinds import OpenedEntry, Projected, projects
from governance.lineage.models import NoteFact
from governance.lineage.projection import facts_of, name_row
from governance.lineage.statements import NoteKind
from governance.provenance.readings import READ, Reading, Schema
from governance.provenance.tables import MILLISECOND

PRODUCER = "Iceberg metadata"


@projects(READ)
def project_reading(entry: OpenedEntry) -> Iterator[Projected]:
    reading = msgspec.json.decode(entry.body, type=Reading)
    yield name_row(reading.dataset)
    time = reading.updated * MILLISECOND
    yield (
        NoteFact,
        (reading.dataset.key, NoteKind.TABLE_READING.value, time, entry.recorded_at, entry.actor, entry.body),
    )
    for milliseconds, schema in _dated_schemas(reading):
        fields = [{"name": name, "type": kind} for _, name, kind in schema.columns]
        dataset = {**reading.dataset._asdict(), "facets": {"schema": {"fields": fields}}}
        event = {"eventTime": stamp(milliseconds * MILLISECOND), "producer": PRODUCER, "dataset": dataset}
        yield from facts_of(entry, event, {})


def _dated_schemas(reading: Reading) -> Iterator[tuple[int, Schema]]:
    """The metadata dates no schema. Each was there by its first snapshot, and the current one by the last update."""
    schemas, before = {each.id: each for each in reading.schemas}, None
    uses = sorted(
        (each.committed, each.schema) for each in reading.snapshots if each.committed and each.schema is not None
    )
    for time, key in (*uses, (reading.updated, reading.current_schema)):
        if key != before and key is not None and key in schemas:
            yield time, schemas[key]
        before = key
