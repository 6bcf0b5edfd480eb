"""A snapshot's rows, as DuckDB reads them."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pyarrow as pa
from pyiceberg.expressions import AlwaysTrue
from pyiceberg.io.pyarrow import ArrowScan, schema_to_pyarrow
from pyiceberg.manifest import DataFileContent, ManifestContent
from pyiceberg.table import Table

from governance.computing.messages import Files, Source
from governance.errors import RefusalError


class Snapshot:
    def __init__(self, table: Table, source: Source) -> None:
        name = ".".join(source.identifier)
        if source.uuid and str(table.metadata.table_uuid) != source.uuid.lower():
            raise RefusalError(f"{name} is now another table than the one in the chain: its uuid differs.")
        if (snapshot := table.snapshot_by_id(int(source.snapshot))) is None:
            raise RefusalError(f"{name} no longer has the snapshot {source.snapshot}. It has probably expired.")
        deletes = (each for each in snapshot.manifests(table.io) if each.content == ManifestContent.DELETES)
        kinds = {entry.data_file.content for each in deletes for entry in each.fetch_manifest_entry(table.io)}
        if DataFileContent.EQUALITY_DELETES in kinds:
            raise RefusalError(f"Not evaluated: that snapshot of {name} has equality deletes, which we can't apply.")
        self.table = table
        self.schema = table.schema() if snapshot.schema_id is None else table.schemas()[snapshot.schema_id]
        self.tasks = list(table.scan(snapshot_id=snapshot.snapshot_id).plan_files())

    @cached_property
    def files(self) -> Files:
        """A file that is edited in place changes a sum with no error, so a snapshot's id doesn't prove its content."""
        paths = {each.file_path for task in self.tasks for each in (task.file, *task.delete_files)}
        digests = sorted(map(self._digest, paths))
        return Files(count=len(digests), sha256=hashlib.sha256(b"".join(digests)).hexdigest())

    def _digest(self, path: str) -> bytes:
        digest = hashlib.sha256()
        with self.table.io.new_input(path).open() as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.digest()


class Scan:
    """An Arrow stream can be read only once, so each read of this starts a new one."""

    def __init__(self, snapshot: Snapshot, columns: frozenset[str] | None) -> None:
        names = [each.name for each in snapshot.schema.fields]
        wanted = [each for each in names if columns is None or each.lower() in columns] or names[:1]
        self._snapshot, self._schema = snapshot, snapshot.schema.select(*wanted)
        self.error: Exception | None = None
        """DuckDB passes it on only as text."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        shape = schema_to_pyarrow(self._schema, include_field_ids=False)
        return pa.RecordBatchReader.from_batches(shape, self._batches(shape)).__arrow_c_stream__(requested_schema)

    def _batches(self, shape: pa.Schema) -> Iterator[pa.RecordBatch]:
        table = self._snapshot.table
        scan = ArrowScan(table.metadata, table.io, self._schema, AlwaysTrue())
        try:
            for task in self._snapshot.tasks:  # given them all, pyiceberg would hold every file in memory
                yield from (batch.cast(shape) for batch in scan.to_record_batches([task]))
        except Exception as error:
            self.error = error
            raise
