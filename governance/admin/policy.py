"""The policy: who approves, how often labels are confirmed, and what producers' tags mean."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.editing import Editor, TextArea, edit, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import CurrentAdmin, freshen
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.current.models import PolicyChange
from governance.errors import UsageError
from governance.provenance.acts import Policy
from governance.provenance.register import Register
from governance.provenance.values import LEVELS, Level
from governance.stewardship.registry import MAX_REVIEW_DAYS, set_policy
from governance.text import in_quotes


@admin.register(PolicyChange, site=site)
class PolicyAdmin(CurrentAdmin):
    path, section = "policy", "Administration"
    rule = Rule(Permission.READ, Permission.SET_POLICY)

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.set_policy, "changelist", self.rule)]

    def set_policy(self, request: HttpRequest) -> HttpResponse:
        def save(form: Editor) -> HttpResponse:
            policy = Policy(**form.answers(tags=_tags_in(form.cleaned_data["tags"])))
            set_policy(actor_of(request), policy, seen=form.cut.ledger_size)
            return saved(request, "Recorded the policy.", self.url("changelist"))

        freshen()
        changes, read_only = PolicyChange.objects.order_by("-entry")[:100], not may(request, Permission.SET_POLICY)
        return edit(
            self, request, "Policy", _form, save, template="admin/policy.html", changes=changes, read_only=read_only
        )


def _form(cut: Cut, data: Any) -> Editor:
    policy = Register(cut.ledger_size).policy
    tags = "\n".join(f"{tag}: {level}" for tag, level in policy.tags.items())
    form = Editor(cut, data, {"second_person": policy.second_person, "review_days": policy.review_days, "tags": tags})
    form.add_fields(
        second_person=forms.BooleanField(
            required=False,
            label="A second person approves",
            help_text="If it is off, for a team of one, lowered labels hold at once and reports say “self-approved”.",
        ),
        review_days=forms.IntegerField(label="Days between reviews", min_value=1, max_value=MAX_REVIEW_DAYS),
        tags=TextArea(
            rows=5,
            max_length=None,
            label="More tags",
            help_text="One on each line, such as “phi: special” or “sensitivity=high: personal”.",
        ),
    )
    return form


def _tags_in(text: str) -> dict[str, Level]:
    found = {}
    for line in filter(str.strip, text.splitlines()):
        tag, _, level = line.rpartition(":")
        if not (known := next((each for each in LEVELS if each == level.strip().lower()), None)) or not tag.strip():
            raise UsageError(f"Write {in_quotes(line)} as a tag, a colon and one of: {', '.join(LEVELS)}.")
        found[tag] = known
    return found
