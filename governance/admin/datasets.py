"""The list of datasets, each one's page, and the forms that edit them."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.html import format_html

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin import dataset_forms as forms
from governance.admin.attention import Needs
from governance.admin.by_name import classify_columns
from governance.admin.dataset_page import dataset_context, decisions_of
from governance.admin.editing import edit, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import EDITING, READ_ONLY, Bulk, CurrentAdmin, Mine, Selection
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.subjects import known_keys
from governance.current.models import Column, Dataset, Holding, Naming
from governance.current.reading import history_of
from governance.errors import UsageError
from governance.ledger.bulk import chunks
from governance.ledger.projector import read_facts
from governance.lineage.names import Name
from governance.stewardship.changes import Change
from governance.stewardship.deciding import decide
from governance.stewardship.rights import Rights
from governance.text import counted

_FORMS: dict[str, tuple[str, Permission, Any, str]] = {
    "labels": (
        "Classify",
        Permission.EDIT,
        forms.LabelsForm,
        "Lowering a level that a person has decided needs an officer's approval.",
    ),
    "describe": ("Describe", Permission.EDIT, forms.DetailsForm, ""),
    "owners": (
        "Assign an owner",
        Permission.ASSIGN,
        forms.OwnerForm,
        "An assignment outranks rules, and whom producers name.",
    ),
    "inputs": (
        "Enter inputs",
        Permission.EDIT,
        forms.InputsForm,
        "For what no tool sees. They join the inputs that runs report.",
    ),
    "aliases": ("Decide on an alias", Permission.EDIT, forms.AliasForm, "Your decision outranks producers' symlinks."),
    "account": (
        "Account for a write",
        Permission.EDIT,
        forms.AccountingForm,
        "Say who made it, and why. It then shows as a manual step.",
    ),
    "confirm": (
        "Confirm the labels",
        Permission.EDIT,
        forms.ConfirmationForm,
        "Confirm that the labels are still right.",
    ),
}


_FROM_LINKS = ("other", "within", "verdict", "snapshot")


class Namespace(admin.SimpleListFilter):
    title = parameter_name = "namespace"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        names = Dataset.objects.order_by("namespace_key").values_list("namespace_key", flat=True).distinct()
        return [(each, each) for each in names[:30]]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> QuerySet[Dataset]:
        return queryset.filter(namespace_key=self.value()) if self.value() else queryset


class OwnedBy(admin.SimpleListFilter):
    """Reached from a person's page."""

    title = "owner"
    parameter_name = "party"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(each, "The chosen person or team") for each in request.GET.getlist("party")[-1:]]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> QuerySet[Dataset]:
        return queryset.filter(id__in=Holding.objects.filter(party=self.value()).values("dataset"))


