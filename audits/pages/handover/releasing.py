"""The officer's page: what an export discloses, whom it is released to, and who fetched it."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from audits.handover import releases
from audits.handover.exports import exports_of, reports_in, request_export
from audits.handover.fetching import Opened, fetch_as_officer
from audits.handover.models import Export, Parcel, Release
from audits.handover.showing import downloads_of, export_state, release_states
from audits.pages.base import PAGE_ROWS, page
from audits.pages.handover.forms import AuditorForm, LinkForm
from audits.reports.models import Pack, Report
from audits.reports.requests import question_of
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.accounts.address import public_address
from governance.admin.base import posted, route, saved
from governance.admin.gate import actor_of
from governance.errors import ConflictError
from governance.text import shorten_name, visible

_REFRESH_SECONDS = 1


def release_url(parcel: Parcel) -> str:
    return reverse("site:release_pack" if isinstance(parcel, Pack) else "site:release", args=[parcel.id])


def name_of(parcel: Parcel) -> str:
    return shorten_name(visible(parcel.title if isinstance(parcel, Pack) else question_of(parcel).subject), 120)


def attachment(opened: Opened) -> FileResponse:
    return FileResponse(opened.file, as_attachment=True, filename=opened.name)


def release_report(request: HttpRequest, key: UUID) -> HttpResponse:
    return _release(request, get_object_or_404(Report, id=key))


def release_pack(request: HttpRequest, key: UUID) -> HttpResponse:
    return _release(request, get_object_or_404(Pack, id=key))


def _release(request: HttpRequest, parcel: Parcel) -> HttpResponse:
    title, export = f"Release {name_of(parcel)}", exports_of(parcel).first()
    try:
        if export is None or "retry" in request.POST:
            export = request_export(actor_of(request), parcel)
    except ConflictError as error:
        return _page(request, parcel, "waiting.html", title, 409, refusal=str(error))
    if "retry" in request.POST:
        return redirect(request.path)
    if not export.is_ready:
        response = _page(request, parcel, "waiting.html", title, export=export)
        if not export.is_over:
            response.headers["Refresh"] = _REFRESH_SECONDS
        return response

    def by_link(form: LinkForm) -> HttpResponse:
        return _released(request, parcel, releases.release_by_link(actor_of(request), parcel, **form.cleaned_data))

    def by_login(form: AuditorForm) -> HttpResponse:
        name = form.cleaned_data["auditor"]
        return _released(request, parcel, releases.release_to_auditor(actor_of(request), parcel, name))

    is_login = "auditor" in request.POST
    addressee = parcel.recipient if isinstance(parcel, Pack) else question_of(parcel).recipient
    link_form = LinkForm(None if is_login else posted(request), initial={"recipient": visible(addressee or "")})
    auditor_form = AuditorForm(request.POST if is_login else None)
    if done := saved(link_form, by_link) or saved(auditor_form, by_login):
        return done
    forms = {"link_form": link_form, "auditor_form": auditor_form}
    return _page(request, parcel, "release.html", title, 200, **forms, **_facts(request, export))


def _facts(request: HttpRequest, export: Export) -> dict[str, Any]:
    parcel, reports = export.parcel, list(reports_in(export).prefetch_related("successors"))
    rows = Paginator(releases.releases_of(parcel), PAGE_ROWS).get_page(request.GET.get("page"))
    return {
        "export": export,
        "state": export_state(export),
        "reports": reports,
        "left_out": parcel.reports.count() - len(reports) if isinstance(parcel, Pack) else 0,
        "superseded": [(name_of(each), each.superseded_by) for each in reports if each.superseded_by],
        "rows": rows,
        "releases": release_states(list(rows)),
        "download_count": downloads_of(parcel, 0, 0)[1],
        "has_mail": bool(settings.CUSTODY_MAIL),
    }


def _released(request: HttpRequest, parcel: Parcel, handed: releases.Handed) -> HttpResponse:
    title = f"Released to {handed.release.recipient}"
    return _page(request, parcel, "released.html", title, release=handed.release, url=handed.url)


def _page(
    request: HttpRequest, parcel: Parcel, template: str, title: str, status: int = 200, **context: Any
) -> HttpResponse:
    is_pack = isinstance(parcel, Pack)
    frame = {
        "kicker": "Pack" if is_pack else "Report",
        "parent_url": reverse("site:pack" if is_pack else "site:report", args=[parcel.id]),
        "parcel": parcel,
        "is_pack": is_pack,
        "release_url": release_url(parcel),
        "is_local": _is_local(),
    }
    return page(request, f"handover/{template}", title, status, **frame, **context)


def _is_local() -> bool:
    host = urlsplit(public_address()).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"


def downloads(request: HttpRequest, key: UUID) -> HttpResponse:
    if (parcel := Report.objects.filter(id=key).first() or Pack.objects.filter(id=key).first()) is None:
        raise Http404
    rows = Paginator(range(downloads_of(parcel, 0, 0)[1]), PAGE_ROWS).get_page(request.GET.get("page"))
    shown, _ = downloads_of(parcel, (rows.number - 1) * PAGE_ROWS, PAGE_ROWS)
    return _page(request, parcel, "downloads.html", f"Downloads of {name_of(parcel)}", rows=rows, downloads=shown)


def fetch(request: HttpRequest, key: UUID) -> FileResponse:
    return attachment(
        fetch_as_officer(actor_of(request), get_object_or_404(Export, id=key), request.POST.get("file", ""))
    )


def letter(request: HttpRequest, key: UUID) -> FileResponse:
    release = get_object_or_404(Release, id=key)
    return attachment(fetch_as_officer(actor_of(request), release.export, "letter", release))


def revoke(request: HttpRequest, key: UUID) -> HttpResponse:
    releases.revoke(actor_of(request), release := get_object_or_404(Release, id=key))
    messages.success(
        request, f"The release to {release.recipient} is revoked. Any copy that they made stays with them."
    )
    return redirect(release_url(release.export.parcel))


_RULE = Rule.of(Permission.READ_ALL_REPORTS)
routes = [
    route("reports/<uuid:key>/release/", release_report, "release", _RULE),
    route("reports/packs/<uuid:key>/release/", release_pack, "release_pack", _RULE),
    route("handover/<uuid:key>/downloads/", downloads, "downloads", _RULE),
    route("handover/<uuid:key>/file/", require_POST(fetch), "download_export", _RULE),
    route("handover/<uuid:key>/letter/", require_POST(letter), "download_letter", _RULE),
    route("handover/<uuid:key>/revoke/", require_POST(revoke), "revoke", _RULE),
]
