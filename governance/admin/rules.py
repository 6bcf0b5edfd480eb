"""Assignment by namespace or name pattern."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.editing import Editor, Since, TextLine, choices, edit, party_choices, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import READ_ONLY, CurrentAdmin
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.current.models import Dataset, OwnerRule
from governance.provenance import acts
from governance.provenance.register import Register, covers
from governance.provenance.vocabulary import ROLES
from governance.stewardship.registry import set_owner_rule
from governance.text import counted

_INTRO = (
    "A rule covers every dataset that matches, now or later, and lets its owner edit them. "
    "An assignment of the dataset itself outranks a rule, and a narrower rule a wider one."
)


@admin.register(OwnerRule, site=site)
class RuleAdmin(CurrentAdmin):
    path, section, rule, adding = "rules", "People", READ_ONLY, Permission.ASSIGN
    list_display = ("name", "namespace", "role", "given_to", "since")
    list_select_related = ("party",)
    ordering = ("namespace", "name", "id")
    empty = _INTRO

    @admin.display(description="Person or team")
    def given_to(self, row: OwnerRule) -> str:
        return row.party.name if row.party else "Ended"

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.set_rule, "add", Rule.of(Permission.ASSIGN)),
            self.route("<key>/", self.set_rule, "change", Rule(Permission.READ, Permission.ASSIGN)),
        ]

    def set_rule(self, request: HttpRequest, key: str | None = None) -> HttpResponse:
        def build(cut: Cut, data: Any) -> Editor:
            register = Register(cut.ledger_size)
            rule = versions[-1].value if (versions := register.rules.get(key or "")) else None
            initial = {field: getattr(rule, field) for field in ("namespace", "name", "role", "party")} if rule else {}
            form, is_fixed = Editor(cut, data, initial), rule is not None
            form.add_fields(
                namespace=TextLine(required=True, initial="*", disabled=is_fixed, help_text="* stands for any text."),
                name=TextLine(
                    required=True, initial="*", disabled=is_fixed, help_text="Such as shop.gold.*; case matters."
                ),
                role=forms.ChoiceField(choices=ROLES.items(), disabled=is_fixed),
                party=choices(
                    party_choices(register, keep=[rule.party] if rule else ()),
                    "Nobody: end the rule" if rule else "Choose…",
                    label="Person or team",
                    required=not rule,
                ),
                since=Since(),
            )
            return form

        def save(form: Editor) -> HttpResponse:
            rule = acts.OwnerRule(**form.answers(party=form.cleaned_data["party"] or None))
            rule = set_owner_rule(actor_of(request), rule, seen=form.cut.ledger_size)
            count = sum(covers(rule, each.identity) for each in Dataset.objects.only("exact").iterator())
            return saved(
                request, f"Recorded. The pattern matches {counted(count, 'dataset')} now.", self.url("changelist")
            )

        title = f"The rule for {self.row(request, key).name}" if key else "Add an ownership rule"
        return edit(self, request, title, build, save, intro=_INTRO, read_only=not may(request, Permission.ASSIGN))
