"""Giving out an export's files. Each download is an entry, made under the same lock as the check that allows it."""

from collections.abc import Callable
from datetime import timedelta
from typing import IO, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from audits.handover.kinds import Fetched
from audits.handover.models import Export, Release
from audits.handover.stored import Stored, find_file
from audits.reports.kinds import DOWNLOADED
from governance.access.permissions import AS_USER, Permission, permissions_of, require
from governance.access.tokens import digest_of
from governance.errors import ConflictError, DeniedError, RefusalError
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.record import record

DOWNLOADS_AN_HOUR, DOWNLOADS_IN_ALL = 60, 1000
"""By one link."""

_HOUR = timedelta(hours=1)


class Opened(NamedTuple):
    file: IO[bytes]
    name: str


class DeadLinkError(RefusalError):
    """It says the same of a link that never was, so that a guess learns nothing."""

    def __init__(self) -> None:
        super().__init__("This link has expired, has been revoked, or is incomplete. Ask the sender for a new one.")


class OverusedLinkError(RefusalError):
    def __init__(self, message: str, wait: timedelta | None = None) -> None:
        super().__init__(message)
        self.wait = wait


def live_link(key: str) -> Release:
    if (found := Release.objects.filter(digest=digest_of(key)).first()) and found.state == "live":
        return found
    raise DeadLinkError


def released_to(actor: Actor) -> QuerySet[Release]:
    """An auditor's own, newest first."""
    if AS_USER not in actor.scope or Permission.FETCH_REPORT not in permissions_of(actor):
        return Release.objects.none()
    return Release.objects.filter(auditor__account_id=actor.id, revoked_at=None).order_by("-released_at", "id")


def fetch_by_link(key: str, which: str) -> Opened:
    _count(release := live_link(key))  # so that a refusal costs no reading of the file

    def allow() -> None:
        _count(current := live_link(key))
        current.save(update_fields=["downloads", "hour_began", "downloads_in_hour"])

    return _fetch(Actor(release.actor, "link"), release.export, which, release, allow)


def fetch_as_auditor(actor: Actor, release: Release, which: str) -> Opened:
    def allow() -> None:
        if not released_to(actor).filter(id=release.id).exists():
            raise DeniedError("This has not been released to you.")

    return _fetch(actor, release.export, which, release, allow)


def fetch_as_officer(actor: Actor, export: Export, which: str, release: Release | None = None) -> Opened:
    """With a `release`, the letter is the one that is addressed to its recipient."""
    if not export.is_ready:
        raise ConflictError(f"The export is {export.status}. {export.error}".strip())
    return _fetch(actor, export, which, release, lambda: require(actor, Permission.READ_ALL_REPORTS))


def _fetch(actor: Actor, export: Export, which: str, release: Release | None, allow: Callable[[], None]) -> Opened:
    stored = find_file(export, which, release)
    file = stored.open()
    try:
        with ledger_lock():
            allow()
            record(actor, DOWNLOADED, _fetched(export, stored, release))
    except BaseException:
        file.close()
        raise
    return Opened(file, stored.name)


def _fetched(export: Export, stored: Stored, release: Release | None) -> Fetched:
    return Fetched(
        report=str(stored.report.id) if stored.report else None,
        sha256=stored.sha256,
        file=stored.kind,
        pack=str(export.pack_id) if export.pack_id else None,
        release=str(release.id) if release else None,
    )


def _count(link: Release) -> None:
    now = timezone.now()
    if link.downloads >= DOWNLOADS_IN_ALL:
        raise OverusedLinkError(f"This link has had its {DOWNLOADS_IN_ALL:,} downloads. Ask the sender for a new one.")
    if link.hour_began is None or link.hour_began + _HOUR <= now:
        link.hour_began, link.downloads_in_hour = now, 0
    if link.downloads_in_hour >= DOWNLOADS_AN_HOUR:
        again = link.hour_began + _HOUR
        message = f"This link allows {DOWNLOADS_AN_HOUR} downloads an hour."
        raise OverusedLinkError(f"{message} Try again after {timezone.localtime(again):%H:%M %Z}.", again - now)
    link.downloads, link.downloads_in_hour = link.downloads + 1, link.downloads_in_hour + 1
