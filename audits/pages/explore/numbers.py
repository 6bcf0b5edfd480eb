"""A metric's page, and a figure's."""

from django.http import HttpRequest, HttpResponse

from audits.pages.base import page, paged
from audits.pages.explore.frame import LINKS, listed_under, next_steps, reading, row_or_404
from governance.access.permissions import Permission
from governance.admin.figures import figure_context
from governance.admin.gate import may
from governance.admin.metrics import metric_context
from governance.current import models
from governance.reconciling.finding import state_of
from governance.reconciling.wording import verdict


def metric(request: HttpRequest, key: str) -> HttpResponse:
    row = row_or_404(models.Metric, key)
    context = metric_context(request, row) | LINKS | listed_under("Metric", "metric")
    context |= next_steps(request, "metric", row.exact_name, {"metric": row.exact_name})
    return page(request, "explore/metric.html", row.name, rows=paged(request, context["metric"].figures), **context)


def figure(request: HttpRequest, key: str) -> HttpResponse:
    row = row_or_404(models.Figure, key)
    context = figure_context(row) | LINKS | listed_under("Published figure", "figure")
    name, reconciled = context["figure"].name, state_of(key).reconciliation
    context |= next_steps(request, "figure", name, {"to_figure": name})
    context |= {"reconciliation": reconciled, "verdict": list(verdict(reconciled)) if reconciled else []}
    return page(request, "explore/figure.html", row.name, may_edit=may(request, Permission.PIN_FIGURE), **context)


routes = [reading("metrics/<slug:key>/", metric, "metric"), reading("figures/<slug:key>/", figure, "figure")]
