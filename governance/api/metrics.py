"""Metrics."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from django.conf import settings
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import asdict, replace
from rest_framework.views import APIView

from governance import instants
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import Page, Paged, freshen
from governance.api.shapes import End, Reasoned, Sent, Size, Start, Text, moment, patched
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.measures import Kind, find_measure
from governance.chain.metric_tracing import metric_overview, trace_measure
from governance.chain.metric_values import MetricOverview, MetricProfile
from governance.chain.metrics import metric_profile
from governance.chain.subjects import find_name
from governance.chain.values import MeasureTrace
from governance.ledger.append import Actor
from governance.ledger.projector import read_facts
from governance.provenance.figures import Metric, MetricAssignment, Source
from governance.provenance.metrics import all_metrics, find_metric
from governance.stewardship.metrics import MAX_SOURCES, add_metric, define_metric

T = TypeVar("T")

_DEFINING = ("title", "definition", "formula", "unit", "sources")


class UnderCut(Sent, frozen=True, kw_only=True):
    at: End | None = None
    ledger_size: Size | None = None

    def answer(self, question: Callable[[Archive], T]) -> T:
        cut = Cut.of(self.at.instant if self.at else None, self.ledger_size)
        return read_facts(cut.ledger_size, lambda: question(Archive(cut)))


class MeasureQuery(UnderCut, frozen=True, kw_only=True):
    column: Annotated[str, Meta(description="One of the metric's. Default: all of them.")] | None = None


class MetricState(MetricOverview, frozen=True, kw_only=True):
    ledger_size: int


class MetricPage(Page, frozen=True, kw_only=True):
    results: tuple[MetricProfile, ...]


class NewMetricSource(Sent, frozen=True, kw_only=True):
    """`columns` give the value, and `row_columns` only choose, join or group the rows."""

    name: str
    namespace: str | None = None
    columns: tuple[str, ...] = ()
    row_columns: tuple[str, ...] = ()


Sources = Annotated[tuple[NewMetricSource, ...], Meta(min_length=1, max_length=MAX_SOURCES)]


class NewMetric(Sent, frozen=True, kw_only=True):
    """`party` is its owner's id, and `critical` marks a critical data element."""

    name: Text
    title: str = ""
    definition: str
    formula: str = ""
    unit: str = ""
    sources: Sources
    party: str | None = None
    critical: bool = False
    since: Start | None = None
    reason: Text


class MetricChange(Reasoned, frozen=True, kw_only=True):
    title: str | UnsetType = UNSET
    definition: str | UnsetType = UNSET
    formula: str | UnsetType = UNSET
    unit: str | UnsetType = UNSET
    sources: Sources | UnsetType = UNSET
    party: str | UnsetType | None = UNSET
    critical: bool | UnsetType = UNSET
    since: Start | None = None


class MetricWithdrawal(Reasoned, frozen=True, kw_only=True):
    since: Start | None = None


class MetricsView(APIView):
    rule = Rule(Permission.READ, Permission.EDIT_ANY)

    @operation("list_metrics")
    def get(self, actor: Actor, query: Paged) -> MetricPage:
        """Metrics by name, each with the definition in force."""
        now = instants.now()
        return MetricPage(
            **query.of_register(lambda known: [metric_profile(known, e, now) for e in all_metrics(known)])
        )

    @operation("add_metric", 201)
    def post(self, actor: Actor, body: NewMetric) -> MetricState:
        """Define a new metric."""
        metric = UnderCut().answer(lambda archive: _defined(archive, Metric(name=body.name), body))
        add_metric(actor, metric, party=body.party, critical=body.critical)
        return _saved(body.name)


class MetricView(APIView):
    rule = Rule(Permission.READ, Permission.EDIT)

    @operation("read_metric")
    def get(self, actor: Actor, metric: str, query: UnderCut) -> MetricState:
        """One metric under a cut, with the versions of its definition and its figures."""
        return query.answer(lambda archive: _state(archive, metric))

    @operation("change_metric")
    def patch(self, actor: Actor, metric: str, body: MetricChange) -> MetricState:
        """Change the fields that are sent. Its owner may redefine it; `party` and `critical` take an officer."""

        def wanted(archive: Archive) -> tuple[Metric | None, MetricAssignment | None, int]:
            history = find_metric(archive.register, metric)
            time = body.since.instant if body.since else archive.cut.at
            definition, assignment = None, None
            if any(getattr(body, each) is not UNSET for each in _DEFINING):
                definition = _defined(archive, history.definition_for(time).metric, body)
            if (body.party, body.critical) != (UNSET, UNSET):
                before = found.value if (found := history.assignment(time)) else MetricAssignment(name=history.name)
                assignment = replace(patched(before, body), since=moment(body.since))
            return definition, assignment, archive.cut.ledger_size

        definition, assignment, size = UnderCut().answer(wanted)
        define_metric(actor, definition, assignment, seen=min(size, body.seen or size))
        return _saved(metric)


class WithdrawView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("withdraw_metric")
    def post(self, actor: Actor, metric: str, body: MetricWithdrawal) -> MetricState:
        """End a person's definition. A dbt manifest's then holds again; with none, the metric ends."""
        name = UnderCut().answer(lambda archive: find_metric(archive.register, metric).name)
        ended = Metric(name=name, withdrawn=True, since=moment(body.since), reason=body.reason)
        define_metric(actor, ended, seen=body.seen)
        return _saved(name)


class MetricTraceView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("trace_metric")
    def get(self, actor: Actor, metric: str, query: MeasureQuery) -> MeasureTrace:
        """What feeds a metric and its columns."""
        return traced(query, "metric", metric)


def traced(query: MeasureQuery, kind: Kind, name: str) -> MeasureTrace:
    limit = settings.CUSTODY_MAX_VERSIONS
    return query.answer(
        lambda archive: trace_measure(archive, find_measure(archive, kind, name), limit=limit, column=query.column)
    )


def _defined(archive: Archive, before: Metric, body: NewMetric | MetricChange) -> Metric:
    sources = before.sources
    if body.sources is not UNSET:
        sources = tuple(
            Source(dataset=find_name(archive, e.name, e.namespace), columns=e.columns, row_columns=e.row_columns)
            for e in body.sources
        )
    return replace(patched(before, body), sources=sources, since=moment(body.since))


def _state(archive: Archive, name: str) -> MetricState:
    shown = metric_overview(archive, find_metric(archive.register, name))
    return MetricState(**asdict(shown), ledger_size=archive.cut.ledger_size)


def _saved(name: str) -> MetricState:
    freshen()
    return UnderCut().answer(lambda archive: _state(archive, name))
