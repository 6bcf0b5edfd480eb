"""Exports, releases and downloads. A report and a pack have the same routes."""

from typing import Annotated, Any
from uuid import UUID

from django.http import FileResponse
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from msgspec import Meta
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.views import APIView

from audits.handover import fetching, releases
from audits.handover.exports import exports_of, find_parcel, request_export
from audits.handover.models import Export, Parcel
from audits.handover.showing import ExportState, FileDownload, ReleaseState, downloads_of, export_state, release_states
from audits.reports.models import Pack, Report
from governance.access.permissions import Permission, permissions_of
from governance.access.routes import Rule
from governance.api.access import actor_of
from governance.api.errors import ErrorSerializer
from governance.api.operations import operation
from governance.api.paging import Paged
from governance.api.shapes import Sent
from governance.errors import UnknownSubjectError
from governance.ledger.append import Actor
from governance.provenance.values import Shown

_OFFICERS = Rule.of(Permission.READ_ALL_REPORTS)


class NewRelease(Sent, frozen=True, kw_only=True):
    auditor: Annotated[str, Meta(description="The name of a user with the role `auditor`.")] | None = None
    recipient: Annotated[str, Meta(description="Whom a link is for.")] | None = None
    email: Annotated[str, Meta(description="Where to send the link.")] = ""
    days: Annotated[int, Meta(ge=1, le=releases.MOST_DAYS, description="How long the link lasts.")] | None = None

    def __post_init__(self) -> None:
        if (self.auditor is None) == (self.recipient is None):
            raise ValueError("Give either `auditor` or `recipient`")
        if self.auditor is not None and (self.email or self.days):
            raise ValueError("`email` and `days` are only for a link")


class Revocation(Sent, frozen=True, kw_only=True):
    release: UUID | None = None
    auditor: str | None = None

    def __post_init__(self) -> None:
        if (self.release is None) == (self.auditor is None):
            raise ValueError("Give either `release` or `auditor`")


class MadeRelease(Shown, frozen=True, kw_only=True):
    release: ReleaseState
    url: Annotated[str, Meta(description="To pass on, where no mail did. A link is given only this once.")] | None


class ReleasePage(Shown, frozen=True, kw_only=True):
    count: int
    results: list[ReleaseState]


class DownloadPage(Shown, frozen=True, kw_only=True):
    count: int
    results: list[FileDownload]


def _routes(kind: type[Parcel]) -> list[URLPattern]:
    word = kind.__name__.lower()

    class ExportView(APIView):
        rule = _OFFICERS

        @operation(f"get_{word}_export")
        def get(self, actor: Actor, key: UUID) -> ExportState:
            """The export's state, its files, and what it discloses."""
            if (export := exports_of(find_parcel(key, kind)).first()) is None:
                raise NotFound("No export has been asked for. POST here to have it made.")
            return export_state(export)

        @operation(f"make_{word}_export", 202)
        def post(self, actor: Actor, key: UUID) -> ExportState:
            """Have the export made, unless it has been. Poll until the `status` is `done` or `failed`."""
            return export_state(request_export(actor, find_parcel(key, kind)))

    class ReleasesView(APIView):
        rule = _OFFICERS

        @operation(f"list_{word}_releases")
        def get(self, actor: Actor, key: UUID, query: Paged) -> ReleasePage:
            """Its releases, newest first, with those that have ended."""
            found = releases.releases_of(find_parcel(key, kind))
            shown = release_states(list(found[query.offset : query.offset + query.limit]))
            return ReleasePage(count=found.count(), results=shown)

        @operation(f"release_{word}")
        def post(self, actor: Actor, key: UUID, body: NewRelease) -> MadeRelease:
            """Release it to an auditor, or by a link. If the export has yet to be made, this waits for it."""
            parcel = find_parcel(key, kind)
            if body.recipient is None:
                handed = releases.release_to_auditor(actor, parcel, body.auditor or "")
            else:
                days = body.days or releases.DEFAULT_DAYS
                handed = releases.release_by_link(actor, parcel, body.recipient, body.email, days)
            return MadeRelease(release=release_states([handed.release])[0], url=handed.url)

    class WithdrawalView(APIView):
        rule = _OFFICERS

        @operation(f"revoke_{word}_release")
        def post(self, actor: Actor, key: UUID, body: Revocation) -> ReleaseState:
            """Revoke a release, by its id or its auditor's name."""
            parcel = find_parcel(key, kind)
            if body.release is None:
                found = releases.auditors_release(parcel, body.auditor or "")
            elif own := releases.releases_of(parcel).filter(id=body.release).first():
                found = own
            else:
                raise UnknownSubjectError(f"The {word} has no release {body.release}.")
            releases.revoke(actor, found)
            return release_states([found])[0]

    class DownloadsView(APIView):
        rule = _OFFICERS

        @operation(f"list_{word}_downloads")
        def get(self, actor: Actor, key: UUID, query: Paged) -> DownloadPage:
            """Who fetched which file, and when; newest first."""
            shown, count = downloads_of(find_parcel(key, kind), query.offset, query.limit)
            return DownloadPage(count=count, results=shown)

    start = f"api/v1/{word}s/<uuid:key>"
    return [
        path(f"{start}/export", ExportView.as_view()),
        path(f"{start}/export/download", _file_view(word, "export", "application/zip")),
        path(f"{start}/export/letter", _file_view(word, "letter", "application/pdf")),
        path(f"{start}/releases", ReleasesView.as_view()),
        path(f"{start}/withdrawals", WithdrawalView.as_view()),
        path(f"{start}/downloads", DownloadsView.as_view()),
    ]


def _file_view(word: str, which: str, media_type: str) -> Any:
    class FileView(APIView):
        rule = Rule.of(Permission.FETCH_REPORT)
        http_method_names = ["get", "options"]  # a HEAD would be recorded as a download

        @extend_schema(
            operation_id=f"download_{word}_{which}",
            responses={
                (200, media_type): OpenApiTypes.BINARY,
                **dict.fromkeys((401, 403, 404, 409, 503), ErrorSerializer),
            },
        )
        def get(self, request: Request, key: UUID) -> FileResponse:
            """For an officer, or an auditor to whom it is released. The ledger records each download."""
            actor, exports = actor_of(request), Export.objects.filter(**{word: key})
            if release := fetching.released_to(actor).filter(export__in=exports).first():
                opened = fetching.fetch_as_auditor(actor, release, which)
            elif Permission.READ_ALL_REPORTS in permissions_of(actor) and (export := exports.first()):
                opened = fetching.fetch_as_officer(actor, export, which)
            else:
                raise NotFound(f"No {word} with this id has an export that you may fetch.")
            return FileResponse(opened.file, as_attachment=True, filename=opened.name)

    return FileView.as_view()


routes = [*_routes(Report), *_routes(Pack)]
