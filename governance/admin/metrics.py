"""Metrics: their definitions over time, and who answers for them."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from governance import instants
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.editing import Editor, Since, edit, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import EDITING, READ_ONLY, CurrentAdmin
from governance.admin.metric_forms import AssignmentForm, DefinitionForm
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.chain.figures import meant_by
from governance.chain.history import Archive
from governance.chain.metric_tracing import metric_overview
from governance.chain.metrics import metric_profile
from governance.current import models
from governance.errors import DeniedError
from governance.ledger.projector import read_facts
from governance.ledger.storage import ledger_size
from governance.provenance.figures import Metric, MetricAssignment, metric_key
from governance.provenance.metrics import MetricHistory, all_metrics, find_metric
from governance.provenance.register import Register
from governance.stewardship.metrics import add_metric, define_metric, may_edit
from governance.stewardship.rights import Rights
from governance.text import visible

_OVER_MANIFEST = "It comes from dbt. Your definition will outrank every manifest's, until you withdraw it."
_WITHDRAWING = "A dbt manifest's definition then holds again. With none, the metric ends. Its history and figures stay."


def metric_context(request: HttpRequest, row: models.Metric) -> dict[str, Any]:
    cut = Cut.of()

    def read() -> dict[str, Any]:
        archive = Archive(cut)
        history = find_metric(archive.register, row.exact_name)
        metric, definition = metric_overview(archive, history), history.definition_for(cut.at)
        ids = [meant_by(archive, e.dataset, e.named_at, definition.since).id for e in definition.metric.sources]
        listed = models.Dataset.objects.only("id").in_bulk(ids)
        return {
            "row": row,
            "metric": metric,
            "sources": [(each, listed.get(key)) for each, key in zip(metric.definition.sources, ids, strict=True)],
            "ahead": [instants.moment_of(each.since) for each in history.definitions if each.since > cut.at],
            "may_edit": may_edit(Rights(actor_of(request), archive), history, cut.at),
        }

    return read_facts(cut.ledger_size, read)


class Critical(admin.SimpleListFilter):
    title = "importance"
    parameter_name = "critical"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Critical data elements")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[models.Metric]) -> QuerySet[models.Metric]:
        if not self.value():
            return queryset
        assigned = (each.assignment(instants.now()) for each in all_metrics(Register(ledger_size())))
        return queryset.filter(
            id__in=[metric_key(each.value.name) for each in assigned if each and each.value.critical]
        )


@admin.register(models.Metric, site=site)
class MetricAdmin(CurrentAdmin):
    path, section, rule, adding = "metrics", "Numbers", READ_ONLY, Permission.EDIT_ANY
    list_display = ("name", "title", "unit", "owner", "critical", "defined_by")
    list_filter = (Critical,)
    searched = ("search",)
    ordering = ("search", "id")
    empty = "A metric says what a number means, and which columns it comes from. Add one, or import a dbt project."

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.add, "add", Rule.of(Permission.EDIT_ANY)),
            self.route("<key>/", self.show, "change", READ_ONLY),
            self.route("<key>/define/", self.define, "define", EDITING),
            self.route("<key>/withdraw/", self.withdraw, "withdraw", EDITING),
            self.route("<key>/owner/", self.assign, "owner", Rule.of(Permission.ASSIGN)),
        ]

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        """What is in force changes with the clock, so no row holds it."""
        listing, register, now = super().get_changelist_instance(request), Register(ledger_size()), instants.now()
        for row in listing.result_list:
            history = MetricHistory(register, row.exact_name)
            row.profile = metric_profile(register, history, now) if history.definitions else None
        return listing

    def title(self, row: models.Metric) -> str | None:
        return visible(row.profile.definition.title) if row.profile else None

    def unit(self, row: models.Metric) -> str | None:
        return visible(row.profile.definition.unit) if row.profile else None

    def owner(self, row: models.Metric) -> str | None:
        return visible(", ".join(each.name for each in row.profile.owners)) if row.profile else None

    def critical(self, row: models.Metric) -> str | None:
        return "Yes" if row.profile and row.profile.critical else None

    def defined_by(self, row: models.Metric) -> str:
        if row.profile is None or row.profile.status == "ended":
            return "It has ended"
        return visible(row.profile.definition.by) + ", from a later date" * (row.profile.status != "in force")

    def show(self, request: HttpRequest, key: str) -> HttpResponse:
        row = self.row(request, key)
        allowed = {
            "may_assign": may(request, Permission.ASSIGN),
            "may_pin": may(request, Permission.PIN_FIGURE),
            "may_report": may(request, Permission.REQUEST_REPORT),
        }
        return self.page(request, "admin/metric.html", row.name, **metric_context(request, row), **allowed)

    def add(self, request: HttpRequest) -> HttpResponse:
        def save(form: DefinitionForm) -> HttpResponse:
            said = form.cleaned_data
            add_metric(actor_of(request), form.metric(), party=said["party"] or None, critical=said["critical"])
            return saved(request, "Recorded the metric.", self.url("change", metric_key(said["name"])))

        build = partial(DefinitionForm, None, request.GET)
        return edit(self, request, "Define a metric", build, save, template="admin/metric_form.html")

    def define(self, request: HttpRequest, key: str) -> HttpResponse:
        def save(form: DefinitionForm) -> HttpResponse:
            return self._record(request, key, form, form.metric())

        row, history = self._editable(request, key)
        return edit(
            self,
            request,
            "Change the definition",
            partial(DefinitionForm, row.exact_name, {}),
            save,
            template="admin/metric_form.html",
            intro=_OVER_MANIFEST * (history.definition_for(instants.now()).project is not None),
            **self._below(row),
        )

    def withdraw(self, request: HttpRequest, key: str) -> HttpResponse:
        def build(cut: Cut, data: Any) -> Editor:
            (form := Editor(cut, data)).add_fields(since=Since())
            return form

        def save(form: Editor) -> HttpResponse:
            return self._record(request, key, form, Metric(name=row.exact_name, withdrawn=True, **form.answers()))

        row, _ = self._editable(request, key)
        return edit(self, request, "Withdraw the definition", build, save, intro=_WITHDRAWING, **self._below(row))

    def assign(self, request: HttpRequest, key: str) -> HttpResponse:
        def save(form: AssignmentForm) -> HttpResponse:
            said = form.answers(party=form.cleaned_data["party"] or None)
            return self._record(request, key, form, None, MetricAssignment(name=row.exact_name, **said))

        row = self.row(request, key)
        return edit(self, request, "Assign it", partial(AssignmentForm, row.exact_name), save, **self._below(row))

    def _record(
        self, request: HttpRequest, key: str, form: Editor, metric: Metric | None, to: MetricAssignment | None = None
    ) -> HttpResponse:
        is_new = define_metric(actor_of(request), metric, to, seen=form.cut.ledger_size)
        return saved(request, "Recorded." if is_new else "Nothing changed.", self.url("change", key))

    def _editable(self, request: HttpRequest, key: str) -> tuple[models.Metric, MetricHistory]:
        row, archive = self.row(request, key), Archive(Cut.of())
        history = read_facts(archive.cut.ledger_size, lambda: find_metric(archive.register, row.exact_name))
        if not may_edit(Rights(actor_of(request), archive), history, archive.cut.at):
            raise DeniedError("This metric is not assigned to you, so you can only read it.")
        return row, history

    def _below(self, row: models.Metric) -> dict[str, Any]:
        return {"parent": row.name, "parent_url": self.url("change", row.id)}
