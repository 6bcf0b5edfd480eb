from abc import ABC, abstractmethod
from typing import NamedTuple

from governance.connectors.iceberg.properties import Properties
from governance.errors import RefusalError

MAX_METADATA_BYTES = 256 << 20

Identifier = tuple[str, ...]


class CatalogError(RefusalError):
    """We don't know: the catalog or its storage failed, refused, or made no sense."""


class AbsentError(RefusalError):
    """The catalog itself answered that it has no such table or namespace."""


class Pointer(NamedTuple):
    location: str
    """Of the current metadata file."""

    version: str
    """Equal for as long as the table is unchanged."""

    document: bytes | None = None
    """The metadata, where the catalog sends it."""

    vended: Properties = {}


class Client(ABC):
    @abstractmethod
    def __init__(self, name: str, properties: Properties) -> None: ...

    @abstractmethod
    def namespaces(self, parent: Identifier) -> list[Identifier]:
        """Those directly under `parent`."""

    @abstractmethod
    def tables(self, namespace: Identifier) -> list[Identifier]: ...

    @abstractmethod
    def locate(self, table: Identifier, known: str = "") -> Pointer:
        """With `known`, a version that was read before, a catalog may answer with that version alone."""

    @abstractmethod
    def close(self) -> None: ...


def pointer_in(parameters: Properties) -> Pointer:
    """From a table's parameters in a metastore, which holds other kinds of table too."""
    if parameters.get("table_type", "").lower() != "iceberg" or not (location := parameters.get("metadata_location")):
        raise CatalogError("The catalog has a table of this name, but names no Iceberg metadata for it.")
    return Pointer(location, location)
