"""What the sandbox is asked, and what it answers."""

import msgspec


class Source(msgspec.Struct, frozen=True, kw_only=True):
    """One snapshot of one table, and what the SQL calls it."""

    schema: str
    name: str
    catalog: str
    identifier: tuple[str, ...]
    uuid: str | None
    snapshot: str


class Query(msgspec.Struct, frozen=True, kw_only=True):
    sql: str
    sources: tuple[Source, ...]
    columns: frozenset[str] | None
    """In lower case, all that the SQL may name. None where it may use any column."""


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    seconds: int
    """For each query."""

    megabytes: int


class Task(msgspec.Struct, frozen=True, kw_only=True):
    queries: tuple[Query, ...]
    catalogs: dict[str, dict[str, str]]
    limits: Limits


class Files(msgspec.Struct, frozen=True, kw_only=True):
    count: int
    sha256: str
    """Of the files' own SHA-256 digests, sorted, so that it doesn't depend on where they lie."""


class Result(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    number: str
    engine: str
    files: tuple[Files, ...]
    """For each source."""


class Failure(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    reason: str
    """It quotes nothing from a row."""


Answer = Result | Failure
