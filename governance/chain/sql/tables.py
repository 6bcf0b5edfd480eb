"""Matching the tables that SQL names to datasets."""

from typing import NamedTuple

from sqlglot import exp

DBT_TEMPORARY = "__dbt_tmp"
DBT_EPHEMERAL = "__dbt__cte__"


class Table(NamedTuple):
    names: tuple[str, ...]
    columns: tuple[str, ...]
    """Empty where its schema is unknown."""


def is_named(table: exp.Table, dataset: Table) -> bool:
    """SQL may leave out the first parts of a name, and so may a producer."""
    parts = parts_of(".".join(part.name for part in table.parts))
    parts[-1] = parts[-1].removeprefix(DBT_EPHEMERAL).partition(DBT_TEMPORARY)[0]
    return any(all(a == b for a, b in zip(parts[::-1], parts_of(name)[::-1], strict=False)) for name in dataset.names)


def parts_of(name: str) -> list[str]:
    return [part.strip('"`[]') for part in name.casefold().split(".")]


def top_level(table: Table) -> list[str]:
    """A nested column is listed after its parent, under the parent's name and a dot."""
    known = set(table.columns)
    return [each.lower() for each in table.columns if each.rpartition(".")[0] not in known]
