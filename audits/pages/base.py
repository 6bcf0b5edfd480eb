"""What every page of the site has in common. Its frame is the admin's, so the two have one look."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from governance.admin.base import F, saved

PAGE_ROWS = 50

T = TypeVar("T")


def page(request: HttpRequest, template: str, title: str, status: int = 200, **context: Any) -> HttpResponse:
    return TemplateResponse(request, f"pages/{template}", {"title": title} | context, status=status)


def form_page(
    request: HttpRequest,
    form: F,
    title: str,
    save: Callable[[F], HttpResponse],
    *,
    template: str = "form.html",
    **context: Any,
) -> HttpResponse:
    return saved(form, save) or page(request, template, title, form=form, **context)


def paged(request: HttpRequest, rows: "Sequence[T] | QuerySet[Any, T]", size: int = PAGE_ROWS) -> "Page[T]":
    """For `pages/paging.html`, which takes it as `rows`. A number that is out of range gives the nearest page."""
    return Paginator(rows, size).get_page(request.GET.get("page"))
