from django.urls import path

from audits.api import changes, exploring, findings, overview, releases, reports, tracing

urlpatterns = [
    *exploring.routes,
    *findings.routes,
    path("api/v1/overview", overview.OverviewView.as_view()),
    path("api/v1/ledger/inspections", overview.InspectionsView.as_view()),
    *tracing.routes,
    path("api/v1/changes", changes.ChangesView.as_view()),
    path("api/v1/reports", reports.ReportsView.as_view()),
    path("api/v1/reports/<uuid:report_id>", reports.ReportView.as_view(), name="report"),
    path("api/v1/reports/<uuid:report_id>/download", reports.DownloadView.as_view(), name="report-download"),
    *releases.routes,
]
