"""A job's page, and a run's."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from audits.exploring.runs import job_detail, run_detail, runs_of_job
from audits.exploring.today import from_facts
from audits.pages.base import page
from audits.pages.explore.frame import listed_under, page_of, reading, row_or_404
from audits.pages.explore.plots import durations_chart
from governance.admin.gate import actor_of
from governance.admin.lists import freshen
from governance.chain.history import Archive
from governance.current.models import Job
from governance.errors import UnknownSubjectError
from governance.text import visible


def job(request: HttpRequest, key: str) -> HttpResponse:
    row = row_or_404(Job, key)

    def read(archive: Archive) -> dict[str, Any]:
        rows = page_of(request, partial(runs_of_job, archive, row.identity))
        return {
            "job": job_detail(actor_of(request), archive, row.identity),
            "rows": rows,
            "chart": durations_chart(list(rows)),
        }

    return page(request, "explore/job.html", row.name, **from_facts(read), **listed_under("Job", "job"))


def run(request: HttpRequest, key: str) -> HttpResponse:
    freshen()
    try:
        found = from_facts(lambda archive: run_detail(actor_of(request), archive, key, request.GET.get("job")))
    except UnknownSubjectError:
        raise Http404 from None
    above = reverse("site:job", args=[found.job_id])
    return page(
        request, "explore/run.html", visible(found.job.name), run=found, kicker="Run of the job", parent_url=above
    )


routes = [reading("jobs/<slug:key>/", job, "job"), reading("runs/<slug:key>/", run, "run")]
