"""Reading datasets: the list, and one dataset's state, lineage and history."""

from datetime import datetime, timedelta
from functools import partial
from typing import Annotated, Literal

from django.conf import settings
from django.db.models import Q
from msgspec import Meta
from msgspec.structs import asdict
from rest_framework.views import APIView

from governance import instants
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import Page, from_register
from governance.api.selecting import Within, datasets_within
from governance.api.shapes import Text
from governance.api.subjects import Subject
from governance.chain.datasets import EVER, Dataset
from governance.chain.history import Archive
from governance.chain.tracing import show, trace
from governance.chain.values import Overview, Trace
from governance.current import models
from governance.instants import moment_of
from governance.ledger.append import Actor
from governance.provenance.values import Decision, Level, Named, Shown
from governance.provenance.wording import decisions_shown
from governance.text import searchable, visible

LevelFilter = Literal[Level, "unclassified"]


class DatasetsQuery(Within, frozen=True, kw_only=True):
    q: Annotated[str, Meta(max_length=200, description="Words, each of which is in a name or an owner.")] = ""
    owner: Annotated[Text, Meta(description="The id of a person or team that holds any role, or is to.")] | None = None
    layer: Literal["source", "bronze", "silver", "gold"] | None = None
    level: LevelFilter | None = None
    needs_review: Annotated[bool, Meta(description="Only those with new columns, or overdue for confirmation.")] = False


class DatasetItem(Named, frozen=True, kw_only=True):
    """`owner` is for showing, and `level` is the highest of its labels."""

    id: str
    owner: str | None
    level: str | None
    layer: str | None
    kind: str | None
    new_columns: int
    confirmed: datetime | None


class DatasetPage(Page, frozen=True, kw_only=True):
    results: tuple[DatasetItem, ...]


class DatasetState(Overview, frozen=True, kw_only=True):
    """What `custody show --json` prints, and the cut."""

    at: datetime
    ledger_size: int


class TraceQuery(Subject, frozen=True, kw_only=True):
    downstream: bool = False
    column: str | None = None


class DecisionHistory(Shown, frozen=True, kw_only=True):
    """`waiting` holds the ids of the requests that would change it."""

    decisions: tuple[Decision, ...]
    waiting: tuple[str, ...]
    ledger_size: int


class DatasetsView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("list_datasets")
    def get(self, actor: Actor, query: DatasetsQuery) -> DatasetPage:
        """Today's datasets, by name."""
        rows = datasets_within(actor, query.mine, query.namespace)
        for word in searchable(query.q).split():
            rows = rows.filter(search__contains=word)
        if query.owner:
            rows = rows.filter(id__in=models.Holding.objects.filter(party=visible(query.owner)).values("dataset"))
        if query.layer:
            rows = rows.filter(layer=query.layer)
        if query.level:
            rows = rows.filter(level="" if query.level == "unclassified" else query.level)
        if query.needs_review:
            days, _ = from_register(lambda register: register.policy.review_days)
            rows = rows.filter(Q(new_columns__gt=0) | Q(confirmed__lt=moment_of(instants.now()) - timedelta(days)))
        return DatasetPage(**query.of_rows(rows.order_by("order", "id"), _item))


class ShowView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("show_dataset")
    def get(self, actor: Actor, query: Subject) -> DatasetState:
        """One dataset, under a cut."""
        return query.answer(_state)


class TraceView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("trace_dataset")
    def get(self, actor: Actor, query: TraceQuery) -> Trace:
        """What feeds a dataset, or what it feeds, as `custody trace --json` prints it."""
        limit = settings.CUSTODY_MAX_VERSIONS
        return query.answer(partial(trace, limit=limit, down=query.downstream, column=query.column))


class HistoryView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("read_history")
    def get(self, actor: Actor, query: Subject) -> DecisionHistory:
        """Who decided what about a dataset, and why, oldest first. With no `at`, it includes what is dated ahead."""
        return query.answer(partial(_history, ahead=query.at is None))


def _item(row: models.Dataset) -> DatasetItem:
    return DatasetItem(
        **row.identity._asdict(),
        id=row.id,
        owner=row.owner or None,
        level=row.level or None,
        layer=row.layer or None,
        kind=row.kind or None,
        new_columns=row.new_columns,
        confirmed=row.confirmed,
    )


def _state(archive: Archive, dataset: Dataset) -> DatasetState:
    shown = show(archive, dataset, limit=settings.CUSTODY_MAX_VERSIONS)
    return DatasetState(**asdict(shown), at=moment_of(archive.cut.at), ledger_size=archive.cut.ledger_size)


def _history(archive: Archive, dataset: Dataset, *, ahead: bool) -> DecisionHistory:
    register, names = archive.register, set(dataset.names.values())
    return DecisionHistory(
        decisions=decisions_shown(archive.history(dataset).decisions.acts, register, EVER if ahead else archive.cut.at),
        waiting=tuple(key for key, parts in register.waiting.items() if any(e.value.dataset in names for e in parts)),
        ledger_size=archive.cut.ledger_size,
    )
