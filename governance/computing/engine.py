"""DuckDB, locked down. Only the sandbox's own process imports this."""

from collections.abc import Mapping
from contextlib import closing
from decimal import Decimal

import duckdb

from governance.computing.messages import Limits
from governance.computing.scans import Scan
from governance.errors import RefusalError
from governance.text import shorten

ENGINE = f"DuckDB {duckdb.__version__}"

_LOCKED_DOWN = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "allow_community_extensions": "false",
    "allow_persistent_secrets": "false",
    "python_enable_replacements": "false",
    "threads": "1",  # more would add floats in an order that varies
}


def evaluate(sql: str, tables: Mapping[tuple[str, str], Scan], limits: Limits) -> str:
    """The one exact number that it gives."""
    with closing(duckdb.connect(config={"memory_limit": f"{limits.megabytes // 2}MiB", **_LOCKED_DOWN})) as connection:
        connection.execute("SET temp_directory = ''; SET enable_external_access = false")  # in this order only
        for number, ((schema, name), scan) in enumerate(tables.items()):
            connection.register(f"scan_{number}", scan)
            path = "memory"
            for level in schema.split("."):
                path += f".{_quoted(level)}"
                connection.execute(f"CREATE SCHEMA IF NOT EXISTS {path}")
            connection.execute(f"CREATE VIEW {path}.{_quoted(name)} AS FROM scan_{number}")
        connection.execute("SET TimeZone = 'UTC'; SET lock_configuration = true; BEGIN TRANSACTION READ ONLY")
        relation = _bound(connection, sql)
        try:
            rows = relation.limit(2).fetchall()
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            if cause := next((each.error for each in tables.values() if each.error), None):
                raise cause from None
            raise RefusalError(
                f"The SQL failed on the data ({type(error).__name__}). DuckDB's message is withheld, because it may "
                "quote a row."
            ) from None
    return _number(rows)


def _bound(connection: duckdb.DuckDBPyConnection, sql: str) -> duckdb.DuckDBPyRelation:
    """No row has been read yet, so these messages can quote none."""
    try:
        statements = connection.extract_statements(sql)
        if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
            raise RefusalError("The SQL must be one SELECT.")
        return connection.sql(statements[0])
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.Error as error:
        said = str(error).partition("\n")[0]
        raise RefusalError(f"DuckDB refused the SQL. {shorten(said, 300)}") from None


def _number(rows: list[tuple[object, ...]]) -> str:
    if len(rows) != 1 or len(rows[0]) != 1:
        raise RefusalError("The SQL must give exactly one row, with one column.")
    if (value := rows[0][0]) is None:
        raise RefusalError("The SQL gave NULL, as a sum of no rows does. If 0 is meant, write coalesce(sum(…), 0).")
    if isinstance(value, float):
        raise RefusalError(
            "The SQL gave a floating-point number, which isn't exact; `avg` and `/` make one even of decimals. "
            "Cast it, as in sum(CAST(amount AS DECIMAL(18, 2)))."
        )
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise RefusalError("The SQL must give an integer or a decimal.")
    return f"{Decimal(value):f}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
