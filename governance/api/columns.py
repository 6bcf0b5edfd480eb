"""Columns across datasets."""

from typing import Annotated

from django.db.models import QuerySet
from msgspec import Meta
from msgspec.structs import replace
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.changes import MAX_DATASETS, LabelChange
from governance.api.datasets import LevelFilter
from governance.api.operations import operation, refused
from governance.api.outcomes import ChangeOutcome, told
from governance.api.paging import Page
from governance.api.selecting import Mine, Within, datasets_within
from governance.api.shapes import Reasoned, Text
from governance.chain.profiles import named
from governance.current.models import Column
from governance.current.refreshing import refresh
from governance.current.rows import indexed
from governance.ledger.append import Actor
from governance.provenance.values import Named, Shown
from governance.stewardship.changes import Change
from governance.stewardship.deciding import decide
from governance.text import in_quotes


class ColumnsQuery(Within, frozen=True, kw_only=True):
    column: Annotated[Text, Meta(description="The whole name, in any case.")] | None = None
    q: Annotated[str, Meta(max_length=200, description="A part of the name.")] = ""
    level: LevelFilter | None = None
    decided: Annotated[bool, Meta(description="Whether a person has decided its label.")] | None = None


class ColumnItem(Shown, frozen=True, kw_only=True):
    dataset: Named
    column: str
    level: str | None
    decided: bool


class ColumnPage(Page, frozen=True, kw_only=True):
    results: tuple[ColumnItem, ...]


class ColumnChange(Reasoned, frozen=True, kw_only=True):
    label: LabelChange
    mine: Mine = True
    namespace: str | None = None
    dry_run: bool = False


class ColumnsView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("list_columns")
    def get(self, actor: Actor, query: ColumnsQuery) -> ColumnPage:
        """Today's columns, by name."""
        rows = _columns(actor, query.mine, query.namespace, query.column)
        if query.q:
            rows = rows.filter(order__contains=indexed(query.q))
        if query.level:
            rows = rows.filter(level="" if query.level == "unclassified" else query.level)
        if query.decided is not None:
            rows = rows.filter(is_decided=query.decided)
        return ColumnPage(**query.of_rows(rows, _item))


class ColumnChangesView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("change_columns", 200, 202)
    def post(self, actor: Actor, body: ColumnChange) -> ChangeOutcome:
        """Label the column of that name, in any case, in each of your datasets that has one."""
        label = body.label.statement
        if not (wanted := label.column):
            raise refused("label.column", "Name a column.")
        refresh()  # in full, or a dataset that the list has yet to reach would be left out unnoticed
        rows = list(_columns(actor, body.mine, body.namespace, wanted)[: MAX_DATASETS + 1])
        if len(rows) > MAX_DATASETS:
            raise refused(
                "namespace", f"Over {MAX_DATASETS:,} datasets have this column. Take one namespace at a time."
            )
        changes = [
            Change(row.dataset.identity, [replace(label, column=column)], any_name=True)
            for row in rows
            if (column := bytes(row.exact).decode()).casefold() == wanted.casefold()
        ]
        if not changes:
            raise refused("label.column", f"No dataset{' of yours' * body.mine} has a column {in_quotes(wanted)}.")
        outcome = decide(actor, changes, reason=body.reason, seen=body.seen, dry_run=body.dry_run)
        return told(outcome, dry_run=body.dry_run)


def _columns(actor: Actor, mine: bool, namespace: str | None, name: str | None) -> QuerySet[Column]:
    rows = Column.objects.select_related("dataset").order_by("order", "id")
    if mine or namespace is not None:
        rows = rows.filter(dataset__in=datasets_within(actor, mine, namespace))
    return rows.filter(order=indexed(name)) if name else rows


def _item(row: Column) -> ColumnItem:
    column = bytes(row.exact).decode()
    return ColumnItem(
        dataset=named(row.dataset.identity), column=column, level=row.level or None, decided=row.is_decided
    )