@admin.register(Dataset, site=site)
class DatasetAdmin(CurrentAdmin):
    path, section, adding = "datasets", "Data", Permission.EDIT
    rule = Rule(Permission.READ, Permission.EDIT)
    list_display = ("dataset", "owner", "level", "layer", "to_review")
    list_filter = (Mine, Needs, "level", "layer", "kind", Namespace, OwnedBy)
    ordering = ("order", "id")
    searched = ("search",)
    search_help_text = "By any name, namespace or owner."
    empty = "No dataset is known yet. Send events, import a dbt project or a register, or add one by hand."

    def dataset(self, row: Dataset) -> str:
        return format_html('{}<div class="quiet">{}</div>', row.name, row.namespace)

    def list_context(self, request: HttpRequest) -> dict[str, Any]:
        return {"tools": [("Import or export a register", "/admin/sheets/")]}

    @admin.display(description="Review")
    def to_review(self, row: Dataset) -> str:
        if row.new_columns:
            return counted(row.new_columns, "new column")
        return f"last {row.confirmed:%Y-%m-%d}" if row.confirmed else ""

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.create, "add", EDITING),
            self.route("<key>/", self.show, "change", READ_ONLY),
            self.route("<key>/history/", self.decisions, "history", READ_ONLY),
            *(
                self.route(f"<key>/{name}/", partial(self.edit_one, name=name), name, Rule.of(permission))
                for name, (_, permission, *_) in _FORMS.items()
            ),
        ]

    def bulk_actions(self) -> dict[str, tuple[str, Permission, Bulk]]:
        actions: dict[str, tuple[str, Permission, Bulk]] = {
            "columns-by-name": ("Classify their columns, by name", Permission.EDIT, self.classify)
        }
        for name in ("confirm", "describe", "owners"):
            actions[f"{name}-all"] = (*_FORMS[name][:2], partial(self.edit_many, name=name))
        return actions

    def show(self, request: HttpRequest, key: str) -> HttpResponse:
        row, cut = self.row(request, key), Cut.of()
        context = read_facts(cut.ledger_size, lambda: dataset_context(request, Archive(cut), row))
        rights = {"may_assign": may(request, Permission.ASSIGN), "may_report": may(request, Permission.REQUEST_REPORT)}
        return self.page(request, "admin/dataset.html", row.name, **context, **rights)

    def decisions(self, request: HttpRequest, key: str) -> HttpResponse:
        row, cut = self.row(request, key), Cut.of()
        found = read_facts(cut.ledger_size, lambda: decisions_of(history_of(Archive(cut), row)))
        page = Paginator(found, 50).get_page(request.GET.get("page"))
        return self.page(
            request,
            "admin/history.html",
            "History",
            decisions=page,
            parent=row.name,
            parent_url=self.url("change", key),
        )

    def edit_one(self, request: HttpRequest, key: str, name: str) -> HttpResponse:
        row, (title, _, form_class, intro) = self.row(request, key), _FORMS[name]

        def build(cut: Cut, data: Any) -> Any:
            history = history_of(archive := Archive(cut), row)
            if data is None:
                rights = Rights(actor_of(request), archive)
                rights.require_edit(
                    history.dataset, rights.editable_name(history.dataset, row.identity) or row.identity
                )
            form = form_class(archive, history, data)
            form.initial |= {each: request.GET.get(each) for each in _FROM_LINKS}
            return form

        def save(form: Any) -> HttpResponse:
            change = Change(self._own_name(form, row), form.statements(), any_name=True)
            outcome = decide(actor_of(request), [change], reason=form.cleaned_data["reason"], seen=form.cut.ledger_size)
            return saved(request, outcome, partial(self._page_of, row.identity))

        template = "admin/grid.html" if name == "labels" else "admin/form.html"
        place = {"parent": row.name, "parent_url": self.url("change", key)}
        return edit(self, request, f"{title}: {row.name}", build, save, template=template, intro=intro, **place)

    def _own_name(self, form: Any, row: Dataset) -> Name:
        """A decision on an alias is undone under the name that it was made under."""
        if isinstance(form, forms.AliasForm) and form.history:
            for each in form.history.dataset.verdicts:
                if each.other.name == form.cleaned_data["other"] and form.cleaned_data["within"] in (
                    "",
                    each.other.namespace,
                ):
                    return each.own
        return row.identity

    def edit_many(self, request: HttpRequest, rows: Selection, name: str) -> HttpResponse:
        title, _, form_class, intro = _FORMS[name]

        def build(cut: Cut, data: Any) -> Any:
            form = form_class(Archive(cut), None, data)
            form.add_fields(ids=rows.field())
            return form

        def save(form: Any) -> HttpResponse:
            statements = form.statements()
            changes = [Change(each.identity, statements, any_name=True) for each in rows]
            outcome = decide(actor_of(request), changes, reason=form.cleaned_data["reason"], seen=form.cut.ledger_size)
            return saved(request, outcome, self.url("changelist"))

        names = ", ".join(each.name for each in rows[:5]) + ", …" * (len(rows) > 5)
        title = f"{title}: {counted(len(rows), 'dataset')}"
        return edit(
            self, request, title, build, save, is_first=rows.is_first, action=rows.action, intro=f"{names}. {intro}"
        )

    def classify(self, request: HttpRequest, rows: Selection) -> HttpResponse:
        columns = (Column.objects.filter(dataset__in=chunk) for chunk in chunks([each.id for each in rows]))
        return classify_columns(self, request, rows, [each for found in columns for each in found])

    def create(self, request: HttpRequest) -> HttpResponse:
        def build(cut: Cut, data: Any) -> forms.CreationForm:
            form = forms.CreationForm(Archive(cut), None, data)
            if not may(request, Permission.ASSIGN):
                del form.fields["owner"]
            return form

        def save(form: forms.CreationForm) -> HttpResponse:
            if known_keys(Archive(Cut.of()), [form.dataset.key]):
                raise UsageError("A dataset of that name is already known in that namespace.")
            change = Change(form.dataset, form.statements())
            outcome = decide(actor_of(request), [change], reason=form.cleaned_data["reason"], seen=form.cut.ledger_size)
            return saved(request, outcome, partial(self._page_of, form.dataset))

        intro = "For what no tool sees: a spreadsheet upload, a slide, a dashboard, an API or a model."
        if not may(request, Permission.ASSIGN):
            intro += " Unless a rule already gives you its name, an officer must grant it to you first."
        return edit(self, request, "Add a dataset by hand", build, save, intro=intro)

    def _page_of(self, name: Name) -> str:
        """An alias may have changed its id."""
        found = Naming.objects.filter(key=name.key).first()
        return self.url("change", found.dataset_id) if found else self.url("changelist")
