"""Lists of today's state, and acting on many of their rows at once."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import OperationalError
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import RuledAdmin
from governance.admin.gate import may
from governance.current.models import Dataset, Holding
from governance.current.refreshing import refresh, stale
from governance.errors import UsageError
from governance.ledger.bulk import chunks
from governance.ledger.projector import BATCH_ENTRIES, backlog
from governance.ledger.storage import ledger_size
from governance.provenance.register import Register
from governance.text import counted, searchable

MAX_SELECTED = 20_000
READ_ONLY = Rule.of(Permission.READ)
EDITING = Rule.of(Permission.EDIT)

_REFRESHED_BEFORE_SHOWING = 25


def freshen() -> None:
    """A worker does the bulk of it. A page is still shown while the database is busy."""
    with suppress(OperationalError):
        refresh(most=_REFRESHED_BEFORE_SHOWING, project=backlog() < BATCH_ENTRIES, steps=3)


def my_datasets(request: HttpRequest) -> QuerySet[Holding, Any]:
    parties = Register(ledger_size()).with_teams(getattr(request.user, "party", ""))
    return Holding.objects.filter(party__in=parties, is_assigned=True).values("dataset")


def dataset_link(row: Dataset) -> str:
    return format_html('<a href="{}">{}</a>', reverse("admin:governance_dataset_change", args=[row.id]), row.name)


class Mine(admin.SimpleListFilter):
    title = "assignment"
    parameter_name = "mine"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Mine and my teams'")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        field = "dataset__in" if hasattr(queryset.model, "dataset") else "id__in"
        return queryset.filter(**{field: my_datasets(request)}) if self.value() else queryset


class Selection(list[Any]):
    """Rows that were picked in a list. Their ids travel with the form, so that no row joins them unseen."""

    is_first: bool
    action: str

    def field(self) -> forms.Field:
        return forms.CharField(widget=forms.HiddenInput, initial=" ".join(each.pk for each in self))


Bulk = Callable[[HttpRequest, Selection], HttpResponse]


class CurrentAdmin(RuledAdmin):
    change_list_template = "admin/current_list.html"
    list_per_page = 100
    sortable_by = ()
    searched: tuple[str, ...] = ()
    """Fields that hold `searchable` text."""

    empty = ""
    """What to do next, while the list has no rows."""

    def bulk_actions(self) -> dict[str, tuple[str, Permission, Bulk]]:
        return {}

    def row(self, request: HttpRequest, key: str) -> Any:
        freshen()
        return super().row(request, key)

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def get_urls(self) -> list[URLPattern]:
        bulk = [
            self.route(f"bulk/{name}/", self._bulk_view(name), name, Rule.of(permission))
            for name, (_, permission, _) in self.bulk_actions().items()
        ]
        return [*bulk, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if "%00" in request.META.get("QUERY_STRING", ""):
            raise UsageError("The address holds a NUL character.")
        freshen()
        behind = stale().count() + backlog()
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(
            request, {"behind": behind, "empty": self.empty, "title": title} | self.list_context(request)
        )

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup.removesuffix("__exact") in (getattr(each, "parameter_name", each) for each in self.list_filter)

    def get_search_fields(self, request: HttpRequest) -> Any:
        return self.searched or self.search_fields

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        if not self.searched:
            return super().get_search_results(request, queryset, search_term)
        for word in searchable(search_term).split()[:10]:
            queryset = queryset.filter(Q.create([(f"{each}__contains", word[:200]) for each in self.searched], Q.OR))
        return queryset, False

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {
            name: (self._action(name), name, label)
            for name, (label, permission, _) in self.bulk_actions().items()
            if may(request, permission)
        }

    def _action(self, name: str) -> Callable[..., HttpResponse | None]:
        def open_form(_: Any, request: HttpRequest, queryset: QuerySet[Model]) -> HttpResponse | None:
            return self.open_bulk(name, request, queryset)

        return open_form

    def open_bulk(self, name: str, request: HttpRequest, rows: QuerySet[Model]) -> HttpResponse | None:
        if not may(request, Permission.EDIT_ANY):
            total, field = rows.count(), "dataset__in" if hasattr(self.model, "dataset") else "id__in"
            rows = rows.filter(**{field: my_datasets(request)})
            if others := total - rows.count():
                messages.warning(request, f"Left out, as not assigned to you: {counted(others, 'row')}.")
        return self._run(name, request, list(rows[: MAX_SELECTED + 1]), is_first=True) if rows.exists() else None

    def _bulk_view(self, name: str) -> Callable[[HttpRequest], HttpResponse]:
        def view(request: HttpRequest) -> HttpResponse:
            ids = [each for each in dict.fromkeys(request.POST.get("ids", "").split()) if each.isalnum()]
            if not ids:
                return redirect(self.url("changelist"))
            rows = self.model._default_manager.select_related()
            found = [row for chunk in chunks(ids[: MAX_SELECTED + 1]) for row in rows.filter(pk__in=chunk)]
            if gone := len(ids) - len(found):
                messages.warning(
                    request, f"Left out, as changed or settled since you picked them: {counted(gone, 'row')}."
                )
            return self._run(name, request, found, is_first=False) if found else redirect(self.url("changelist"))

        return view

    def _run(self, name: str, request: HttpRequest, rows: list[Model], *, is_first: bool) -> HttpResponse:
        if len(rows) > MAX_SELECTED:
            raise UsageError(f"At most {MAX_SELECTED:,} rows can be changed at once. Narrow the list first.")
        selection = Selection(rows)
        selection.is_first, selection.action = is_first, self.url(name)
        return self.bulk_actions()[name][2](request, selection)
