"""The way from an empty installation to a first report."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from audits.reports.models import Report
from governance.access.permissions import Permission
from governance.admin.gate import may
from governance.current.models import Dataset, Holding, Metric


class Step(NamedTuple):
    label: str
    url: str
    advice: str
    is_done: bool


def checklist(request: HttpRequest) -> list[Step]:
    """It is an officer's, and ends with the first sealed report."""
    if not may(request, Permission.REQUEST_REPORT) or Report.objects.issued().exists():
        return []
    datasets = reverse("admin:governance_dataset_changelist")
    return [
        Step(
            "Upload events or dbt files",
            reverse("site:upload"),
            "Your data team has them. They say which job made which table.",
            Dataset.objects.exists(),
        ),
        Step(
            "Assign owners",
            f"{datasets}?needs=owner",
            "Optional. A report names each dataset that has none.",
            Holding.objects.filter(is_assigned=True).exists(),
        ),
        Step(
            "Classify personal data",
            f"{datasets}?needs=labels",
            "Optional. Custody suggests labels from names, tags and lineage.",
            Dataset.objects.exclude(confirmed=None).exists(),
        ),
        Step(
            "Define a metric",
            reverse("admin:governance_metric_add"),
            "Optional. A report can also be about a dataset.",
            Metric.objects.exists(),
        ),
        Step(
            "Ask for your first report",
            reverse("site:request_report"),
            "It says what is known, and what isn't yet.",
            False,
        ),
    ]
