"""Decisions about a draft, or about the drafts of a pack."""

from typing import Annotated
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from msgspec import Meta
from rest_framework.request import Request
from rest_framework.views import APIView

from audits.api.reports import find_report
from audits.reports import signing
from audits.reports.drafts import open_draft
from audits.reports.models import Report
from audits.reports.states import ReportState, state_of
from audits.reports.tasks import wake_all
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.access import actor_of
from governance.api.errors import ErrorSerializer
from governance.api.operations import operation
from governance.api.shapes import Sent, Text
from governance.ledger.append import Actor


class NewSignOff(Sent, frozen=True, kw_only=True):
    evidence_sha256: Annotated[str, Meta(description="That of the draft, or pack, that you read.")]
    capacity: Annotated[str, Meta(description="Printed beside your name, such as `Head of Compliance`.")] = ""
    seal: Annotated[bool, Meta(description="Seal it now, rather than wait for more sign-offs.")] = False


class Discarding(Sent, frozen=True, kw_only=True):
    reason: Text


class NoOptions(Sent, frozen=True, kw_only=True):
    pass


class DraftView(APIView):
    rule = Rule.of(Permission.REQUEST_REPORT)
    http_method_names = ["get", "options"]  # a HEAD would be recorded as a download

    @extend_schema(
        responses={
            (200, "application/pdf"): OpenApiTypes.BINARY,
            **dict.fromkeys((401, 403, 404, 409, 503), ErrorSerializer),
        }
    )
    def get(self, request: Request, report_id: UUID) -> FileResponse:
        """The draft: unsealed, and marked on every page. The ledger records each download."""
        report = find_report(actor := actor_of(request), report_id)
        return FileResponse(open_draft(actor, report), as_attachment=True, filename=report.draft_name)


class SignOffsView(APIView):
    rule = Rule.of(Permission.SIGN_OFF)

    @operation("sign_off_report", 201)
    def post(self, actor: Actor, report_id: UUID, body: NewSignOff) -> ReportState:
        """State, in your own name, that you have read the draft and approve its issue."""
        report = find_report(actor, report_id)
        signing.sign_off(actor, report, body.evidence_sha256, capacity=body.capacity, and_seal=body.seal)
        return _afterwards(report)


class SealView(APIView):
    rule = Rule.of(Permission.SIGN_OFF)

    @operation("seal_report", 202)
    def post(self, actor: Actor, report_id: UUID, body: NoOptions) -> ReportState:
        """Have a draft that is signed off sealed."""
        signing.seal(actor, report := find_report(actor, report_id))
        return _afterwards(report)


class DiscardView(APIView):
    rule = Rule.of(Permission.SIGN_OFF)

    @operation("discard_report")
    def post(self, actor: Actor, report_id: UUID, body: Discarding) -> ReportState:
        """Give up a draft or a failed report."""
        signing.discard(actor, report := find_report(actor, report_id), body.reason)
        return _afterwards(report)


class RetryView(APIView):
    rule = Rule.of(Permission.REQUEST_REPORT)

    @operation("retry_report", 202)
    def post(self, actor: Actor, report_id: UUID, body: NoOptions) -> ReportState:
        """Try a failed report again, under the same cut."""
        signing.retry(actor, report := find_report(actor, report_id))
        return _afterwards(report)


def _afterwards(report: Report) -> ReportState:
    wake_all(report)
    return state_of(Report.objects.get(id=report.id))
