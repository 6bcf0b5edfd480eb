"""Pinned figures."""

from datetime import date
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import asdict, replace
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.metrics import MeasureQuery, UnderCut, traced
from governance.api.operations import operation
from governance.api.paging import Page, Paged, freshen, from_register
from governance.api.shapes import Reasoned, Sent, Text, patched
from governance.chain.history import Archive
from governance.chain.metric_tracing import figure_overview
from governance.chain.metric_values import FigureOverview, FigureSummary, Proposal
from governance.chain.pins import figure_summary, proposals
from governance.chain.values import MeasureTrace
from governance.ledger.append import Actor
from governance.lineage.names import Name
from governance.provenance.amounts import plain_amount
from governance.provenance.figures import Figure, Pin
from governance.provenance.metrics import all_figures, find_figure
from governance.provenance.values import Shown
from governance.stewardship.figures import read_published, record_figure
from governance.stewardship.people import new_id

Amount = Annotated[str, Meta(max_length=100, description="An exact decimal, as a string.", examples=["412000.50"])]
Published = Annotated[str, Meta(description="ISO 8601: a time, or a date where only the day is known.")]
Unpinned = Annotated[
    Literal["refuse", "proposed", "unknown"],
    Meta(description="For tables that `pins` leaves out: refuse, confirm the proposed version, or say it is unknown."),
]


class FigureState(FigureOverview, frozen=True, kw_only=True):
    ledger_size: int


class FigurePage(Page, frozen=True, kw_only=True):
    results: tuple[FigureSummary, ...]


class Publication(Sent, frozen=True, kw_only=True):
    published: Published


class Proposals(Shown, frozen=True, kw_only=True):
    results: tuple[Proposal, ...]


class NewPin(Sent, frozen=True, kw_only=True):
    """`version` is a snapshot's id or a run's. Null says that it is unknown."""

    name: str
    namespace: str = ""
    version: Text | None


Pins = Annotated[tuple[NewPin, ...], Meta(max_length=10_000)]


class NewFigure(Sent, frozen=True, kw_only=True):
    """`period_end` is the period's last day. An empty `unit` is the metric's."""

    name: Text
    title: str = ""
    metric: Text
    value: Amount
    unit: str = ""
    period_start: date
    period_end: date
    filters: str = ""
    published_in: Text
    published: Published
    pins: Pins = ()
    unpinned: Unpinned = "refuse"
    reason: str = ""


class FigureChange(Reasoned, frozen=True, kw_only=True):
    """Pins that aren't sent stay, unless the metric or the time of publication changes."""

    name: Text | UnsetType = UNSET
    title: str | UnsetType = UNSET
    metric: Text | UnsetType = UNSET
    value: Amount | UnsetType = UNSET
    unit: str | UnsetType = UNSET
    period_start: date | UnsetType = UNSET
    period_end: date | UnsetType = UNSET
    filters: str | UnsetType = UNSET
    published_in: Text | UnsetType = UNSET
    published: Published | UnsetType = UNSET
    pins: Pins = ()
    unpinned: Unpinned = "refuse"


class ProposalsView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("propose_versions")
    def get(self, actor: Actor, metric: str, query: Publication) -> Proposals:
        """For each table that a metric reads, the version that was current at a publication, and earlier ones."""
        published, day_only = read_published(query.published)
        found = UnderCut().answer(lambda archive: proposals(archive, metric, published, day_only=day_only))
        return Proposals(results=tuple(found.values()))


class FiguresView(APIView):
    rule = Rule(Permission.READ, Permission.PIN_FIGURE)

    @operation("list_figures")
    def get(self, actor: Actor, query: Paged) -> FigurePage:
        """Figures, the latest publication first."""
        return FigurePage(**query.of_register(lambda known: [figure_summary(e.value) for e in all_figures(known)]))

    @operation("pin_figure", 201)
    def post(self, actor: Actor, body: NewFigure) -> FigureState:
        """Record a published figure, with the versions that it came from."""
        fields = {key: value for key, value in asdict(body).items() if key != "unpinned"} | _converted(body)
        return _saved(record_figure(actor, Figure(id=new_id(), **fields), otherwise=body.unpinned))


class FigureView(APIView):
    rule = Rule(Permission.READ, Permission.PIN_FIGURE)

    @operation("read_figure")
    def get(self, actor: Actor, figure: str, query: UnderCut) -> FigureState:
        """One figure, by its name or id, with its pins, its corrections and the definition at its publication."""
        return query.answer(lambda archive: _state(archive, figure))

    @operation("correct_figure")
    def patch(self, actor: Actor, figure: str, body: FigureChange) -> FigureState:
        """Correct the fields that are sent. What it said before stays in its history."""
        before, size = from_register(lambda register: find_figure(register, figure).value)
        wanted = replace(patched(before, body), **_converted(body))
        return _saved(record_figure(actor, wanted, otherwise=body.unpinned, seen=min(size, body.seen or size)))


class FigureTraceView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("trace_figure")
    def get(self, actor: Actor, figure: str, query: MeasureQuery) -> MeasureTrace:
        """What fed a figure and its metric's columns, from the versions that it pins."""
        return traced(query, "figure", figure)


def _converted(body: NewFigure | FigureChange) -> dict[str, Any]:
    pins = tuple(Pin(dataset=Name(each.namespace, each.name), snapshot_id=each.version) for each in body.pins)
    fields: dict[str, Any] = {"pins": pins}
    if body.value is not UNSET:
        fields["value"] = plain_amount(body.value)
    if body.published is not UNSET:
        fields["published"], fields["day_only"] = read_published(body.published)
    return fields


def _state(archive: Archive, name: str) -> FigureState:
    shown = figure_overview(archive, find_figure(archive.register, name).value)
    return FigureState(**asdict(shown), ledger_size=archive.cut.ledger_size)


def _saved(figure: Figure) -> FigureState:
    freshen()
    return UnderCut().answer(lambda archive: _state(archive, figure.id))
