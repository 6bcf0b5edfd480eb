"""Who works on a report. A lease that isn't renewed runs out, and another worker takes over."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from audits.reports.models import Report

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3


def unattended() -> QuerySet[Report]:
    """Those that wait for a worker, or whose worker has died."""
    waiting = Report.objects.filter(status__in=(Report.Status.QUEUED, Report.Status.RUNNING))
    return waiting.filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


def claim(report_id: UUID) -> Report | None:
    if (report := unattended().filter(id=report_id).first()) is None:
        return None
    mine = unattended().filter(id=report_id, attempts=report.attempts)
    if report.attempts >= MAX_ATTEMPTS:
        error = f"It was started {MAX_ATTEMPTS} times and never finished. The worker may be running out of memory."
        mine.update(status=Report.Status.FAILED, error=error, finished_at=timezone.now())
    elif mine.update(status=Report.Status.RUNNING, attempts=F("attempts") + 1, leased_until=timezone.now() + LEASE):
        report.attempts += 1
        return report
    return None


def held(report: Report) -> QuerySet[Report]:
    """The row, as long as nobody has taken it over."""
    return Report.objects.filter(id=report.id, attempts=report.attempts, status=Report.Status.RUNNING)


@contextmanager
def renewing(report: Report) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):  # the next round tries again
                held(report).update(leased_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
