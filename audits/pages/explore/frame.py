"""What these pages have in common."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from audits.exploring.windows import Part, Window
from audits.pages.base import PAGE_ROWS
from governance.access.permissions import Permission
from governance.admin.base import route
from governance.admin.gate import may
from governance.admin.lists import READ_ONLY, freshen

M = TypeVar("M", bound=Model)
T = TypeVar("T")

LINKS: dict[str, Any] = {"dataset_route": "site:dataset", "metric_route": "site:metric", "figure_route": "site:figure"}
"""For the templates that the admin shares."""

_MOST_PAGES = 1 << 24


class PartPage(Page):  # type: ignore[type-arg]
    def __init__(self, part: Part[Any], number: int, paginator: "Paginator[int]") -> None:
        super().__init__(part.results, number, paginator)
        self.has_more = part.has_more


def reading(pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
    return route(pattern, require_safe(view), name, READ_ONLY)


def row_or_404(model: type[M], key: str) -> M:
    freshen()
    if (row := model._default_manager.filter(pk=key).first()) is None:
        raise Http404
    return row


def page_of(request: HttpRequest, read: Callable[[Window], Part[T]], size: int = PAGE_ROWS) -> PartPage:
    """As `paged`, for a reader that fetches only the page."""
    asked = request.GET.get("page", "")[:20]
    number = min(max(int(asked), 1), _MOST_PAGES) if asked.isdecimal() else 1
    part = read(Window((number - 1) * size, size))
    paginator = Paginator(range(part.total), size)
    if number > paginator.num_pages:
        number = paginator.num_pages
        part = read(Window((number - 1) * size, size))
    return PartPage(part, number, paginator)


def listed_under(label: str, kind: str) -> dict[str, Any]:
    return {"kicker": label, "parent_url": f"{reverse('site:search')}?kind={kind}"}


def next_steps(request: HttpRequest, kind: str, subject: str, changes: dict[str, str], **more: str) -> dict[str, Any]:
    """For `next_steps.html`."""
    key = request.resolver_match.kwargs["key"] if request.resolver_match else ""
    return {
        "findings_query": urlencode({"dataset" if kind == "dataset" else "subject": key}),
        "subject_query": urlencode({"kind": kind, "subject": subject} | more),
        "changes_query": urlencode(changes | more),
        "may_report": may(request, Permission.REQUEST_REPORT),
    }
