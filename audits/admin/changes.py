"""The page "What changed?". Its form is sent by GET, so that an answer has an address."""

from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from audits.assembly.changes import Question, changes_for
from audits.comparison.wording import NO_CAUSE, heading, sections
from audits.reports.models import ChangesPage
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import RuledAdmin
from governance.admin.site import site
from governance.errors import UsageError
from governance.instants import Instant, read_moment
from governance.ledger.storage import ledger_size
from governance.provenance.metrics import all_figures, all_metrics
from governance.provenance.register import Register


class _Time(forms.CharField):
    def clean(self, value: object) -> Instant | None:
        try:
            text = super().clean(value)
            return read_moment(text[:100], ZoneInfo(settings.TIME_ZONE), end_of_day=True) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class ChangesForm(forms.Form):
    name = forms.CharField(label="Dataset", required=False, strip=False)
    namespace = forms.CharField(required=False, strip=False)
    metric = forms.CharField(label="Or metric", required=False, widget=forms.TextInput({"list": "metrics"}))
    start = _Time(label="From", required=False, widget=forms.TextInput({"placeholder": "2026-06-30"}))
    to = _Time(required=False, widget=forms.TextInput({"placeholder": "now"}))
    from_figure = forms.CharField(required=False, widget=forms.TextInput({"list": "figures"}))
    to_figure = forms.CharField(required=False, widget=forms.TextInput({"list": "figures"}))

    def add_prefix(self, field_name: str) -> str:
        return "from" if field_name == "start" else field_name

    def question(self) -> Question:
        asked = self.cleaned_data
        return Question(
            dataset=asked["name"] or None,
            namespace=asked["namespace"] or None,
            metric=asked["metric"] or None,
            figures=tuple(filter(None, (asked["from_figure"], asked["to_figure"]))),
            start=asked["start"],
            end=asked["to"],
        )


@admin.register(ChangesPage, site=site)
class ChangesAdmin(RuledAdmin):
    path, section, menu = "changes", "Numbers", "What changed?"
    rule = Rule.of(Permission.READ)

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.show, "changelist", self.rule)]

    def show(self, request: HttpRequest) -> HttpResponse:
        """A link from another page only fills in the form."""
        is_asked = "from" in request.GET or "from_figure" in request.GET
        form, answer = ChangesForm(request.GET if is_asked else None, initial=request.GET.dict()), {}
        if form.is_valid():
            try:
                changes = changes_for(form.question())
                answer = {"changes": changes, "heading": heading(changes), "sections": list(sections(changes))}
            except UsageError as error:
                form.add_error(None, str(error).replace("with --namespace", "in the namespace"))
        register = Register(ledger_size())
        return self.page(
            request,
            "admin/changes.html",
            self.menu,
            200,
            form=form,
            groups=[[field for field in form if field.name.endswith("figure") == each] for each in (False, True)],
            metrics=[each.name for each in all_metrics(register)],
            figures=[each.value.name for each in all_figures(register)],
            no_cause=NO_CAUSE,
            **answer,
        )
