"""A person's page, or a team's."""

from functools import partial

from django.http import HttpRequest, HttpResponse

from audits.exploring.search import Search, find
from audits.exploring.windows import Window
from audits.pages.base import PAGE_ROWS, page
from audits.pages.explore.frame import listed_under, page_of, reading, row_or_404
from governance.access.permissions import Permission
from governance.admin.gate import may
from governance.current.models import Party
from governance.ledger.storage import ledger_size
from governance.provenance.register import Register


def person(request: HttpRequest, key: str) -> HttpResponse:
    row, register, theirs = row_or_404(Party, key), Register(ledger_size()), Search(owner=key)
    known, parties = register.party(key), Party.objects.order_by("search")
    return page(
        request,
        "explore/person.html",
        row.name,
        row=row,
        known_as=known.value.known_as if known else (),
        members=parties.filter(id__in=known.value.members if known else ()),
        teams=parties.filter(id__in=register.with_teams(key) - {key}),
        metrics=find(theirs, "metric", Window(0, PAGE_ROWS)),
        rows=page_of(request, partial(find, theirs, "dataset")),
        may_edit=may(request, Permission.ASSIGN),
        **listed_under(row.kind.capitalize(), "person"),
    )


routes = [reading("people/<slug:key>/", person, "person")]
