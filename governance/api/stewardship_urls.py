from django.urls import path

from governance.api import approvals, changes, columns, datasets, people, policy, quality, rules, sources, suggestions

urlpatterns = [
    path("datasets", datasets.DatasetsView.as_view()),
    path("datasets/show", datasets.ShowView.as_view()),
    path("datasets/trace", datasets.TraceView.as_view()),
    path("datasets/history", datasets.HistoryView.as_view()),
    path("datasets/quality", quality.QualityView.as_view()),
    path("datasets/changes", changes.ChangesView.as_view()),
    path("columns", columns.ColumnsView.as_view()),
    path("columns/changes", columns.ColumnChangesView.as_view()),
    path("suggestions", suggestions.SuggestionsView.as_view()),
    path("suggestions/accept", suggestions.AcceptView.as_view()),
    path("suggestions/reject", suggestions.RejectView.as_view()),
    path("approvals", approvals.ApprovalsView.as_view()),
    path("approvals/<slug:request_id>", approvals.ApprovalView.as_view()),
    path("approvals/<slug:request_id>/approve", approvals.ApproveView.as_view()),
    path("approvals/<slug:request_id>/decline", approvals.DeclineView.as_view()),
    path("people", people.PeopleView.as_view()),
    path("people/<slug:party_id>", people.PartyView.as_view()),
    path("people/<slug:party_id>/hand-over", people.HandOverView.as_view()),
    path("rules", rules.RulesView.as_view()),
    path("sources", sources.SourcesView.as_view()),
    path("sources/<slug:source_id>", sources.SourceView.as_view()),
    path("policy", policy.PolicyView.as_view()),
]
