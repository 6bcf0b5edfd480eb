"""Connecting to a catalog, and opening a table to scan it. This needs no Django, so a child process can use it.

pyiceberg's `load_catalog` and `load_table` are never called: they obey ambient configuration and a table's properties.
"""

import gzip
import io
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from governance.connectors.iceberg.clients.base import MAX_METADATA_BYTES, AbsentError, CatalogError, Client
from governance.connectors.iceberg.properties import Properties, require_known, type_of, without_secrets
from governance.errors import RefusalError

if TYPE_CHECKING:
    from pyiceberg.table import Table

_EXTRAS = {"boto3": "glue", "botocore": "glue", "thrift": "hive"}
_NEEDED_TO_SCAN = ("schema.name-mapping.default",)


@contextmanager
def explained(properties: Properties) -> Iterator[None]:
    """Whatever a driver raises becomes a `CatalogError` that holds no secret."""
    try:
        yield
    except AbsentError:
        raise
    except Exception as error:  # noqa: BLE001
        if isinstance(error, ImportError) and (extra := _EXTRAS.get((error.name or "").partition(".")[0])):
            raise CatalogError(f"This catalog needs the extra `{extra}`: pip install 'custody[{extra}]'") from None
        cause = getattr(error, "orig", None) or error  # SQLAlchemy's wrapper adds the statement and a link
        text = str(cause) if isinstance(cause, RefusalError) else f"{type(cause).__name__}: {cause}"
        raise CatalogError(without_secrets(text, properties)) from None


def connect(name: str, properties: Properties) -> Client:
    with explained(properties):
        for key in properties:
            require_known(key)
        kind = type_of(properties)
        module = import_module(f"{__package__}.clients.{kind}")
        client: Client = getattr(module, f"{kind.title()}Client")(name, properties)
        return client


def open_table(name: str, properties: Properties, identifier: Sequence[str]) -> "Table":
    """The table as it is now, for reading only. Raises `AbsentError` or `CatalogError`."""
    table = tuple(identifier.split(".") if isinstance(identifier, str) else identifier)
    with closing(connect(name, properties)) as client, explained(properties):
        from pyiceberg.catalog.noop import NoopCatalog
        from pyiceberg.table import Table
        from pyiceberg.table.metadata import TableMetadataUtil

        from governance.connectors.iceberg.storage import Storage

        pointer = client.locate(table)
        storage = Storage(properties, pointer.vended)
        document = pointer.document or storage.read(pointer.location)
        if document.startswith(b"\x1f\x8b"):
            document = gzip.GzipFile(fileobj=io.BytesIO(document)).read(MAX_METADATA_BYTES)
        metadata = TableMetadataUtil.parse_raw(document.decode())
    kept = {key: value for key, value in metadata.properties.items() if key in _NEEDED_TO_SCAN}
    return Table(table, metadata.model_copy(update={"properties": kept}), pointer.location, storage, NoopCatalog(name))
