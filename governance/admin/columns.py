"""Columns across all tables, and classifying them by name."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.editing import edit, saved
from governance.admin.gate import actor_of
from governance.admin.grid import Grid
from governance.admin.grid_lines import Cells, Line
from governance.admin.lists import Bulk, CurrentAdmin, Mine, Selection
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.current.models import Column, Dataset, Suggestion
from governance.current.rows import indexed
from governance.errors import UsageError
from governance.ledger.bulk import chunks
from governance.provenance.acts import Label
from governance.provenance.vocabulary import LEVEL_NAMES
from governance.stewardship.changes import Change
from governance.stewardship.deciding import decide
from governance.text import counted

MAX_NAMES = 10_000


def dataset_link(row: Dataset) -> str:
    return format_html('<a href="{}">{}</a>', reverse("admin:governance_dataset_change", args=[row.id]), row.name)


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
        return queryset.filter(**{f"order__{how}": term.strip("*")}) if term else queryset, False

    def bulk_actions(self) -> dict[str, tuple[str, Permission, Bulk]]:
        return {
            "classify": ("Classify", Permission.EDIT, lambda request, rows: classify_columns(self, request, rows, rows))
        }


def classify_columns(admin: CurrentAdmin, request: HttpRequest, rows: Selection, columns: list[Column]) -> HttpResponse:
    """One line for each name, whatever its case and however many tables have it."""
    by_name: dict[str, list[Column]] = defaultdict(list)
    for each in sorted(columns, key=lambda each: (each.order, each.id)):
        by_name[bytes(each.exact).decode().casefold()].append(each)
    if not 0 < len(by_name) <= MAX_NAMES:
        raise UsageError(
            f"These have {counted(len(by_name), 'known column name')}. From 1 to {MAX_NAMES:,} can be shown."
        )
    ids = sorted({each.dataset_id for each in columns})
    datasets = Dataset.objects.only("exact").in_bulk(ids)
    suggested: dict[tuple[str, str], str] = {
        (dataset, order): level
        for chunk in chunks(ids)
        for dataset, order, level in Suggestion.objects.filter(dataset__in=chunk).values_list(
            "dataset", "order", "level"
        )
    }

    def line(name: str, group: list[Column]) -> Line:
        levels = Counter(LEVEL_NAMES.get(each.level, "unclassified").lower() for each in group)
        hints = Counter(suggested.get((each.dataset_id, each.order)) for each in group)
        note = f"in {counted(len(group), 'table')}: " + ", ".join(f"{n:,} {level}" for level, n in levels.most_common())
        return Line(
            name, note, suggestion=", ".join(f"{LEVEL_NAMES[each]} in {n:,}" for each, n in hints.items() if each)
        )

    def build(cut: Cut, data: Any) -> Grid:
        form = Grid(cut, data, [line(*each) for each in by_name.items()], blank="Leave as it is")
        form.add_fields(ids=rows.field())
        return form

    def save(form: Grid) -> HttpResponse:
        edits, rest = {each.column: cells for each, cells in form.edits()}, form.cleaned_data["rest"]
        labels: dict[str, list[Label]] = defaultdict(list)
        for name, group in by_name.items():
            for each in group:
                is_open = not each.level and (each.dataset_id, each.order) not in suggested
                if cells := edits.get(name) or (Cells(rest) if rest and is_open else None):
                    labels[each.dataset_id].append(form.label(bytes(each.exact).decode(), cells, blank_keeps=True))
        changes = [Change(datasets[key].identity, said, any_name=True) for key, said in labels.items()]
        outcome = decide(actor_of(request), changes, reason=form.cleaned_data["reason"], seen=form.cut.ledger_size)
        return saved(request, outcome, admin.url("changelist"))

    title = f"Classify {counted(len(by_name), 'column name')} in {counted(len(ids), 'table')}"
    intro = (
        "What you choose for a name goes for every one of these tables that has it. All lowerings wait as one approval."
    )
    return edit(
        admin,
        request,
        title,
        build,
        save,
        is_first=rows.is_first,
        action=rows.action,
        template="admin/grid.html",
        intro=intro,
    )
