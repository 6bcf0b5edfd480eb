from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from governance.access.models import User
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.accounts.mail import deliver_link
from governance.accounts.users import MAX_NAME, Change, change_user, create_user, version_of
from governance.admin.access.fields import roles_field
from governance.admin.base import UnfilteredAdmin, posted
from governance.admin.gate import actor_of
from governance.admin.site import site
from governance.ledger.projector import read_facts
from governance.ledger.storage import ledger_size
from governance.provenance.register import Register
from governance.stewardship.people import latest_parties
from governance.text import visible

_EMAIL = "For links, and to match them at their first single sign-on."
_PERSON = "Who they are in the register of people. A data owner edits what is assigned to that person."


def _people() -> list[tuple[str, str]]:
    """From the register itself, since the lists of today's state may be behind it."""
    size = ledger_size()
    parties = sorted(latest_parties(read_facts(size, lambda: Register(size))).values(), key=lambda each: each.name)
    people = [each for each in parties if each.kind == "person"]
    return [(each.id, visible(f"{each.name} ({each.contact})" if each.contact else each.name)) for each in people]


class InviteForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, help_text="They sign in with it, and reports show it. It can't change.")
    email = forms.EmailField(label="E-mail", required=False, help_text=_EMAIL)
    roles = roles_field(required=True)
    person = forms.ChoiceField(required=False, choices=lambda: [("", "A new person"), *_people()], help_text=_PERSON)


class UserForm(forms.Form):
    email = forms.EmailField(label="E-mail", required=False, help_text=_EMAIL)
    roles = roles_field(required=False)
    person = forms.ChoiceField(required=False, choices=_people, help_text=_PERSON)
    active = forms.BooleanField(required=False, help_text="Deactivating ends their sessions, password and tokens.")
    unbind = forms.BooleanField(
        label="Unbind single sign-on", required=False, help_text="Their next sign-on is matched by e-mail again."
    )
    seen = forms.CharField(widget=forms.HiddenInput)


@admin.register(User, site=site)
class UserAdmin(UnfilteredAdmin):
    path, section = "users", "Administration"
    rule, adding = Rule.of(Permission.MANAGE_ACCESS), Permission.MANAGE_ACCESS
    list_display = ["username", "role_names", "email", "signs_in_by", "is_active", "last_login"]
    search_fields = ["username", "email", "roles"]
    ordering = ["username"]

    def pages(self) -> list[URLPattern]:
        return [
            self.route("add/", self.invite, "add", self.rule),
            self.route("<int:key>/", self.edit, "change", self.rule),
            self.route("<int:key>/link/", require_POST(self.link), "link", self.rule),
        ]

    @admin.display(description="roles", ordering="roles")
    def role_names(self, user: User) -> str:
        return ", ".join(role.replace("-", " ") for role in user.role_list)

    def signs_in_by(self, user: User) -> str:
        ways = {"password": user.has_usable_password(), "single sign-on": bool(user.subject)}
        return ", ".join(way for way, works in ways.items() if works)

    def invite(self, request: HttpRequest) -> HttpResponse:
        def save(form: InviteForm) -> HttpResponse:
            name, roles, email, person = (form.cleaned_data[each] for each in ("name", "roles", "email", "person"))
            return self._deliver(request, create_user(actor_of(request), name, roles, email, person or None))

        return self.form_page(request, InviteForm(posted(request)), "Invite a user", save, button="Invite")

    def edit(self, request: HttpRequest, key: int) -> HttpResponse:
        user = self.row(request, str(key))
        now = {"email": user.email, "roles": user.role_list, "person": user.party, "active": user.is_active}
        form = UserForm(posted(request), initial=now | {"seen": version_of(user)})
        if not user.subject:
            del form.fields["unbind"]

        def save(form: UserForm) -> HttpResponse:
            change_user(actor_of(request), user.username, Change(**form.cleaned_data))
            messages.success(request, f"{user.username} is saved.")
            return redirect("admin:index" if user == request.user else self.url("changelist"))

        link_url = self.url("link", key) if user.is_active else None
        return self.form_page(request, form, user.username, save, template="admin/access/user.html", link_url=link_url)

    def link(self, request: HttpRequest, key: int) -> HttpResponse:
        return self._deliver(request, self.row(request, str(key)))

    def _deliver(self, request: HttpRequest, user: User) -> HttpResponse:
        link, mailed, problem = deliver_link(actor_of(request), user)
        if mailed:
            messages.success(request, f"A link to set a password was mailed to {user.email}.")
            return redirect(self.url("changelist"))
        intro = f"Give this link to {user.username} alone. It works once, until {link.until}, and can't be shown again."
        shown = {"intro": intro, "secret": link.url, "problem": problem, "back": self.url("changelist")}
        return self.page(request, "admin/access/secret.html", f"A link for {user.username}", 200, **shown)
