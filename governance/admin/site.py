"""The admin site. It has only the routes that are listed here and in each `RuledAdmin`, each with its rule."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import views as auth_views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, include, path

from governance.access.permissions import Permission
from governance.access.routes import PUBLIC, Rule
from governance.admin.access import passwords, signin
from governance.admin.attention import attention
from governance.admin.base import SECTIONS, RuledAdmin, route
from governance.admin.lists import freshen

SIGNED_IN = Rule.of(Permission.OWN_ACCOUNT)


class Site(admin.AdminSite):
    site_header = site_title = "Custody"
    index_title = "Admin"
    index_template = "admin/home.html"
    site_url = None

    def __init__(self) -> None:
        super().__init__()
        self.disable_action("delete_selected")

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [
            route("", self.index, "index", SIGNED_IN),
            route("login/", signin.SignIn.as_view(), "login", PUBLIC),
            route("sso/", signin.to_provider, "sso", PUBLIC),
            route("sso/callback/", signin.from_provider, "sso_callback", PUBLIC),
            route("setup/", passwords.set_up, "setup", PUBLIC),
            route("password/", passwords.set_password, "password", PUBLIC),
            route("password/forgotten/", passwords.forgotten, "forgotten", PUBLIC),
            route("logout/", auth_views.LogoutView.as_view(next_page="admin:login"), "logout", PUBLIC),
            route("password_change/", self.password_change, "password_change", SIGNED_IN),
            route("password_change/done/", self.password_change_done, "password_change_done", SIGNED_IN),
            route("jsi18n/", self.i18n_javascript, "jsi18n", PUBLIC),
            route("section/<app_label>/", _to_index, "app_list", SIGNED_IN),
            *(path(f"{each.path}/", include(each.urls)) for each in self._registry.values()),  # type: ignore[attr-defined]
        ]

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        freshen()
        return super().index(request, {"attention": attention(request)})

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """By what people come to do, and not by Django app."""
        listed = {each["model"]: each for app in super().get_app_list(request) for each in app["models"]}
        sections: dict[str, list[Any]] = {name: [] for name in SECTIONS}
        for model, each in self._registry.items():
            if model in listed and isinstance(each, RuledAdmin):
                sections[each.section].append(listed[model] | {"name": each.menu or listed[model]["name"]})
        return [
            {"name": name, "app_label": f"section-{number}", "app_url": "#", "models": models}
            for number, (name, models) in enumerate(sections.items())
            if models
        ]


def _to_index(request: HttpRequest, app_label: str) -> HttpResponse:
    return redirect("admin:index")


site = Site()
