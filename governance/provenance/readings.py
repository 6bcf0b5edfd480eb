"""What we read from an Iceberg table's metadata, as the body of an entry. It is permanent: a new field needs a default.

Ids are decimal strings, and times are Iceberg's own milliseconds since 1970.
"""

from typing import Literal

from governance.lineage.names import Name
from governance.provenance.acts import Body

READ = "iceberg.read"


class Snapshot(Body, frozen=True, kw_only=True):
    id: str
    parent: str | None
    committed: int | None
    operation: str | None
    summary: dict[str, str] = {}
    """Only counts and writers. Other keys may hold partition values, which are data."""

    schema: int | None = None


class Schema(Body, frozen=True, kw_only=True):
    id: int
    columns: tuple[tuple[int, str, str], ...]
    """Each field's id, name and type."""


class Ref(Body, frozen=True, kw_only=True):
    snapshot: str
    type: str


class Move(Body, frozen=True, kw_only=True):
    """The table was last recorded under another name."""

    previous: Name
    time: int
    how: Literal["renamed", "aliased", "left"]
    """The last two follow a change in the catalog's settings: the previous name stays its own, or doesn't."""


class Reading(Body, frozen=True, kw_only=True):
    """In an entry, `snapshots`, `log`, `schemas` and `expired` hold only what no earlier entry does."""

    dataset: Name
    uuid: str | None
    format_version: int
    updated: int
    location: str = ""
    current: str | None = None
    current_schema: int | None = None
    refs: dict[str, Ref] = {}
    snapshots: tuple[Snapshot, ...] = ()
    log: tuple[tuple[int, str], ...] = ()
    """When each snapshot became current."""

    schemas: tuple[Schema, ...] = ()
    expired: tuple[str, ...] = ()
    catalog: str | None = None
    """None for a file that was imported."""

    table: tuple[str, ...] = ()
    """Its identifier in that catalog."""

    metadata_location: str = ""
    is_gone: bool = False
    """The catalog answered that it has no such table."""

    seen: int | None = None
    """When a catalog had it so. A rename leaves `updated` as it was, so only this says which table a name meant."""

    named: int = 0
    """Since when `dataset` has meant this table, where it meant another before."""

    moved: Move | None = None
    located: tuple[Name, ...] = ()
    """The names under which producers know its location."""
