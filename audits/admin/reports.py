from uuid import UUID

from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_GET, require_POST

from audits.admin.forms import RequestForm
from audits.evidence.conclusions import SEVERITIES
from audits.handover.releases import auditors, release, releases_of, withdraw
from audits.reports.models import Report
from audits.reports.requests import Question, download, question_of, request_report, visible_to
from audits.reports.tasks import wake
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import UnfilteredAdmin, posted
from governance.admin.gate import actor_of, may
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.instants import moment_of
from governance.text import shorten_name, visible

_REFRESH_SECONDS = 2


@admin.register(Report, site=site)
class ReportAdmin(UnfilteredAdmin):
    path, section = "reports", "Reports"
    rule, adding = Rule.of(Permission.FETCH_REPORT), Permission.REQUEST_REPORT
    list_display = ["subject", "as_of", "file_format", "status", "found", "requested_by", "requested_at"]
    ordering = ["-requested_at"]

    def pages(self) -> list[URLPattern]:
        releasing = Rule.of(Permission.READ_ALL_REPORTS)
        return [
            self.route("add/", self.ask, "add", Rule.of(Permission.REQUEST_REPORT)),
            self.route("<uuid:key>/", self.show, "change", self.rule),
            self.route("<uuid:key>/download/", require_GET(self.fetch), "download", self.rule),
            self.route("<uuid:key>/release/", require_POST(self.grant), "release", releasing),
            self.route("<uuid:key>/withdraw/", require_POST(self.take_back), "withdraw", releasing),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Report]:
        return visible_to(actor_of(request)).select_related("requester")

    def subject(self, report: Report) -> str:
        question = question_of(report)
        return shorten_name(visible(question.subject), 120) + f" ({question.kind})" * (question.kind != "dataset")

    def as_of(self, report: Report) -> str:
        return f"{moment_of(question_of(report).at):%Y-%m-%d %H:%M:%S} UTC"

    @admin.display(description="format")
    def file_format(self, report: Report) -> str:
        return report.format.upper()

    @admin.display(description="findings")
    def found(self, report: Report) -> str | None:
        if not (counts := report.findings):
            return None
        return ", ".join(f"{counts[each]:,} {each}" for each in SEVERITIES if counts[each]) or "none"

    def requested_by(self, report: Report) -> str:
        return report.requester.name

    def ask(self, request: HttpRequest) -> HttpResponse:
        def save(form: RequestForm) -> HttpResponse:
            asked = form.cleaned_data
            cut = Cut.of(asked["at"], None)
            question = Question(
                kind=asked["kind"],
                subject=asked["subject"],
                namespace=asked["namespace"] or None,
                at=cut.at,
                since=asked["since"],
                purpose=asked["purpose"] or None,
                paper=settings.CUSTODY_PAPER,
            )
            wake(report := request_report(actor_of(request), question, cut.ledger_size, asked["format"]))
            return redirect(self.url("change", report.id))

        given = {each: request.GET.get(each) for each in ("kind", "subject", "namespace")}
        form = RequestForm(posted(request), initial=given)
        return self.form_page(request, form, "Ask for a report", save, button="Make the report")

    def show(self, request: HttpRequest, key: UUID) -> HttpResponse:
        report = self.row(request, str(key))
        question, is_done = question_of(report), report.status == Report.Status.DONE
        details = {
            "Status": report.get_status_display(),
            "Why it failed": report.error,
            question.kind.capitalize(): visible(question.subject),
            "Namespace": visible(question.namespace or ""),
            "As of": self.as_of(report),
            "Purpose": visible(question.purpose or ""),
            "Requested by": report.requester.name,
            "Findings": self.found(report),
            "SHA-256": report.sha256,
        }
        response = self.page(
            request,
            "admin/report.html",
            f"Report on {self.subject(report)}",
            report=report,
            details=[(label, value) for label, value in details.items() if value],
            is_done=is_done,
            may_release=is_done and may(request, Permission.READ_ALL_REPORTS),
            releases=releases_of(report),
            auditors=auditors().exclude(pk__in=report.releases.values("auditor")),
        )
        if report.status in (Report.Status.QUEUED, Report.Status.RUNNING):
            response.headers["Refresh"] = _REFRESH_SECONDS
        return response

    def fetch(self, request: HttpRequest, key: UUID) -> FileResponse:
        report = self.row(request, str(key))
        return FileResponse(download(actor_of(request), report), as_attachment=True, filename=report.file_name)

    def grant(self, request: HttpRequest, key: UUID) -> HttpResponse:
        release(actor_of(request), self.row(request, str(key)), name := request.POST.get("auditor", ""))
        messages.success(request, f"The report is released to {name}.")
        return redirect(self.url("change", key))

    def take_back(self, request: HttpRequest, key: UUID) -> HttpResponse:
        withdraw(actor_of(request), self.row(request, str(key)), name := request.POST.get("auditor", ""))
        messages.success(request, f"{name} can no longer fetch the report. Any copy that they made stays with them.")
        return redirect(self.url("change", key))
