"""Columns across all tables."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.by_name import classify_columns
from governance.admin.lists import Bulk, CurrentAdmin, Mine, dataset_link
from governance.admin.site import site
from governance.current.models import Column
from governance.current.rows import indexed

_MOST_NAMES = 500


@admin.register(Column, site=site)
class ColumnAdmin(CurrentAdmin):
    path, section = "columns", "Data"
    rule = Rule(Permission.READ, Permission.EDIT)
    list_display = ("name", "in_dataset", "level", "is_decided")
    list_display_links = None
    list_filter = (Mine, "level", "is_decided")
    ordering = ("order", "id")
    searched = ("order",)
    search_help_text = "A column's whole name, in any case. * at either end stands for any text."
    empty = "No tool has reported a schema yet."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Column]:
        return super().get_queryset(request).prefetch_related("dataset")

    @admin.display(description="Dataset")
    def in_dataset(self, row: Column) -> str:
        return dataset_link(row.dataset)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        term = indexed(search_term.strip())
        ends = term.startswith("*"), term.endswith("*")
        how = {(True, True): "contains", (True, False): "endswith", (False, True): "startswith"}.get(ends, "exact")
        if not term:
            return queryset, False
        matching = Q(**{f"order__{how}": term.strip("*")})
        if how != "exact":  # names repeat, so one pass that finds them spares the count and the page a pass each
            names = list(Column.objects.filter(matching).values_list("order", flat=True).distinct()[:_MOST_NAMES])
            matching = Q(order__in=names) if len(names) < _MOST_NAMES else matching
        return queryset.filter(matching), False

    def bulk_actions(self) -> dict[str, tuple[str, Permission, Bulk]]:
        return {
            "classify": ("Classify", Permission.EDIT, lambda request, rows: classify_columns(self, request, rows, rows))
        }
