"""Catalogs and their tables as they are shown."""

import json
from datetime import datetime
from typing import Literal, cast

from django.db.models import Case, Count, QuerySet, When
from django.utils import timezone

from governance.connectors.iceberg.models import Catalog, CatalogTable
from governance.provenance.readings import Reading
from governance.provenance.values import Shown

TableStatus = Literal["read", "unchanged", "unreachable", "corrupt", "gone"]
TableMatch = Literal["name", "location", "contested", "none"]


class CatalogState(Shown, frozen=True, kw_only=True):
    """A secret among the `properties` is only the name of its environment variable."""

    name: str
    properties: dict[str, str]
    namespace: str
    prefix: str
    only: tuple[str, ...]
    interval: int
    is_due: bool
    is_reading: bool
    due_at: datetime | None
    tried_at: datetime | None
    succeeded_at: datetime | None
    error: str | None
    table_counts: dict[str, int]


class MatchedDataset(Shown, frozen=True, kw_only=True):
    namespace: str
    name: str


class CatalogTableState(Shown, frozen=True, kw_only=True):
    identifier: tuple[str, ...]
    state: TableStatus
    note: str
    read_at: datetime | None
    failing_since: datetime | None
    uuid: str | None
    dataset: MatchedDataset | None
    matched: TableMatch


def tables_in(catalog: Catalog, state: str = "") -> QuerySet[CatalogTable]:
    """Those that could not be read come first."""
    rows = catalog.tables.filter(is_displaced=False, **({"state": state} if state else {}))
    return rows.order_by(Case(When(state__in=CatalogTable.FAILING, then=0), default=1), "label", "id")


def row_of(reading: Reading) -> CatalogTable | None:
    """How reading that table went last, if its catalog is still set up."""
    rows = CatalogTable.objects.filter(catalog__name=reading.catalog or "", path=json.dumps(reading.table))
    return next((row for row in rows if (last := row.last) and last.uuid == reading.uuid), None)


def counts_in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {state}" for state, number in counts.items()) or "no tables"


def catalog_state(catalog: Catalog) -> CatalogState:
    counts = dict(tables_in(catalog).order_by().values_list("state").annotate(Count("id")))
    return CatalogState(
        name=catalog.name,
        properties=dict(sorted(catalog.properties.items())),
        namespace=catalog.namespace,
        prefix=catalog.prefix,
        only=tuple(catalog.only),
        interval=catalog.interval,
        is_due=bool(catalog.due_at and catalog.due_at <= timezone.now()),
        is_reading=bool(catalog.leased_until and catalog.leased_until > timezone.now()),
        due_at=catalog.due_at,
        tried_at=catalog.tried_at,
        succeeded_at=catalog.succeeded_at,
        error=catalog.error or None,
        table_counts={state: counts[state] for state in CatalogTable.State.values if state in counts},
    )


def table_state(row: CatalogTable) -> CatalogTableState:
    name, last = row.dataset_name, row.last
    return CatalogTableState(
        identifier=row.identifier,
        state=cast(TableStatus, row.state),
        note=row.note,
        read_at=row.read_at,
        failing_since=row.failing_since,
        uuid=last.uuid if last else None,
        dataset=MatchedDataset(namespace=name.namespace, name=name.name) if name else None,
        matched=cast(TableMatch, row.matched),
    )
