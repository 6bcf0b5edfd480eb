from collections import Counter
from collections.abc import Iterable

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from audits.pages.base import PAGE_ROWS, page, paged
from audits.pages.tracing.asking import TracingForm, asking, dating
from audits.pages.tracing.rows import labelled, legible
from audits.tracing import impact as reading
from audits.tracing.exporting import download
from audits.tracing.values import Impact, Touched
from governance.admin.gate import actor_of
from governance.connectors.sheet.writing import MEDIA_TYPES
from governance.errors import UsageError
from governance.text import counted, shorten, visible

_MOST_OWNERS = 12
_NOUNS = {"View": "view", "ML model": "model", "Dashboard": "dashboard"}
_OF_CHANGE = {"touched": "Touched", "possible": "May be touched", "clear": "Not by this column"}
_OF_VERSION = {"touched": "Reached", "possible": "May have been reached", "clear": "Only downstream"}


def impact(request: HttpRequest) -> HttpResponse:
    def respond(form: TracingForm) -> HttpResponse:
        asked, dated, ending = form.cleaned_data, dating(form), request.GET.get("format")
        if ending is not None and ending not in MEDIA_TYPES:
            raise UsageError("An impact is exported as csv or xlsx.")
        found = reading.impact(actor_of(request), form.about, asked["column"], asked["version"])
        if ending:
            return download(found, ending)
        words, rows, subject = (
            _OF_VERSION if found.version else _OF_CHANGE,
            paged(request, found.touched),
            labelled(found.subject),
        )
        reports = Paginator(found.reports or (), PAGE_ROWS).get_page(request.GET.get("reports"))
        return page(
            request,
            "tracing/impact.html",
            subject.name,
            kicker="Impact",
            impact=found,
            subject=subject,
            asked=asked,
            tally={effect: _tally(each for each in found.touched if each.effect == effect) for effect in words},
            relied=Counter(each.effect for each in found.reports or ()),
            owners=_owners(found),
            rows=rows,
            touched=[
                (each.effect, words[each.effect], labelled(each.item), visible(shorten(each.why, 600))) for each in rows
            ],
            reports=reports,
            relying=[(each, legible(each.subject)) for each in reports],
            columns=[
                (each, legible(each)) for each in dict.fromkeys(filter(None, (*found.columns, found.subject.column)))
            ],
            column=found.subject.column,
            **dated,
        )

    return asking(request, "Impact", respond)


def _tally(touched: Iterable[Touched]) -> str:
    nouns = Counter(_NOUNS.get(each.item.type, each.item.kind) for each in touched)
    *first, last = [counted(number, noun) for noun, number in nouns.items()] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _owners(found: Impact) -> list[tuple[str, int | None]]:
    """Those with the most first."""
    items = (each.item for each in found.touched if each.effect != "clear")
    counts = Counter(owner for item in items for owner in item.owners or ["No owner"])
    rest = len(counts) - _MOST_OWNERS
    listed: list[tuple[str, int | None]] = [(legible(name), count) for name, count in counts.most_common(_MOST_OWNERS)]
    return listed + [(f"{rest:,} more, in the export", None)] * (rest > 0)
