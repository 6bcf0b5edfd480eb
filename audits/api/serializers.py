from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from audits.reports.models import Report
from audits.reports.requests import MAX_PURPOSE, question_of
from governance.api.strict import StrictSerializer
from governance.instants import Instant, moment_of, read_moment


@extend_schema_field(OpenApiTypes.STR)
class NameField(serializers.Field[str, Any, str, Any]):
    """Any text at all. DRF's CharField would trim it and refuse NUL."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Expected a string.")
        return data


class MomentField(NameField):
    def __init__(self, *, end_of_day: bool, **options: Any) -> None:
        super().__init__(required=False, allow_null=True, **options)
        self._end_of_day = end_of_day

    def to_internal_value(self, data: Any) -> Instant:  # type: ignore[override]
        try:
            return read_moment(
                super().to_internal_value(data)[:100], ZoneInfo(settings.TIME_ZONE), end_of_day=self._end_of_day
            )
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class ReportRequestSerializer(StrictSerializer):
    subject = NameField(required=False, help_text="A dataset's name, as it was sent. Or give `metric` or `figure`.")
    metric = NameField(required=False)
    figure = NameField(required=False)
    namespace = NameField(required=False, allow_null=True, help_text="Needed where the name is in more than one.")
    at = MomentField(end_of_day=True, help_text="ISO 8601. A date means the end of that day. Default: now.")
    ledger_size = serializers.IntegerField(required=False, allow_null=True, help_text="Default: all entries.")
    since = MomentField(end_of_day=False, help_text="Follow earlier writes only back to this time.")
    full = serializers.BooleanField(default=False)
    with_payloads = serializers.BooleanField(default=False)
    format = serializers.ChoiceField(Report.Format.values, default=Report.Format.PDF.value)
    paper = serializers.ChoiceField(("a4", "letter"), required=False)
    purpose = serializers.CharField(required=False, allow_null=True, max_length=MAX_PURPOSE)
    supersedes = serializers.UUIDField(required=False, allow_null=True)


class ReportSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Report.Status.values)
    format = serializers.ChoiceField(Report.Format.values)
    kind = serializers.CharField(help_text="Of the subject: dataset, metric or figure.")
    subject = serializers.CharField()
    namespace = serializers.CharField(allow_null=True)
    at = serializers.CharField()
    ledger_size = serializers.IntegerField()
    error = serializers.CharField(allow_null=True)
    sha256 = serializers.CharField(allow_null=True)
    findings = serializers.DictField(child=serializers.IntegerField(), allow_null=True, help_text="By severity.")
    url = serializers.CharField()
    download_url = serializers.CharField(allow_null=True)

    def to_representation(self, instance: Report) -> dict[str, Any]:
        question, is_done = question_of(instance), instance.status == Report.Status.DONE
        return {
            "id": str(instance.id),
            "status": instance.status,
            "format": instance.format,
            "kind": question.kind,
            "subject": question.subject,
            "namespace": question.namespace,
            "at": moment_of(question.at).isoformat().replace("+00:00", "Z"),
            "ledger_size": instance.ledger_size,
            "error": instance.error or None,
            "sha256": instance.sha256 or None,
            "findings": instance.findings,
            "url": reverse("report", args=[instance.id]),
            "download_url": reverse("report-download", args=[instance.id]) if is_done else None,
        }


class ReportPageSerializer(StrictSerializer):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class ReportListSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    results = ReportSerializer(many=True)
