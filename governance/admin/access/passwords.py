"""The pages that a one-time link leads to, and the one that asks for such a link."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.access.models import Link, User
from governance.access.permissions import Role
from governance.access.tokens import digest_of
from governance.accounts.links import SpentLinkError, live_link, use_link
from governance.accounts.mail import ask_for_reset
from governance.accounts.setup import create_first_user
from governance.accounts.users import MAX_EMAIL, MAX_NAME
from governance.admin.access.fields import roles_field
from governance.admin.access.signin import sign_in
from governance.admin.base import posted
from governance.admin.gate import problem_page
from governance.errors import ConflictError, UsageError

_LINK = "link"
_MAX_PASSWORD = 1000


def _password_field(label: str, help_text: str = "") -> forms.Field:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, max_length=_MAX_PASSWORD, widget=widget)


class PasswordForm(forms.Form):
    new_password1 = _password_field("Password", "At least 12 characters. Not a common one, and not like your name.")
    new_password2 = _password_field("Password again")

    def __init__(self, data: Any, user: User | None = None) -> None:
        super().__init__(data)
        self._user = user

    def clean_new_password1(self) -> str:
        password: str = self.cleaned_data["new_password1"]
        user = self._user or User(username=self.cleaned_data.get("username", ""))
        password_validation.validate_password(password, user)
        return password

    def clean_new_password2(self) -> None:
        if self.cleaned_data["new_password2"] != self.data.get("new_password1"):
            raise forms.ValidationError("The two passwords differ.")

    def hashed(self) -> str:
        return make_password(self.cleaned_data["new_password1"])


class SetupForm(PasswordForm):
    username = UsernameField(label="Name", max_length=MAX_NAME, help_text="You sign in with it, and reports show it.")
    email = forms.EmailField(label="E-mail", required=False, help_text="For password resets and single sign-on.")
    roles = roles_field(required=True, initial=(Role.ADMINISTRATOR, Role.OFFICER, Role.OWNER))
    field_order = ["username", "email", "new_password1", "new_password2", "roles"]

    def clean_roles(self) -> list[Role]:
        roles: list[Role] = self.cleaned_data["roles"]
        if Role.ADMINISTRATOR not in roles:
            raise forms.ValidationError("The first user must be an administrator, or nobody could invite the others.")
        return roles


class ForgottenForm(forms.Form):
    name = forms.CharField(label="Name or e-mail", max_length=MAX_EMAIL)


def _by_link(view: Callable[[HttpRequest, Link], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """The key moves from the address to the session before any page is shown, so no Referer can carry it.

    Opening a link doesn't spend it, because mail scanners open links too.
    """

    @wraps(view)
    def opened(request: HttpRequest) -> HttpResponse:
        key = request.GET.get("key")
        try:
            link = live_link(digest_of(key) if key is not None else request.session.get(_LINK, ""))
            if key is None or request.method == "POST":
                response = view(request, link)
            else:
                request.session[_LINK] = link.digest
                response = redirect(request.path)
        except SpentLinkError as error:
            response = problem_page(request, 410, "This link no longer works", str(error))
        if key is not None:
            response.headers["Referrer-Policy"] = "strict-origin"
        return response

    return opened


@_by_link
def set_password(request: HttpRequest, link: Link) -> HttpResponse:
    if link.user is None:
        raise SpentLinkError
    form = PasswordForm(posted(request), link.user)
    if form.is_valid():
        # Another link, opened in another tab since this form was shown, must not get this password.
        if request.POST.get("user", link.user.account_id) != link.user.account_id:
            raise SpentLinkError
        sign_in(request, use_link(link.digest, form.hashed()))
        return redirect("site:home")
    return _page(request, f"Choose a password for {link.user.username}", form, "Save and sign in", owner=link.user)


@_by_link
def set_up(request: HttpRequest, link: Link) -> HttpResponse:
    if link.user is not None:
        raise SpentLinkError
    form = SetupForm(posted(request))
    if form.is_valid():
        name, email, roles = (form.cleaned_data[each] for each in ("username", "email", "roles"))
        try:
            sign_in(request, create_first_user(link.digest, name, email, roles, form.hashed()))
            return redirect("site:home")
        except (UsageError, ConflictError) as error:
            form.add_error(None, str(error))
    return _page(request, "Create the first user", form, "Create and sign in")


def forgotten(request: HttpRequest) -> HttpResponse:
    title, ask = "Forgotten password", "Ask one of Custody's administrators for a link to set a new password."
    if not settings.CUSTODY_MAIL:
        return problem_page(request, 200, title, f"{ask}\nWhoever runs the server can too: custody user link NAME")
    form = ForgottenForm(posted(request))
    if not form.is_valid():
        return _page(request, title, form, "Send a link")
    ask_for_reset(form.cleaned_data["name"])
    sent = "If that is a user with an e-mail address, a link is on its way. It works for an hour."
    return problem_page(request, 200, title, f"{sent}\nNothing came? {ask}")


def _page(request: HttpRequest, title: str, form: forms.Form, button: str, **context: Any) -> HttpResponse:
    return render(request, "admin/access/outside.html", {"title": title, "form": form, "button": button, **context})
