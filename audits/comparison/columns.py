"""A dataset's columns, as they were at the versions used."""

from collections.abc import Iterator

from msgspec.structs import replace

from audits.comparison.pairs import by_item
from audits.comparison.sides import Schema, State
from audits.comparison.values import Comparison, Told
from governance.text import counted

_NO_TYPE = "no type"


def columns(before: State, after: State) -> Iterator[Comparison]:
    old, new = before.schema, after.schema
    if not (old and new):
        yield Comparison(aspect="columns", kind="unknown", before=_size(old), after=_size(new))
        return
    was, now = _types(old), _types(new)
    names = {each.field: each.name for each in old.columns if each.field}
    renamed = {name: each.name for each in new.columns if (name := names.get(each.field or "", each.name)) != each.name}
    for name, new_name in renamed.items():
        told = replace(was[name], value=name), replace(now[new_name], value=new_name)
        yield Comparison(aspect="columns", kind="changed", before=told[0], after=told[1], note="It was renamed.")
    kept = {name: told for name, told in was.items() if name not in renamed}
    was = kept | {renamed[name]: was[name] for name in renamed}
    # What was last said before both versions says nothing about the step from one to the other.
    sure = (
        (old.own and new.own) or old.entries != new.entries or (before.used is not None and before.used == after.used)
    )
    doubt = _doubt(old, new)
    for each in by_item("columns", was, now, sure=sure):
        if each.item is not None and _NO_TYPE in (each.before.value, each.after.value) and each.kind == "changed":
            yield replace(each, kind="unknown")
        else:
            yield replace(each, kind="unknown", note=doubt) if doubt and each.item is not None else each


def _doubt(old: Schema, new: Schema) -> str | None:
    if old.source != new.source:
        return "Two tools told these columns, and they may spell or list them differently."
    return "A reader told these columns, and may list only those it uses." if old.by_reader or new.by_reader else None


def _types(schema: Schema) -> dict[str, Told]:
    return {
        each.name: Told(value=each.type or _NO_TYPE, basis=schema.basis, entries=schema.entries)
        for each in schema.columns
    }


def _size(schema: Schema | None) -> Told:
    if schema is None:
        return Told()
    return Told(value=counted(len(schema.columns), "column"), basis=schema.basis, entries=schema.entries)
