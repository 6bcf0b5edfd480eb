from typing import Annotated, Literal

from django.http import HttpResponse
from django.urls import path
from msgspec import Meta
from msgspec.structs import asdict, replace
from rest_framework.views import APIView

from audits.tracing.exporting import download
from audits.tracing.impact import impact
from audits.tracing.lineage import View, lineage_map
from audits.tracing.questions import About
from audits.tracing.values import Direction, Impact, LineageMap
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.shapes import End, Limit, Sent, Size
from governance.chain.measures import Kind
from governance.connectors.sheet.writing import MEDIA_TYPES
from governance.ledger.append import Actor

Expanded = Annotated[str, Meta(description="The ids of nodes to expand, with commas between. Repeat one to see more.")]


class _SubjectQuery(Sent, frozen=True, kw_only=True):
    kind: Kind = "dataset"
    subject: str
    namespace: str | None = None
    column: str | None = None
    at: End | None = None
    ledger_size: Size | None = None

    @property
    def about(self) -> About:
        return About(self.kind, self.subject, self.namespace, self.at.instant if self.at else None, self.ledger_size)


class GraphQuery(_SubjectQuery, frozen=True, kw_only=True):
    direction: Direction = "both"
    more_upstream: Expanded = ""
    more_downstream: Expanded = ""


class _ImpactQuery(_SubjectQuery, frozen=True, kw_only=True):
    version: Annotated[str, Meta(description="A snapshot's id, a version's label, or its run's id.")] | None = None


class ImpactQuery(_ImpactQuery, frozen=True, kw_only=True):
    limit: Limit = 100
    offset: Annotated[int, Meta(ge=0, le=1 << 31)] = 0


class ImpactExportQuery(_ImpactQuery, frozen=True, kw_only=True):
    format: Literal["csv", "xlsx"] = "csv"


class ImpactPage(Impact, frozen=True, kw_only=True):
    """`limit` and `offset` apply to `touched` and to `reports`."""

    count: int
    report_count: int | None


class GraphView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("get_graph")
    def get(self, actor: Actor, query: GraphQuery) -> LineageMap:
        """The near part of the lineage of a dataset, a column, a metric or a figure, as it stood at `at`."""
        more = query.more_upstream.split(","), query.more_downstream.split(",")
        return lineage_map(query.about, View(query.direction, query.column, *more))


class ImpactView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("get_impact")
    def get(self, actor: Actor, query: ImpactQuery) -> ImpactPage:
        """What a change touches; or, with `version`, what that version's data reached."""
        found, page = (
            impact(actor, query.about, query.column, query.version),
            slice(query.offset, query.offset + query.limit),
        )
        shown = replace(found, touched=found.touched[page], reports=found.reports and found.reports[page])
        reports = None if found.reports is None else len(found.reports)
        return ImpactPage(**asdict(shown), count=len(found.touched), report_count=reports)


class ImpactExportView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("export_impact", media_types=MEDIA_TYPES.values())
    def get(self, actor: Actor, query: ImpactExportQuery) -> HttpResponse:
        """The whole impact, as CSV or as a workbook."""
        return download(impact(actor, query.about, query.column, query.version), query.format)


routes = [
    path("api/v1/graph", GraphView.as_view()),
    path("api/v1/impact", ImpactView.as_view()),
    path("api/v1/impact/export", ImpactExportView.as_view()),
]
