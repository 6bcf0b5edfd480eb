"""Signing in, with a password or through the provider."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from governance.access.models import User
from governance.accounts import sso
from governance.accounts.address import public_address
from governance.accounts.users import administrators
from governance.admin.gate import problem_page
from governance.text import counted

_NEXT = "after_sso"


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "The name or the password is wrong."}


class SignIn(LoginView):
    template_name = "admin/access/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        more = {"title": "Sign in", "has_sso": bool(settings.CUSTODY_OIDC), "is_set_up": administrators().exists()}
        return super().get_context_data(**context) | more

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sign_in(self.request, form.get_user())
        return HttpResponseRedirect(self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        if not getattr(self.request, "axes_locked_out", False):
            return super().form_invalid(form)
        seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
        advice = f"This name is locked for up to {counted(seconds // 60, 'minute')}. Setting a new password unlocks it."
        response = problem_page(self.request, 429, "Too many wrong passwords", advice)
        response.headers["Retry-After"] = seconds
        return response


def sign_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session.clear_expired()


def to_provider(request: HttpRequest) -> HttpResponse:
    response = sso.begin(request, public_address() + reverse("admin:sso_callback"))
    wanted = request.GET.get("next", "")
    request.session[_NEXT] = wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else ""
    return response


def from_provider(request: HttpRequest) -> HttpResponse:
    wanted = request.session.pop(_NEXT, "")
    sign_in(request, sso.finish(request))
    return HttpResponseRedirect(wanted or reverse("site:home"))
