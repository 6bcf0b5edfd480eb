"""Changes that wait for a second person."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import posted
from governance.admin.editing import TextArea, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import READ_ONLY, CurrentAdmin
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.current.models import Request
from governance.instants import Instant, instant_of, moment_of
from governance.ledger.projector import catch_up
from governance.lineage.names import Name
from governance.provenance.acts import Decided, Label
from governance.provenance.decisions import Decisions
from governance.provenance.register import Registered
from governance.provenance.wording import in_words, is_same_person, label_in_words
from governance.stewardship.approvals import approve, datasets_of, decline
from governance.stewardship.recording import hand_of


class Asked(NamedTuple):
    dataset: Name
    change: str
    before: str
    since: datetime | None


class Verdict(forms.Form):
    reason = TextArea(rows=2, max_length=2000, help_text="Needed to decline or withdraw.")


@admin.register(Request, site=site)
class ApprovalAdmin(CurrentAdmin):
    path, section, rule = "approvals", "To do", READ_ONLY
    list_display = ("summary", "status", "asked_by", "asked_at", "reason")
    list_filter = ("status",)
    ordering = ("-asked_at", "id")
    empty = "Nobody has asked for an approval."

    def pages(self) -> list[URLPattern]:
        return [self.route("<key>/", self.settle, "change", Rule(Permission.READ, Permission.EDIT))]

    def settle(self, request: HttpRequest, key: str) -> HttpResponse:
        row, actor = self.row(request, key), actor_of(request)
        catch_up()
        register = Archive(Cut.of()).register
        parts, settled = register.request(row.id)
        is_own = is_same_person(parts[0].value.by, hand_of(actor))

        def save(form: Verdict) -> HttpResponse:
            is_approved = "approve" in request.POST
            (approve if is_approved else decline)(actor, row.id, form.cleaned_data["reason"])
            done = "Approved. The change now holds." if is_approved else "Withdrawn." if is_own else "Declined."
            return saved(request, done, self.url("changelist"))

        may_settle = settled is None and may(request, Permission.EDIT if is_own else Permission.APPROVE)
        return self.form_page(
            request,
            Verdict(posted(request)),
            f"Request by {row.asked_by}",
            save,
            template="admin/approval.html",
            row=row,
            asked=list(_asked(parts)),
            settled=settled and (settled.value, register.name_of(settled.value.by)[0], moment_of(settled.recorded_at)),
            is_own=is_own,
            may_approve=may(request, Permission.APPROVE) and not (is_own and register.policy.second_person),
            read_only=not may_settle,
            hide_fields=True,
        )


def _asked(parts: list[Registered[Decided]]) -> Iterator[Asked]:
    """Each statement, beside the labels that it would replace, as they were when it was asked for."""
    archive = Archive(Cut(parts[0].recorded_at, parts[0].entry))
    for part, dataset in zip(parts, datasets_of(archive, parts), strict=True):
        decisions = archive.history(dataset).decisions
        for each in part.value.statements:
            before = _replaced(decisions, each, archive.cut.at) if isinstance(each, Label) else ""
            yield Asked(part.value.dataset, in_words(each, archive.register), before, each.since)


def _replaced(decisions: Decisions, label: Label, now: Instant) -> str:
    """A label replaces all that follows its date, what is dated ahead included."""
    start = instant_of(label.since) if label.since else now
    times = sorted({start, *(each for each in decisions.changes(label.topic) if each > start)})
    stood = ("; ".join(label_in_words(e.statement) for e in decisions.standing(label.topic, time)) for time in times)
    return ", then ".join(words for words, _ in groupby(filter(None, stood)))
