"""The SQL (JDBC) catalog. pyiceberg's own class creates its tables where they are missing, and parses on every load."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import URL, Engine, Executable, column, create_engine, inspect, make_url, or_, select, union
from sqlalchemy import table as sql_table

from governance.connectors.iceberg.clients.base import AbsentError, CatalogError, Client, Identifier, Pointer
from governance.connectors.iceberg.properties import Properties, timeout_of
from governance.text import in_quotes

_COLUMNS = ("catalog_name", "table_namespace", "table_name", "metadata_location", "iceberg_type")
_TABLES = sql_table("iceberg_tables", *map(column, _COLUMNS)).c
_NAMESPACES = sql_table("iceberg_namespace_properties", column("catalog_name"), column("namespace")).c
_OPTIONS = frozenset({"host", "port", "user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey", "options"})


class SqlClient(Client):
    def __init__(self, name: str, properties: Properties) -> None:
        self._name = properties.get("catalog-name", name)
        self._engine = _engine(make_url(properties["uri"]), timeout_of(properties))
        self._ours = [_TABLES.catalog_name == self._name]
        try:
            if any(each["name"] == "iceberg_type" for each in inspect(self._engine).get_columns("iceberg_tables")):
                self._ours.append(or_(_TABLES.iceberg_type == "TABLE", _TABLES.iceberg_type.is_(None)))
            self._namespaces = self._all_namespaces()
        except BaseException:
            self.close()
            raise

    def namespaces(self, parent: Identifier) -> list[Identifier]:
        below = (each for each in self._namespaces if len(each) > len(parent) and each[: len(parent)] == parent)
        return sorted({each[: len(parent) + 1] for each in below})

    def tables(self, namespace: Identifier) -> list[Identifier]:
        if namespace not in self._namespaces and not self.namespaces(namespace):
            raise AbsentError("The catalog has no such namespace.")
        query = select(_TABLES.table_name).where(*self._ours, _TABLES.table_namespace == ".".join(namespace))
        return [(*namespace, name) for (name,) in self._rows(query)]

    def locate(self, table: Identifier, known: str = "") -> Pointer:
        named = (_TABLES.table_namespace == ".".join(table[:-1]), _TABLES.table_name == table[-1])
        for (location,) in self._rows(select(_TABLES.metadata_location).where(*self._ours, *named)):
            if not location:
                raise CatalogError("The catalog names no metadata file for this table.")
            return Pointer(location, location)
        raise AbsentError("The catalog has no such table.")

    def close(self) -> None:
        self._engine.dispose()

    def _all_namespaces(self) -> set[Identifier]:
        rows = self._rows(
            union(
                select(_TABLES.catalog_name, _TABLES.table_namespace),
                select(_NAMESPACES.catalog_name, _NAMESPACES.namespace),
            )
        )
        if not (found := {tuple(namespace.split(".")) for catalog, namespace in rows if catalog == self._name}):
            others = ", ".join(map(in_quotes, sorted({catalog for catalog, _ in rows})[:10]))
            hint = f" Set the property `catalog-name` to one that it has: {others}." if others else ""
            raise CatalogError(f"The database holds nothing of a catalog called {in_quotes(self._name)}.{hint}")
        return found

    def _rows(self, query: Executable) -> list[Any]:
        with self._engine.connect() as connection:
            return list(connection.execute(query))


def _engine(url: URL, timeout: float) -> Engine:
    """The address is put together anew, since SQLAlchemy loads the drivers and plug-ins that one names."""
    if url.get_backend_name() == "sqlite":
        if not (path := Path(url.database or "")).is_absolute() or not path.is_file():
            raise CatalogError(f"There is no database file at {path}. Its full path follows sqlite:///.")
        read_only = URL.create("sqlite", database=f"file:{quote(str(path))}", query={"mode": "ro", "uri": "true"})
        return create_engine(read_only, connect_args={"timeout": timeout})
    if unknown := sorted(set(url.query) - _OPTIONS):
        raise CatalogError(f"`uri` may not have the option {in_quotes(unknown[0])}.")
    milliseconds = int(timeout * 1000)
    arguments = {
        "password": url.password or url.query.get("password", ""),  # left out, it would be Custody's own PGPASSWORD
        "connect_timeout": max(2, round(timeout)),
        "tcp_user_timeout": milliseconds,
        "keepalives_idle": max(1, round(timeout)),
        "options": f"{url.query.get('options', '')} -c statement_timeout={milliseconds}",
    }
    return create_engine(url.set(drivername="postgresql+psycopg"), connect_args=arguments)
