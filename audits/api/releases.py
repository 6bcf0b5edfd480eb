from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audits.api.reports import visible_report
from audits.handover.releases import release, releases_of, withdraw
from audits.reports.models import Report
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.access import actor_of
from governance.api.errors import ErrorSerializer
from governance.api.strict import StrictSerializer


class AuditorSerializer(StrictSerializer):
    auditor = serializers.CharField(help_text="The name of a user with the role `auditor`.")


class ReleaseSerializer(serializers.Serializer[Any]):
    auditor = serializers.CharField(source="auditor.username")
    released_at = serializers.DateTimeField()


class ReleaseListSerializer(serializers.Serializer[Any]):
    results = ReleaseSerializer(many=True)


_RESPONSES = {200: ReleaseListSerializer, **dict.fromkeys((400, 401, 403, 404, 409, 503), ErrorSerializer)}


class ReleasesView(APIView):
    rule = Rule.of(Permission.READ_ALL_REPORTS)

    @extend_schema(responses=_RESPONSES)
    def get(self, request: Request, report_id: UUID) -> Response:
        """The auditors who may fetch the report."""
        return _listed(visible_report(request, report_id))

    @extend_schema(request=AuditorSerializer, responses=_RESPONSES)
    def post(self, request: Request, report_id: UUID) -> Response:
        """Release a finished report to an auditor."""
        report = visible_report(request, report_id)
        release(actor_of(request), report, AuditorSerializer.read(request)["auditor"])
        return _listed(report)


class WithdrawalView(APIView):
    rule = Rule.of(Permission.READ_ALL_REPORTS)

    @extend_schema(request=AuditorSerializer, responses=_RESPONSES)
    def post(self, request: Request, report_id: UUID) -> Response:
        """Withdraw the report from an auditor."""
        report = visible_report(request, report_id)
        withdraw(actor_of(request), report, AuditorSerializer.read(request)["auditor"])
        return _listed(report)


def _listed(report: Report) -> Response:
    return Response(ReleaseListSerializer({"results": releases_of(report)}).data)
