from django.urls import path

from audits.api import changes, drafts, exploring, findings, overview, packs, releases, reports, schedules, tracing

urlpatterns = [
    *exploring.routes,
    *findings.routes,
    path("api/v1/overview", overview.OverviewView.as_view()),
    path("api/v1/ledger/inspections", overview.InspectionsView.as_view()),
    path("api/v1/ledger/keys", overview.KeysView.as_view()),
    path("api/v1/ledger/checkpoints", overview.CheckpointsView.as_view()),
    *tracing.routes,
    path("api/v1/changes", changes.ChangesView.as_view()),
    path("api/v1/reports", reports.ReportsView.as_view()),
    path("api/v1/reports/<uuid:report_id>", reports.ReportView.as_view(), name="report"),
    path("api/v1/reports/<uuid:report_id>/download", reports.DownloadView.as_view(), name="report-download"),
    *releases.routes,
    path("api/v1/reports/<uuid:report_id>/draft", drafts.DraftView.as_view(), name="report-draft"),
    path("api/v1/reports/<uuid:report_id>/sign-offs", drafts.SignOffsView.as_view()),
    path("api/v1/reports/<uuid:report_id>/seal", drafts.SealView.as_view()),
    path("api/v1/reports/<uuid:report_id>/discard", drafts.DiscardView.as_view()),
    path("api/v1/reports/<uuid:report_id>/retry", drafts.RetryView.as_view()),
    path("api/v1/packs", packs.PacksView.as_view()),
    path("api/v1/packs/<uuid:pack_id>", packs.PackView.as_view()),
    path("api/v1/packs/<uuid:pack_id>/sign-offs", packs.PackSignOffsView.as_view()),
    path("api/v1/packs/<uuid:pack_id>/seal", packs.PackSealView.as_view()),
    path("api/v1/packs/<uuid:pack_id>/discard", packs.PackDiscardView.as_view()),
    path("api/v1/packs/<uuid:pack_id>/retry", packs.PackRetryView.as_view()),
    path("api/v1/schedules", schedules.SchedulesView.as_view()),
    path("api/v1/schedules/<uuid:schedule_id>", schedules.ScheduleView.as_view()),
]
