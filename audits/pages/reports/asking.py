"""Asking for a report."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from audits.pages.base import form_page
from audits.pages.reports.forms import RequestForm
from audits.reports.requests import Question, request_report
from audits.reports.tasks import wake
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import posted, route
from governance.admin.gate import actor_of
from governance.chain.cut import Cut


def ask(request: HttpRequest) -> HttpResponse:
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
        return redirect("site:report", report.id)

    given = {each: request.GET.get(each) for each in ("kind", "subject", "namespace", "at")}
    return form_page(
        request, RequestForm(posted(request), initial=given), "Ask for a report", save, button="Make the report"
    )


routes = [route("reports/new/", ask, "request_report", Rule.of(Permission.REQUEST_REPORT))]
