"""Exports, releases and downloads, as the site, the API and the command show them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal, TypeVar
from uuid import UUID

import msgspec
from django.db.models import Count, Max, Q, QuerySet

from audits.handover.disclosure import Disclosed
from audits.handover.models import Download, Export, Parcel, Release, State
from audits.reports.models import Pack
from governance.access.actors import describe
from governance.instants import instant_of, moment_of
from governance.ledger.models import Redaction
from governance.ledger.projector import read_facts
from governance.ledger.storage import ledger_size
from governance.provenance.values import Shown

T = TypeVar("T")


class ExportedFile(Shown, frozen=True, kw_only=True):
    name: str
    size: int
    sha256: str | None
    """None for the manifest, which can't list itself."""


class ExportState(Shown, frozen=True, kw_only=True):
    status: str
    error: str | None
    file_name: str
    size: int | None
    sha256: str | None
    key_fingerprint: str | None
    files: tuple[ExportedFile, ...]
    discloses: tuple[Disclosed, ...]
    redacted_since: int
    """How many entries have been redacted since its reports were asked for. They may still quote those."""


class ReleaseState(Shown, frozen=True, kw_only=True):
    id: UUID
    by: Literal["link", "login"]
    recipient: str
    auditor: str | None
    pack: UUID | None
    state: State
    released_by: str
    released_at: datetime
    expires_at: datetime | None
    revoked_by: str | None
    revoked_at: datetime | None
    email: str | None
    mailed_at: datetime | None
    mail_problem: str | None
    downloads: int
    """By its recipient."""

    last_download: datetime | None


class FileDownload(Shown, frozen=True, kw_only=True):
    entry: int
    time: datetime
    who: str
    by_link: bool
    """Then `who` is whom the link was made for. Anyone who had it could have used it."""

    file: str
    report: str | None
    pack: str | None
    release: str | None
    sha256: str


def export_state(export: Export) -> ExportState:
    cut = export.parcel.ledger_size
    return ExportState(
        status=export.status,
        error=export.error or None,
        file_name=export.file_name,
        size=export.size,
        sha256=export.sha256 or None,
        key_fingerprint=export.key_fingerprint or None,
        files=msgspec.convert(export.contents, tuple[ExportedFile, ...]),
        discloses=msgspec.convert(export.disclosure, tuple[Disclosed, ...]),
        redacted_since=Redaction.objects.filter(entry__lt=cut, by_entry__gte=cut).count(),
    )


def release_states(releases: Sequence[Release]) -> list[ReleaseState]:
    return _projected(lambda size: [_release_state(each) for each in releases])


def downloads_of(parcel: Parcel, offset: int, limit: int) -> tuple[list[FileDownload], int]:
    """Newest first, from the ledger, and how many there are. A report's include those of its pack's ZIP."""

    def read(size: int) -> tuple[list[FileDownload], int]:
        found = _downloads(parcel).filter(entry__lt=size)
        rows = list(found.order_by("-entry")[offset : offset + limit])
        actors = describe((each.actor for each in rows), size)
        links = set(Release.objects.filter(actor__in={each.actor for each in rows}, auditor=None).values_list("actor"))
        shown = [
            FileDownload(
                entry=each.entry,
                time=moment_of(each.time),
                who=actors[each.actor].name if each.actor in actors else f"actor {each.actor}",
                by_link=(each.actor,) in links,
                file=each.file,
                report=each.report or None,
                pack=each.pack or None,
                release=each.release or None,
                sha256=each.sha256,
            )
            for each in rows
        ]
        return shown, found.count()

    return _projected(read)


def _projected(read: Callable[[int], T]) -> T:
    size = ledger_size()
    return read_facts(size, lambda: read(size))


def _downloads(parcel: Parcel) -> QuerySet[Download]:
    if isinstance(parcel, Pack):
        members = [str(each) for each in parcel.reports.values_list("id", flat=True)]
        return Download.objects.filter(Q(pack=str(parcel.id)) | Q(report__in=members))
    about = Q(report=str(parcel.id))
    if parcel.exports.exclude(pack=None).exists():
        about |= Q(pack=str(parcel.pack_id), file="export")
    return Download.objects.filter(about)


def _release_state(release: Release) -> ReleaseState:
    fetched = _downloads(release.export.parcel).filter(actor=release.actor)
    under_it = Q(release=str(release.id))
    if release.auditor_id:  # an auditor can also fetch a PDF from its report's page, which names no release
        direct = Q(release="", time__gte=instant_of(release.released_at))
        under_it |= direct & Q(time__lte=instant_of(release.revoked_at)) if release.revoked_at else direct
    totals = fetched.filter(under_it).aggregate(count=Count("entry"), last=Max("time"))
    return ReleaseState(
        id=release.id,
        by="login" if release.auditor_id else "link",
        recipient=release.recipient,
        auditor=release.recipient if release.auditor_id else None,
        pack=release.export.pack_id,
        state=release.state,
        released_by=release.released_by.name,
        released_at=release.released_at,
        expires_at=release.expires_at,
        revoked_by=release.revoked_by.name if release.revoked_by else None,
        revoked_at=release.revoked_at,
        email=release.email or None,
        mailed_at=release.mailed_at,
        mail_problem=release.mail_problem or None,
        downloads=totals["count"],
        last_download=moment_of(totals["last"]) if totals["count"] else None,
    )
