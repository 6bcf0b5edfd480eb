"""What every part of the admin has in common: a stock list, and pages of its own that call services."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from governance.access.permissions import Permission
from governance.access.routes import Rule, ruled
from governance.admin.gate import may, problem_page
from governance.errors import BusyError, DeniedError, RefusalError

SECTIONS = ("To do", "Data", "Numbers", "People", "Administration")
_FORM_OVERHEAD = 1 << 16

F = TypeVar("F", bound=forms.Form)
View = Callable[..., HttpResponseBase]


def route(pattern: str, view: View, name: str, rule: Rule) -> URLPattern:
    return path(pattern, ruled(rule)(never_cache(view)), name=name)


def bounded(view: View, limit: Callable[[], tuple[int, str]]) -> View:
    """For a page that takes files. `limit` gives the most bytes, and what to say beyond it."""

    @csrf_exempt  # checking the token reads the whole body, so that is done only once its size is known
    def checked(request: HttpRequest, **given: Any) -> HttpResponseBase:
        length, (most, message) = str(request.META.get("CONTENT_LENGTH") or 0), limit()
        if not length.isdecimal() or int(length) > most + _FORM_OVERHEAD:
            return problem_page(request, 413, "Too large", message)
        return csrf_protect(view)(request, **given)

    return checked


class RuledAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Django's own ways of saving a row are not routed, and refuse if they are called."""

    path: str
    section: str
    rule: Rule
    """The list's. Its actions take `to_write`."""

    menu = ""
    """Its name in the menu, where that isn't its rows'."""

    adding: Permission | None = None
    """Where there is a route named `add`: who is shown its button."""

    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def pages(self) -> list[URLPattern]:
        """Its routes besides the list. A row links to the one named `change`."""
        return []

    def route(self, pattern: str, view: View, name: str, rule: Rule) -> URLPattern:
        return route(pattern, view, f"{self.opts.app_label}_{self.opts.model_name}_{name}", rule)

    def url(self, name: str, *arguments: object) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}", args=arguments)

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.changelist_view, "changelist", self.rule), *self.pages()]

    def row(self, request: HttpRequest, key: str) -> Any:
        if "\x00" in key or (found := self.get_object(request, key)) is None:
            raise Http404
        return found

    def page(self, request: HttpRequest, template: str, title: str, status: int = 200, **context: Any) -> HttpResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, shared | context, status=status)

    def form_page(
        self,
        request: HttpRequest,
        form: F,
        title: str,
        save: Callable[[F], HttpResponse],
        *,
        template: str = "admin/form.html",
        **context: Any,
    ) -> HttpResponse:
        return saved(form, save) or self.page(request, template, title, form=form, **context)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return may(request, self.rule.to_read)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may(request, self.rule.to_read)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may(request, self.adding)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise DeniedError("Nothing is saved except by an entry in the ledger.")

    save_model = save_related = save_formset = delete_model = delete_queryset = _refuse


class UnfilteredAdmin(RuledAdmin):
    """Django would filter a list on any column, and so let a password's hash be read a character at a time."""

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False


def saved(form: F, save: Callable[[F], HttpResponse]) -> HttpResponse | None:
    """None where the form must be shown. A service's refusal is shown on it, with all that was typed."""
    if form.is_bound and form.is_valid():
        try:
            return save(form)
        except (DeniedError, BusyError):
            raise
        except RefusalError as error:
            form.add_error(None, str(error))
    return None


def posted(request: HttpRequest) -> Any:
    """The data for a form, which is unbound unless it was submitted."""
    return request.POST if request.method == "POST" else None
