"""The list of reports, and one report."""

from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_safe

from audits.pages.base import page, paged
from audits.reports.models import Report
from audits.reports.requests import download, question_of, visible_to
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import route
from governance.admin.gate import actor_of, may
from governance.text import shorten_name, visible

_REFRESH_SECONDS = 2


def report_for(request: HttpRequest, report_id: UUID) -> Report:
    return get_object_or_404(visible_to(actor_of(request)), id=report_id)


def listing(request: HttpRequest) -> HttpResponse:
    rows = paged(request, visible_to(actor_of(request)).order_by("-requested_at", "id"))
    reports = [(each, question_of(each)) for each in rows]
    may_ask = may(request, Permission.REQUEST_REPORT)
    return page(request, "reports/list.html", "Reports", rows=rows, reports=reports, may_ask=may_ask)


def one(request: HttpRequest, report_id: UUID) -> HttpResponse:
    report = report_for(request, report_id)
    question = question_of(report)
    title = f"Report on {shorten_name(visible(question.subject), 120)}"
    response = page(request, "reports/report.html", title, report=report, question=question)
    if not report.is_over:
        response.headers["Refresh"] = _REFRESH_SECONDS
    return response


def fetch(request: HttpRequest, report_id: UUID) -> FileResponse:
    report = report_for(request, report_id)
    return FileResponse(download(actor_of(request), report), as_attachment=True, filename=report.file_name)


_RULE = Rule.of(Permission.FETCH_REPORT)
routes = [
    route("reports/", require_safe(listing), "reports", _RULE),
    route("reports/<uuid:report_id>/", require_safe(one), "report", _RULE),
    route("reports/<uuid:report_id>/download/", require_GET(fetch), "download_report", _RULE),
]
