"""What waits for the signed-in user."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from governance.access.permissions import Permission
from governance.admin.gate import may
from governance.admin.lists import my_datasets
from governance.current.models import Dataset, Request, Suggestion
from governance.ledger.storage import ledger_size
from governance.provenance.register import Register

_NOTICE = timedelta(days=14)
_NEEDS = {
    "owner": "without an owner",
    "labels": "unclassified",
    "columns": "with new columns",
    "review": "due for review",
}


class Item(NamedTuple):
    number: int
    label: str
    url: str


def needing(what: str) -> Q:
    if what == "review":
        period = timedelta(days=Register(ledger_size()).policy.review_days)
        return Q(confirmed__lt=timezone.now() - period + min(_NOTICE, period / 4))
    return {"owner": Q(owner=""), "labels": Q(level=""), "columns": Q(new_columns__gt=0)}.get(what, Q())


class Needs(admin.SimpleListFilter):
    title = "what it needs"
    parameter_name = "needs"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(key, label.capitalize()) for key, label in _NEEDS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> QuerySet[Dataset]:
        return queryset.filter(needing(self.value() or ""))


def attention(request: HttpRequest) -> list[Item]:
    """An owner is shown their own datasets', and an officer everyone's."""
    if not may(request, Permission.EDIT):
        return []
    datasets, suggestions, is_officer = (
        Dataset.objects.all(),
        Suggestion.objects.all(),
        may(request, Permission.EDIT_ANY),
    )
    if not is_officer:
        mine = my_datasets(request)
        datasets, suggestions = datasets.filter(id__in=mine), suggestions.filter(dataset__in=mine)
    listing = reverse("admin:governance_dataset_changelist") + "?" + "mine=yes&" * (not is_officer)
    number = suggestions.count()
    items = [Item(number, f"suggested label{pluralize(number)}", reverse("admin:governance_suggestion_changelist"))]
    if is_officer:
        approvals = reverse("admin:governance_request_changelist") + "?status__exact=waiting"
        items.append(Item(Request.objects.filter(status="waiting").count(), "waiting for approval", approvals))
    counts = datasets.aggregate(**{f"n_{key}": Count("pk", filter=needing(key)) for key in _NEEDS})
    return items + [
        Item(counts[f"n_{key}"], label, f"{listing}needs={key}")
        for key, label in _NEEDS.items()
        if is_officer or key != "owner"
    ]
