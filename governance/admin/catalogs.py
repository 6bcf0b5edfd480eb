"""Iceberg catalogs, and how the last reading of each table went."""

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import UnfilteredAdmin, posted
from governance.admin.gate import actor_of
from governance.admin.shown import when
from governance.admin.site import site
from governance.connectors.iceberg import catalogs
from governance.connectors.iceberg.models import Catalog, CatalogTable
from governance.connectors.iceberg.properties import SECRET_PREFIX
from governance.connectors.iceberg.schedule import ask_for_sync
from governance.connectors.iceberg.states import catalog_state, counts_in_words, tables_in

PAGE_SIZE = 100


class CatalogForm(forms.Form):
    name = forms.CharField(help_text="Reports cite it, so it can't be changed later.")
    properties = forms.CharField(
        widget=forms.Textarea({"rows": 6, "placeholder": "uri=https://catalog.example.com", "spellcheck": "false"}),
        help_text="One key=value a line, as pyiceberg names them. No secret is stored: put it in an environment "
        f"variable of the server and the workers, and write token=${{{SECRET_PREFIX}NAME}}.",
    )
    namespace = forms.CharField(
        required=False,
        help_text="The OpenLineage namespace that your pipelines give its tables. Default: iceberg://NAME.",
    )
    name_prefix = forms.CharField(
        required=False, help_text="What comes before sales.orders in their names there, if any."
    )
    only = forms.CharField(
        label="Limit it to",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Iceberg namespaces, one a line. Empty means all.",
    )
    interval = forms.IntegerField(
        initial=catalogs.DEFAULT_INTERVAL, help_text="Minutes between readings. 0 reads it only when asked."
    )

    def settings(self) -> catalogs.Settings:
        said = self.cleaned_data
        properties = catalogs.read_pairs(said["properties"].splitlines())
        only = [line.strip() for line in said["only"].splitlines() if line.strip()]
        return catalogs.Settings(properties, said["namespace"], said["name_prefix"], only, said["interval"])


@admin.register(Catalog, site=site)
class CatalogAdmin(UnfilteredAdmin):
    path, section, adding = "catalogs", "Administration", Permission.MANAGE_ACCESS
    rule = Rule.of(Permission.MANAGE_ACCESS)
    list_display = ("name", "namespace", "last_success", "tables", "last_error")
    ordering = ("name",)

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.edit, "add", self.rule),
            self.route("<key>/", self.show, "change", self.rule),
            self.route("<key>/settings/", self.edit, "settings", self.rule),
            self.route("<key>/remove/", self.remove, "remove", self.rule),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Iceberg catalogs"})

    def last_success(self, catalog: Catalog) -> str:
        return when(catalog.succeeded_at) or "never"

    def tables(self, catalog: Catalog) -> str:
        counts = catalog_state(catalog).table_counts
        style = "problem" * any(each in counts for each in CatalogTable.FAILING)
        return format_html('<span class="{}">{}</span>', style, counts_in_words(counts))

    def last_error(self, catalog: Catalog) -> str:
        return format_html('<span class="problem">{}</span>', catalog.error)

    def show(self, request: HttpRequest, key: str) -> HttpResponse:
        catalog = self.row(request, key)
        if "test" in request.POST:
            _tell(request, catalogs.try_settings(actor_of(request), catalog.name, catalogs.settings_of(catalog)))
        elif "sync" in request.POST:
            ask_for_sync(actor_of(request), catalog.name)
        if request.method == "POST":
            return redirect(self.url("change", catalog.id))
        state = catalog_state(catalog)
        only = asked if (asked := request.GET.get("state", "")) in CatalogTable.State.values else ""
        tables = Paginator(tables_in(catalog, only), PAGE_SIZE).get_page(request.GET.get("p"))
        context = {"key": catalog.id, "catalog": state, "tables": tables, "only": only}
        response = self.page(request, "admin/catalog.html", catalog.name, **context)
        if state.is_reading or state.is_due:
            response["Refresh"] = "5"
        return response

    def edit(self, request: HttpRequest, key: str | None = None) -> HttpResponse:
        catalog = self.row(request, key) if key else None
        form = CatalogForm(posted(request), initial=_as_typed(catalog) if catalog else {})
        form.fields["name"].disabled = catalog is not None
        title = f"Settings of {catalog.name}" if catalog else "Add an Iceberg catalog"

        def save(form: CatalogForm) -> HttpResponse:
            asked = actor_of(request), form.cleaned_data["name"], form.settings()
            if "test" in request.POST:
                _tell(request, catalogs.try_settings(*asked), " Nothing is saved yet.")
                return self.page(request, "admin/catalog_form.html", title, form=form)
            saved = catalogs.change_catalog(*asked) if catalog else catalogs.add_catalog(*asked)
            messages.success(request, f"Saved {saved.name}.")
            return redirect(self.url("change", saved.id))

        return self.form_page(request, form, title, save, template="admin/catalog_form.html")

    def remove(self, request: HttpRequest, key: str) -> HttpResponse:
        catalog = self.row(request, key)

        def save(form: forms.Form) -> HttpResponse:
            catalogs.remove_catalog(actor_of(request), catalog.name)
            messages.success(request, f"Removed {catalog.name}.")
            return redirect(self.url("changelist"))

        intro = "It will no longer be read. What was read from it stays in the ledger, and in reports."
        form = forms.Form(posted(request))
        return self.form_page(request, form, f"Remove {catalog.name}", save, intro=intro, button="Remove")


def _as_typed(catalog: Catalog) -> dict[str, object]:
    return {
        **{each: getattr(catalog, each) for each in ("name", "namespace", "interval")},
        "name_prefix": catalog.prefix,
        "properties": "\n".join(f"{key}={value}" for key, value in sorted(catalog.properties.items())),
        "only": "\n".join(catalog.only),
    }


def _tell(request: HttpRequest, trial: catalogs.ConnectionTest, more: str = "") -> None:
    if trial.works:
        messages.success(request, f"The connection works. {trial.detail}{more}")
    else:
        messages.error(request, f"The connection failed. {trial.detail}")
