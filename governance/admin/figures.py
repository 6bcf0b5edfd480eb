"""Figures that were published, and the versions that they came from."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.editing import edit, saved
from governance.admin.figure_forms import FigureForm
from governance.admin.gate import actor_of, may
from governance.admin.lists import READ_ONLY, CurrentAdmin
from governance.admin.reconciliation import ReconciliationPages
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.metric_tracing import figure_overview
from governance.current import models
from governance.ledger.projector import read_facts
from governance.provenance.figures import metric_key
from governance.provenance.metrics import find_figure
from governance.stewardship.figures import checked_figure, record_figure

_TEMPLATE = "admin/figure_form.html"
_PINNING = Rule.of(Permission.PIN_FIGURE)


def figure_context(row: models.Figure) -> dict[str, Any]:
    cut = Cut.of()

    def read() -> dict[str, Any]:
        archive = Archive(cut)
        figure = figure_overview(archive, find_figure(archive.register, row.id).value)
        listed = models.Dataset.objects.only("id").in_bulk([each.dataset for each in figure.pins])
        return {"row": row, "figure": figure, "listed": listed, "metric_key": metric_key(figure.metric)}

    return read_facts(cut.ledger_size, read)


@admin.register(models.Figure, site=site)
class FigureAdmin(CurrentAdmin):
    path, section, rule, adding = "figures", "Numbers", READ_ONLY, Permission.PIN_FIGURE
    list_display = ("name", "amount", "metric", "period", "published_on", "published_in")
    searched = ("search",)
    ordering = ("-published", "id")
    empty = "A figure is a metric's value as it was published. Add one to tie it to the versions that it came from."

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.record, "add", _PINNING),
            self.route("<key>/", self.show, "change", READ_ONLY),
            self.route("<key>/correct/", self.record, "correct", _PINNING),
            *ReconciliationPages(self).routes(),
        ]

    def show(self, request: HttpRequest, key: str) -> HttpResponse:
        row = self.row(request, key)
        return self.page(
            request,
            "admin/figure.html",
            row.name,
            may_pin=may(request, Permission.PIN_FIGURE),
            may_report=may(request, Permission.REQUEST_REPORT),
            **figure_context(row),
        )

    def record(self, request: HttpRequest, key: str | None = None) -> HttpResponse:
        def save(form: FigureForm) -> HttpResponse:
            figure, now = form.figure(), Cut.of()
            if form.is_proposing:
                read_facts(now.ledger_size, lambda: checked_figure(Archive(now), figure))
                return self.page(request, _TEMPLATE, title, form=form, **below)
            record_figure(actor_of(request), form.pinned(figure), seen=form.cut.ledger_size)
            return saved(request, "Recorded the figure.", self.url("change", figure.id))

        title = "Correct the figure" if key else "Pin a figure"
        below: dict[str, Any] = (
            {"parent": self.row(request, key).name, "parent_url": self.url("change", key)} if key else {}
        )
        return edit(self, request, title, partial(FigureForm, key, request.GET), save, template=_TEMPLATE, **below)
