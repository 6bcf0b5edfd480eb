"""What a person's SQL may be: one SELECT of one count or sum.

This gives early and clear refusals, and keeps rows' values out of the ledger as far as text can tell. Keeping SQL from
files and from writing doesn't rest on it: the engine is locked down too.
"""

from typing import NamedTuple

import sqlglot
from sqlglot import exp

from governance.errors import UsageError
from governance.text import in_quotes

_TOTALS = (exp.Count, exp.CountIf, exp.Sum, exp.Avg)
_ROWS = (exp.Column, exp.Star, exp.Columns, exp.PositionalColumn, exp.AggFunc, exp.Window)
_WRITES = (exp.DML, exp.DDL, exp.Into, exp.Command)
_ANY_COLUMN = (exp.Columns, exp.PositionalColumn, exp.Pivot, exp.Summarize, exp.Describe)
_CLOCK = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp)
_CHANCE = (exp.Rand, exp.Uuid, exp.TableSample)
_EITHER_BY_NAME = (
    "now",
    "age",
    "get_current_timestamp",
    "transaction_timestamp",
    "gen_random_uuid",
    "uuidv4",
    "uuidv7",
)


class Statement(NamedTuple):
    tables: tuple[tuple[str, str], ...]
    """Each one's schema and name, in lower case. The schema is empty where none is written."""

    columns: frozenset[str] | None


def read_statement(sql: str) -> Statement:
    if "\x00" in sql:
        raise UsageError("The SQL holds a NUL character.")
    try:
        select = _one_select(sql)
        tables = _tables(select)
        _require_repeatable(select)
        _require_total(select)
    except sqlglot.ParseError as error:
        where = "".join(
            f" near {in_quotes(each['highlight'] or '')} in line {each['line']}" for each in error.errors[:1]
        )
        raise UsageError(f"The SQL can't be read{where}.") from None
    except sqlglot.errors.SqlglotError:
        raise UsageError("The SQL can't be read. Is a quote or a comment left open?") from None
    except RecursionError:
        raise UsageError("The SQL is nested too deeply.") from None
    return Statement(tables, _columns(select))


def _one_select(sql: str) -> exp.Select:
    statements = [each for each in sqlglot.parse(sql, read="duckdb") if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1:
        raise UsageError(f"The SQL must be one statement, and it is {len(statements)}.")
    if not isinstance(select := statements[0], exp.Select) or select.find(*_WRITES):
        raise UsageError("The SQL must be one SELECT. It may not write or change anything.")
    return select


def _tables(select: exp.Select) -> tuple[tuple[str, str], ...]:
    own, found = {each.alias.lower() for each in select.find_all(exp.CTE)}, set()
    for each in select.find_all(exp.Table, exp.Lateral):
        if isinstance(each, exp.Table) and each.parts and all(isinstance(part, exp.Identifier) for part in each.parts):
            *levels, name = (part.name.lower() for part in each.parts)
            if levels or name not in own:
                found.add((".".join(levels), name))
        elif not isinstance(each.this, exp.GenerateSeries | exp.Unnest | exp.Subquery):
            raise UsageError("The SQL may read only the chain's tables: no file, and no table function but `range`.")
    if not found:
        raise UsageError("The SQL reads no table, so its result would not be observed.")
    return tuple(sorted(found))


def _require_repeatable(select: exp.Select) -> None:
    if select.find(exp.HistoricalData):
        raise UsageError("The SQL can't choose a version. Each table is read at the snapshot that the chain read.")
    called = (each.name.lower() for each in select.find_all(exp.Anonymous) if len(each.expressions) < 2)
    if select.find(*_CLOCK, *_CHANCE) or any(each in _EITHER_BY_NAME for each in called):
        raise UsageError("The SQL uses the clock or chance, so it could not give the same result again.")


def _require_total(select: exp.Select) -> None:
    """Whatever comes from a row must pass through a count or a sum on its way out."""
    is_total = len(select.expressions) == 1 and not select.args.get("group")
    ends = (*_TOTALS, exp.Query, exp.Where)
    for each in select.expressions[0].walk(prune=lambda node: isinstance(node, ends)) if is_total else ():
        if isinstance(each, exp.Subquery) and isinstance(inner := each.unnest(), exp.Select):
            _require_total(inner)
        elif isinstance(each, (*_ROWS, exp.Query)) and not isinstance(each, _TOTALS):
            is_total = False
    if not (is_total and select.expressions[0].find(*_TOTALS)):
        raise UsageError(
            "The SQL must select one aggregate, made of `count`, `count_if`, `sum` or `avg`, with no GROUP BY around "
            "it. Anything else could put a row's own value in the ledger."
        )


def _columns(select: exp.Select) -> frozenset[str] | None:
    """Leaving a column out must never change a result, so any doubt means all of them."""
    relations = {name.lower() for each in select.find_all(exp.Table) for name in (each.name, each.alias)}
    if (
        select.find(*_ANY_COLUMN)
        or any(not isinstance(each.parent, exp.Count) for each in select.find_all(exp.Star))
        or any(each.method for each in select.find_all(exp.Join))
        or any(each.alias_column_names for each in select.find_all(exp.Table))
        or any(each.name.lower() in relations for each in select.find_all(exp.Column))
    ):
        return None
    return frozenset(each.name.lower() for each in select.find_all(exp.Identifier, exp.Var))
