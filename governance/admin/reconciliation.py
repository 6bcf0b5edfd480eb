"""A figure's reconciliation: the pages below the figure's own."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import RuledAdmin, posted
from governance.admin.editing import TextArea, edit, saved
from governance.admin.gate import actor_of, may
from governance.admin.reconciliation_forms import (
    ClosingForm,
    PlanForm,
    ReasonForm,
    StepForm,
    dataset_field,
    datasets_of,
    with_upload,
)
from governance.chain.cut import Cut
from governance.jobs.running import wake
from governance.reconciling.computations import request_computation
from governance.reconciling.finding import state_of, with_worksheet, worksheet
from governance.reconciling.reading import Worksheet
from governance.reconciling.recording import MAX_CONCLUSION, conclude, record_steps
from governance.reconciling.tasks import compute_figure
from governance.reconciling.wording import plain, provenance, signed, verdict

_REFRESH_SECONDS = "2"
_EDITING = Rule.of(Permission.RECONCILE)


class ReconciliationPages:
    def __init__(self, figures: RuledAdmin) -> None:
        self._admin = figures

    def routes(self) -> list[URLPattern]:
        editing: dict[str, Callable[..., HttpResponse]] = {
            "steps/add/": self.step,
            "steps/<int:number>/": self.step,
            "steps/<int:step>/reasons/add/": self.reason,
            "steps/<int:step>/reasons/<int:number>/": self.reason,
            "published/": self.closing,
            "published/reasons/add/": self.reason,
            "published/reasons/<int:number>/": self.reason,
            "compute/": require_POST(self.compute),
            "conclude/": self.conclude,
        }
        route, base = self._admin.route, "<key>/reconciliation/"
        pages = [
            route(base + path, view, f"reconciling_{n}", _EDITING) for n, (path, view) in enumerate(editing.items())
        ]
        return [route(base, self.overview, "reconciliation", Rule(Permission.READ, Permission.RECONCILE)), *pages]

    def overview(self, request: HttpRequest, key: str) -> HttpResponse:
        row, state = self._admin.row(request, key), state_of(key)
        found, job = state.reconciliation, state.computation
        steps = (
            [
                {
                    "step": step,
                    "path": "published" if number == len(found.steps) else f"steps/{number}",
                    "value": plain(step.value.amount, step.unit),
                    "known": list(provenance(step.value)),
                    "difference": signed(step.difference),
                    "left": signed(step.unexplained),
                    "reasons": [
                        (each, signed(each.value.amount), list(provenance(each.value))) for each in step.reasons
                    ],
                }
                for number, step in enumerate(found.steps, 1)
            ]
            if found
            else []
        )
        is_busy = job is not None and job.finished_at is None
        response = self._admin.page(
            request,
            "admin/reconciliation.html",
            "Reconciliation",
            state=state,
            steps=steps,
            verdict=list(verdict(found)) if found else [],
            is_busy=is_busy,
            has_sql=any(each.amount is None for _, each in state.plan.quantities()),
            may_edit=may(request, Permission.RECONCILE),
            parent=row.name,
            parent_url=self._admin.url("change", key),
        )
        if is_busy:
            response.headers["Refresh"] = _REFRESH_SECONDS
        return response

    def step(self, request: HttpRequest, key: str, number: int | None = None) -> HttpResponse:
        return self._edit(request, key, f"Step {number}" if number else "Add a step", partial(StepForm, number=number))

    def reason(
        self, request: HttpRequest, key: str, step: int | None = None, number: int | None = None
    ) -> HttpResponse:
        title = f"A reason for the difference at {f'step {step}' if step else 'publication'}"
        return self._edit(request, key, title, partial(ReasonForm, step=step, number=number))

    def closing(self, request: HttpRequest, key: str) -> HttpResponse:
        return self._edit(request, key, "The comparison with the published value", ClosingForm)

    def compute(self, request: HttpRequest, key: str) -> HttpResponse:
        self._admin.row(request, key)
        wake(compute_figure, request_computation(actor_of(request), key, again="again" in request.POST))
        return redirect(self._admin.url("reconciliation", key))

    def conclude(self, request: HttpRequest, key: str) -> HttpResponse:
        back = self._back(request, key)
        names, field = with_worksheet(key, lambda sheet: (datasets_of(sheet), dataset_field(sheet)))
        form, advice = (
            forms.Form(posted(request)),
            "It replaces this figure's earlier note there. An empty one withdraws it.",
        )
        form.fields |= {
            "dataset": field,
            "text": TextArea(6, label="Conclusion", max_length=MAX_CONCLUSION, help_text=advice),
        }

        def save(form: forms.Form) -> HttpResponse:
            name = names[form.cleaned_data["dataset"]]
            conclude(actor_of(request), key, name.name, name.namespace, form.cleaned_data["text"])
            return saved(request, "Recorded the conclusion.", back["parent_url"])

        intro = "The note stays beside the dataset: on its page, and in every later report that it is part of."
        return self._admin.form_page(request, form, "Conclude", save, intro=intro, **back)

    def _edit(
        self, request: HttpRequest, key: str, title: str, shape: Callable[[Cut, Any, Worksheet], PlanForm]
    ) -> HttpResponse:
        back = self._back(request, key)

        def build(cut: Cut, data: Any) -> PlanForm:
            form = shape(cut, with_upload(data, request.FILES.get("file")), worksheet(key, cut.ledger_size))
            form.files = request.FILES
            return form

        def save(form: PlanForm) -> HttpResponse:
            reason, seen = form.cleaned_data["reason"], form.cut.ledger_size
            record_steps(actor_of(request), key, form.changed_plan(), reason, seen=seen)
            return saved(request, "Recorded the steps.", back["parent_url"])

        return edit(self._admin, request, title, build, save, **back)

    def _back(self, request: HttpRequest, key: str) -> dict[str, Any]:
        name = self._admin.row(request, key).name
        return {"parent": f"Reconciliation of {name}", "parent_url": self._admin.url("reconciliation", key)}
