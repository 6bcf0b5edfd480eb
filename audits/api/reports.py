from uuid import UUID

from django.conf import settings
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audits.api.serializers import ReportListSerializer, ReportPageSerializer, ReportRequestSerializer, ReportSerializer
from audits.reports.models import Report
from audits.reports.requests import Question, download, request_report, visible_to
from audits.reports.tasks import wake
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.access import actor_of
from governance.api.errors import ErrorSerializer
from governance.chain.cut import Cut
from governance.chain.measures import one_subject
from governance.errors import UnknownSubjectError

_ERRORS = dict.fromkeys((401, 403, 404, 503), ErrorSerializer)


class ReportsView(APIView):
    rule = Rule(Permission.FETCH_REPORT, Permission.REQUEST_REPORT)

    @extend_schema(
        operation_id="reports_list", parameters=[ReportPageSerializer], responses={200: ReportListSerializer, **_ERRORS}
    )
    def get(self, request: Request) -> Response:
        """The reports that you may fetch, newest first."""
        page, reports = ReportPageSerializer.read(request), visible_to(actor_of(request))
        shown = reports.order_by("-requested_at", "id")[page["offset"] : page["offset"] + page["limit"]]
        return Response(ReportListSerializer({"count": reports.count(), "results": shown}).data)

    @extend_schema(request=ReportRequestSerializer, responses={202: ReportSerializer, 400: ErrorSerializer, **_ERRORS})
    def post(self, request: Request) -> Response:
        """Ask for a report. Poll its `url` until the `status` is `done` or `failed`."""
        asked = {"paper": settings.CUSTODY_PAPER, **ReportRequestSerializer.read(request)}
        cut = Cut.of(asked.pop("at", None), asked.pop("ledger_size", None))
        file_format = Report.Format(asked.pop("format"))
        named = {key: asked.pop(key, None) for key in ("subject", "metric", "figure")}
        kind, name = one_subject(named["subject"], asked.get("namespace"), named["metric"], named["figure"])
        question = Question(kind=kind, subject=name, at=cut.at, **asked)
        try:
            report = request_report(actor_of(request), question, cut.ledger_size, file_format)
        except UnknownSubjectError as error:
            raise NotFound(str(error)) from None
        wake(report)
        shown = ReportSerializer(report).data
        return Response(shown, status=202, headers={"Location": shown["url"]})


class ReportView(APIView):
    rule = Rule.of(Permission.FETCH_REPORT)

    @extend_schema(responses={200: ReportSerializer, **_ERRORS})
    def get(self, request: Request, report_id: UUID) -> Response:
        """The state of a report."""
        return Response(ReportSerializer(visible_report(request, report_id)).data)


class DownloadView(APIView):
    rule = Rule.of(Permission.FETCH_REPORT)
    http_method_names = ["get", "options"]  # a HEAD would be recorded as a download

    @extend_schema(
        responses={
            (200, "application/pdf"): OpenApiTypes.BINARY,
            (200, "application/json"): OpenApiTypes.OBJECT,
            409: ErrorSerializer,
            **_ERRORS,
        }
    )
    def get(self, request: Request, report_id: UUID) -> FileResponse:
        """The finished file. The ledger records each download."""
        report = visible_report(request, report_id)
        return FileResponse(download(actor_of(request), report), as_attachment=True, filename=report.file_name)


def visible_report(request: Request, report_id: UUID) -> Report:
    if (report := visible_to(actor_of(request)).filter(id=report_id).first()) is None:
        raise NotFound("No report that you may fetch has this id.")
    return report
