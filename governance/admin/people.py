"""People and teams, and handing over what a leaver owns."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, reverse

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.editing import Editor, Since, TextArea, TextLine, choices, edit, party_choices, saved
from governance.admin.gate import actor_of, may
from governance.admin.lists import READ_ONLY, CurrentAdmin
from governance.admin.site import site
from governance.chain.cut import Cut
from governance.current.models import Holding, Party
from governance.provenance import acts
from governance.provenance.register import Register
from governance.stewardship.handover import hand_over
from governance.stewardship.people import describe_party, new_id
from governance.text import counted, visible

ASSIGNING = Rule.of(Permission.ASSIGN)


class PartyForm(Editor):
    def __init__(self, cut: Cut, data: Any, key: str | None) -> None:
        register = Register(cut.ledger_size)
        self.before = known.value if (known := register.party(key)) else acts.Party(id=new_id(), kind="person", name="")
        party = self.before
        initial = {
            field: getattr(party, field) for field in ("kind", "name", "title", "contact", "members", "has_left")
        }
        super().__init__(cut, data, initial | {"known_as": "\n".join(party.known_as)})
        people = dict(party_choices(register, "person"))
        people |= {
            each: visible(register.party_name(each)) + " (has left)" for each in party.members if each not in people
        }
        fields = {
            "kind": forms.ChoiceField(choices=[("person", "Person"), ("team", "Team")], disabled=bool(known)),
            "name": TextLine(required=True),
            "title": TextLine(),
            "contact": TextLine(help_text="An e-mail address, a channel or a telephone number. It shows in reports."),
            "members": forms.MultipleChoiceField(
                choices=people.items(), required=False, help_text="Of a team. Each may edit what the team is assigned."
            ),
            "known_as": TextArea(
                label="Named by producers as",
                max_length=None,
                help_text="One on each line, such as finance@example.com. A link grants no right to edit.",
            ),
            "has_left": forms.BooleanField(required=False, help_text="Someone who has left may edit nothing."),
        }
        if known and party.kind == "person":
            del fields["members"]
        self.add_fields(**fields)

    def party(self) -> acts.Party:
        members, known_as = self.cleaned_data.get("members", ()), self.cleaned_data["known_as"].splitlines()
        return acts.Party(**self.answers(id=self.before.id, members=tuple(members), known_as=tuple(known_as)))


@admin.register(Party, site=site)
class PartyAdmin(CurrentAdmin):
    path, section, rule, adding = "people", "People", READ_ONLY, Permission.ASSIGN
    list_display = ("name", "kind", "title", "contact", "is_here")
    list_filter = ("kind", "has_left")
    search_fields = ("name", "title", "contact")
    ordering = ("name", "id")
    empty = "Add the people and teams who answer for data. They need no login."

    @admin.display(description="Status")
    def is_here(self, row: Party) -> str:
        return "has left" * row.has_left

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.describe, "add", ASSIGNING),
            self.route("<key>/", self.describe, "change", Rule(Permission.READ, Permission.ASSIGN)),
            self.route("<key>/hand-over/", self.hand_over, "hand_over", ASSIGNING),
        ]

    def describe(self, request: HttpRequest, key: str | None = None) -> HttpResponse:
        def save(form: PartyForm) -> HttpResponse:
            party = describe_party(actor_of(request), form.party(), seen=form.cut.ledger_size)
            return saved(request, f"Recorded {visible(party.name)}.", self.url("changelist"))

        tools, title = [], "Add a person or a team"
        if key:
            title, owned = (
                self.row(request, key).name,
                Holding.objects.filter(party=key).values("dataset").distinct().count(),
            )
            tools.append(
                (f"Owns {counted(owned, 'dataset')}", reverse("admin:governance_dataset_changelist") + f"?party={key}")
            )
            tools.append(("View on the site", reverse("site:person", args=[key])))
            tools += [("Hand over", self.url("hand_over", key))] * may(request, Permission.ASSIGN)
        read_only = not may(request, Permission.ASSIGN)
        return edit(
            self, request, title, lambda cut, data: PartyForm(cut, data, key), save, tools=tools, read_only=read_only
        )

    def hand_over(self, request: HttpRequest, key: str) -> HttpResponse:
        row = self.row(request, key)

        def build(cut: Cut, data: Any) -> Editor:
            form = Editor(cut, data)
            others = [each for each in party_choices(Register(cut.ledger_size)) if each[0] != key]
            form.add_fields(
                successor=choices(others, "Choose…", required=True),
                since=Since(),
                has_left=forms.BooleanField(
                    required=False, initial=True, help_text="It ends their rights through teams too."
                ),
            )
            return form

        def save(form: Editor) -> HttpResponse:
            said = form.cleaned_data
            done = hand_over(
                actor_of(request),
                key,
                said["successor"],
                reason=said["reason"],
                since=said["since"],
                has_left=said["has_left"],
            )
            message = f"Handed over {counted(done.datasets, 'dataset')} and {counted(done.rules, 'rule')}."
            return saved(request, message, self.url("changelist"))

        intro = "Every assignment and rule goes to the successor, as does each dataset whose producer names them."
        place = {"parent": row.name, "parent_url": self.url("change", key)}
        return edit(
            self, request, f"Hand over all that {row.name} owns", build, save, intro=intro, button="Hand over", **place
        )
