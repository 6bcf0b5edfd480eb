"""The inbox: suggested labels, accepted or rejected in bulk."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from governance.access.permissions import Permission
from governance.admin.attention import attention
from governance.admin.editing import Editor, edit, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import EDITING, Bulk, CurrentAdmin, Mine, Selection, dataset_link, my_datasets
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.current.models import Suggestion
from governance.stewardship.suggestions import accept, reject
from governance.text import counted

_MOST_SHOWN = 200
_REJECTING = "Where lineage made the suggestion, reports go on raising it until an officer has approved your reason."


@admin.register(Suggestion, site=site)
class InboxAdmin(CurrentAdmin):
    path, section, rule = "inbox", "To do", EDITING
    menu = "Inbox"
    list_display = ("part", "in_dataset", "level", "reason")
    list_display_links = None
    list_filter = (Mine, "level", "source")
    ordering = ("order", "id")
    searched = ("order", "dataset__search")
    search_help_text = "By column or dataset."
    empty = "No label is suggested for your datasets."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Suggestion]:
        rows = super().get_queryset(request).prefetch_related("dataset")
        return rows if may(request, Permission.EDIT_ANY) else rows.filter(dataset__in=my_datasets(request))

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        return {"attention": attention(request), "title": "Needs my attention"}

    @admin.display(description="Column")
    def part(self, row: Suggestion) -> str:
        return row.column or "Whole dataset"

    @admin.display(description="Dataset")
    def in_dataset(self, row: Suggestion) -> str:
        return dataset_link(row.dataset)

    def bulk_actions(self) -> dict[str, tuple[str, Permission, Bulk]]:
        return {
            "accept": ("Accept", Permission.EDIT, partial(self.settle, is_accepted=True)),
            "reject": ("Reject", Permission.EDIT, partial(self.settle, is_accepted=False)),
        }

    def settle(self, request: HttpRequest, rows: Selection, *, is_accepted: bool) -> HttpResponse:
        def build(cut: Cut, data: Any) -> Editor:
            form = Editor(cut, data, {"reason": "Accepted as suggested." * is_accepted})
            form.add_fields(ids=rows.field())
            return form

        def save(form: Editor) -> HttpResponse:
            service = accept if is_accepted else reject
            outcome = service(actor_of(request), rows, reason=form.cleaned_data["reason"], seen=form.cut.ledger_size)
            return saved(request, outcome, self.url("changelist"))

        verb = "Accept" if is_accepted else "Reject"
        return edit(
            self,
            request,
            f"{verb} {counted(len(rows), 'suggestion')}",
            build,
            save,
            is_first=rows.is_first,
            action=rows.action,
            template="admin/settle.html",
            button=verb,
            intro=_REJECTING * (not is_accepted),
            suggestions=rows[:_MOST_SHOWN],
            more=max(0, len(rows) - _MOST_SHOWN),
        )
