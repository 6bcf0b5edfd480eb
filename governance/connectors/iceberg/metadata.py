"""Reading a table's raw metadata. pyiceberg refuses some valid files, and invents what others leave out."""

from collections.abc import Iterator
from io import BytesIO
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from governance.connectors.iceberg.clients.base import MAX_METADATA_BYTES
from governance.errors import RefusalError
from governance.lineage.documents import read_json
from governance.lineage.limits import Limits
from governance.lineage.names import Name
from governance.lineage.streams import Stream
from governance.provenance.readings import Reading, Ref, Schema, Snapshot
from governance.text import shorten, visible

_READ = frozenset(
    """operation added-records deleted-records total-records added-data-files deleted-data-files total-data-files
    added-position-deletes added-equality-deletes total-position-deletes total-equality-deletes
    openlineage.run-id spark.app.id app-id trino_query_id trino_user flink.job-id engine-name engine-version
    wap.id published-wap-id source-snapshot-id""".split()  # noqa: SIM905
)

Milliseconds = Annotated[int, Meta(ge=0, lt=200_000_000_000_000)]


class CorruptMetadataError(RefusalError):
    pass


class MetadataFile(NamedTuple):
    reading: Reading
    earlier: list[tuple[int, str]]
    """The time and location of the files before it, oldest first."""

    sequence_numbers: frozenset[int]
    last_sequence_number: int | None


class _Sent(msgspec.Struct, rename="kebab", kw_only=True):
    pass


class _Snapshot(_Sent, kw_only=True):
    snapshot_id: int
    parent_snapshot_id: int | None = None
    timestamp_ms: Milliseconds | None = None
    summary: dict[str, Any] | None = None
    schema_id: int | None = None
    sequence_number: int | None = None


class _Earlier(_Sent, kw_only=True):
    metadata_file: str
    timestamp_ms: Milliseconds


class _Logged(_Sent, kw_only=True):
    snapshot_id: int
    timestamp_ms: Milliseconds


class _Ref(_Sent, kw_only=True):
    snapshot_id: int
    type: str


class _Field(_Sent, kw_only=True):
    id: int
    name: str
    type: Any


class _Schema(_Sent, kw_only=True):
    fields: list[_Field]
    schema_id: int = 0


class _Metadata(_Sent, kw_only=True):
    format_version: Annotated[int, Meta(ge=1, le=3)]
    last_updated_ms: Milliseconds
    location: str = ""
    table_uuid: str | None = None
    current_snapshot_id: int | None = None
    current_schema_id: int | None = None
    schema: _Schema | None = None
    schemas: list[_Schema] | None = None
    refs: dict[str, _Ref] | None = None
    snapshots: list[_Snapshot] | None = None
    snapshot_log: list[_Logged] | None = None
    metadata_log: list[_Earlier] | None = None
    last_sequence_number: Annotated[int, Meta(ge=0, le=(1 << 63) - 1)] | None = None


def read_metadata(source: bytes | dict[str, Any], dataset: Name) -> Reading:
    """All that one metadata file says, gzipped or not. Raises CorruptMetadataError."""
    return read_file(source, dataset).reading


def read_file(source: bytes | dict[str, Any], dataset: Name) -> MetadataFile:
    try:
        sent = msgspec.convert(_document(source) if isinstance(source, bytes) else source, _Metadata)
        earlier = [(each.timestamp_ms, each.metadata_file) for each in sent.metadata_log or ()]
        numbers = frozenset(each.sequence_number for each in sent.snapshots or () if each.sequence_number)
        return MetadataFile(_reading(sent, dataset), earlier, numbers, sent.last_sequence_number)
    except ValueError as error:
        raise CorruptMetadataError(
            f"This is not the metadata of an Iceberg table of format 1 to 3: {visible(shorten(str(error), 300))}."
        ) from None


def _document(data: bytes) -> Any:
    stream = Stream(BytesIO(data).read)
    text = stream.read(MAX_METADATA_BYTES + 1)
    if stream.error or max(len(data), len(text)) > MAX_METADATA_BYTES:
        raise stream.error or ValueError(f"it is over the limit of {MAX_METADATA_BYTES:,} bytes")
    return read_json(text, Limits.configured().nesting).value


def _reading(sent: _Metadata, dataset: Name) -> Reading:
    snapshots = {str(each.snapshot_id): _snapshot(each) for each in sent.snapshots or ()}
    if (current := _id(sent.current_snapshot_id)) and current not in snapshots:
        raise ValueError(f"its current snapshot, {current}, is not among its snapshots")
    schemas = sent.schemas or ([sent.schema] if sent.schema else [])
    only_schema = sent.schema.schema_id if sent.schema else None
    return Reading(
        dataset=dataset,
        uuid=sent.table_uuid and sent.table_uuid.lower(),
        format_version=sent.format_version,
        updated=sent.last_updated_ms,
        location=sent.location,
        current=current,
        current_schema=only_schema if sent.current_schema_id is None else sent.current_schema_id,
        refs={
            name: Ref(snapshot=str(ref.snapshot_id), type=ref.type) for name, ref in sorted((sent.refs or {}).items())
        },
        snapshots=tuple(snapshots.values()),
        log=tuple((each.timestamp_ms, str(each.snapshot_id)) for each in sent.snapshot_log or ()),
        schemas=tuple(Schema(id=each.schema_id, columns=tuple(_columns(each.fields, ""))) for each in schemas),
    )


def _id(number: int | None) -> str | None:
    return None if number in (None, -1) else str(number)


def _snapshot(sent: _Snapshot) -> Snapshot:
    said = sent.summary or {}
    summary = {key: shorten(str(said[key]), 200) for key in sorted(said.keys() & _READ) if said[key] is not None}
    return Snapshot(
        id=str(sent.snapshot_id),
        parent=_id(sent.parent_snapshot_id),
        committed=sent.timestamp_ms,
        operation=summary.pop("operation", "").lower() or None,
        summary=summary,
        schema=sent.schema_id,
    )


def _columns(fields: list[_Field], prefix: str) -> Iterator[tuple[int, str, str]]:
    for each in fields:
        yield each.id, prefix + each.name, _type(each.type)
        if isinstance(each.type, dict) and each.type.get("type") == "struct":
            yield from _columns(msgspec.convert(each.type.get("fields"), list[_Field]), f"{prefix}{each.name}.")


def _type(sent: Any) -> str:
    if not isinstance(sent, dict):
        return str(sent)
    inner = ", ".join(_type(sent[each]) for each in ("element", "key", "value") if each in sent)
    return f"{sent.get('type')}<{inner}>" if inner else str(sent.get("type"))
