"""Uploading a register, with a preview, and downloading one."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import RuledAdmin, bounded, posted
from governance.admin.gate import actor_of
from governance.admin.site import site
from governance.connectors.models import Sheet
from governance.connectors.sheet import limits, previews
from governance.connectors.sheet.downloads import download
from governance.connectors.sheet.importer import Upload, import_sheet
from governance.connectors.sheet.results import Result
from governance.connectors.sheet.writing import MEDIA_TYPES
from governance.errors import ConflictError

_MOST_SHOWN = 1000


class UploadForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xlsm"}),
        help_text=f"Excel (.xlsx) or CSV, up to {limits.MAX_BYTES >> 20} MiB and {limits.MAX_ROWS:,} rows.",
    )
    namespace = forms.CharField(required=False, max_length=2000, help_text="Optional: for the rows that give none.")


class ConfirmForm(forms.Form):
    ticket = forms.CharField(widget=forms.HiddenInput)
    create = forms.BooleanField(
        label="Create the unknown", required=False, help_text="Add the unknown datasets and columns listed above."
    )
    reason = forms.CharField(max_length=2000, required=False)


@admin.register(Sheet, site=site)
class SheetAdmin(RuledAdmin):
    path, section = "sheets", "Data"
    rule = Rule(Permission.READ, Permission.EDIT)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", bounded(self.upload, lambda: (limits.MAX_BYTES, limits.TOO_LARGE)), "changelist", self.rule),
            self.route("import/", self.confirm, "import", Rule.of(Permission.EDIT)),
            self.route("export/", self.export, "export", Rule.of(Permission.READ)),
        ]

    def upload(self, request: HttpRequest) -> HttpResponse:
        def preview(form: UploadForm) -> HttpResponse:
            file = form.cleaned_data["file"]
            return self._preview(request, Upload(file.name, file.read(), form.cleaned_data["namespace"]))

        form = UploadForm(posted(request), request.FILES or None)
        return self.form_page(request, form, "Spreadsheets", preview, template="admin/sheets/upload.html")

    def confirm(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return redirect(self.url("changelist"))
        actor, form = actor_of(request), ConfirmForm(request.POST)
        kept = previews.redeem(actor, request.POST.get("ticket", ""))
        typed = {"reason": request.POST.get("reason", "")}
        if not form.is_valid():
            warning = " ".join(str(each) for errors in form.errors.values() for each in errors)
        else:
            try:
                reason, create = form.cleaned_data["reason"], form.cleaned_data["create"]
                result = import_sheet(actor, kept.upload, reason=reason, create=create, seen=kept.seen)
            except ConflictError as error:
                warning = f"{error} This is a new preview."
            else:
                if result.imported:
                    kept.discard()
                    messages.success(request, result.summary)
                    return redirect(self.url("changelist"))
                warning = result.summary + " Correct the file, or tick “Create the unknown”." * (not result.problems)
        kept.discard()
        return self._preview(request, kept.upload, warning, **typed)

    def export(self, request: HttpRequest) -> HttpResponseBase:
        if (ending := request.GET.get("format", "xlsx")) not in MEDIA_TYPES:
            raise Http404
        return download(actor_of(request), ending, mine=request.GET.get("datasets") == "mine")

    def _preview(self, request: HttpRequest, upload: Upload, warning: str = "", **typed: Any) -> HttpResponse:
        actor, form = actor_of(request), None
        result = import_sheet(actor, upload, create=True, dry_run=True)
        if result.applied or result.waiting:
            ticket = previews.keep(actor, upload, result.ledger_size)
            form = ConfirmForm(initial={"ticket": ticket, "reason": upload.reason} | typed)
            if not result.unknown:
                del form.fields["create"]
        context: dict[str, Any] = {"form": form, "result": result, "warning": warning, "lists": _lists(result)}
        title = f"Preview of {upload.name}"
        return self.page(request, "admin/sheets/preview.html", title, 403 if result.is_denied else 200, **context)


def _lists(result: Result) -> dict[str, dict[str, object]]:
    lists = {name: getattr(result, name) for name in ("problems", "unknown", "new_people", "waiting", "applied")}
    return {name: {"shown": each[:_MOST_SHOWN], "more": len(each[_MOST_SHOWN:])} for name, each in lists.items()}
