"""`{% handover report_or_pack %}`, loaded as `handover`: the hand-over's part of a report's or a pack's page."""

from typing import Any

from django import template

from audits.handover.exports import sealed_reports
from audits.handover.fetching import released_to
from audits.handover.models import Parcel
from audits.handover.releases import releases_of
from audits.handover.showing import downloads_of, release_states
from audits.pages.handover.releasing import release_url
from audits.reports.models import Pack
from governance.access.permissions import Permission
from governance.admin.gate import actor_of, may
from governance.errors import ConflictError

_LATEST = 5

register = template.Library()


@register.inclusion_tag("pages/handover/panel.html", takes_context=True)
def handover(context: template.RequestContext, parcel: Parcel) -> dict[str, Any]:
    request, releases = context.request, releases_of(parcel)
    if not may(request, Permission.READ_ALL_REPORTS):
        return {"mine": released_to(actor_of(request)).filter(id__in=releases.values("id"))}
    try:
        sealed_reports(parcel)
    except ConflictError:
        return {}
    return {
        "parcel": parcel,
        "is_pack": isinstance(parcel, Pack),
        "release_url": release_url(parcel),
        "releases": release_states(list(releases[:_LATEST])),
        "more": max(0, releases.count() - _LATEST),
        "download_count": downloads_of(parcel, 0, 0)[1],
    }
