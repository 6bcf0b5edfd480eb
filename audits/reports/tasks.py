"""The Celery tasks that make reports, and the ways to set them going."""

import logging
import time
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils import timezone
from kombu.exceptions import KombuError

from audits.reports import leases
from audits.reports.making import make
from audits.reports.models import Report
from governance.errors import BusyError, RefusalError
from governance.site.celery import app
from governance.text import visible

PATIENCE_SECONDS = 5.0
"""How long a command waits for a worker before it does the work itself."""

log = logging.getLogger(__name__)


@app.task(name="audits.make_report")
def make_report(report_id: str) -> None:
    """Safe to send any number of times: only the holder of the lease works, and only one of those issues."""
    if (report := leases.claim(UUID(report_id))) is None:
        return
    try:
        with leases.renewing(report):
            make(report)
    except (BusyError, OperationalError, InterfaceError) as error:
        log.warning("Report %s will be tried again: %s", report.id, error)
    except RefusalError as error:
        _fail(report, str(error))
    except OSError as error:
        _fail(report, f"A file could not be read or written: {error.strerror or error}.")
    except Exception as error:
        log.exception("Report %s crashed", report.id)
        _fail(report, f"Custody crashed while making it ({type(error).__name__}). The worker's log says where.")


@app.task(name="audits.sweep_reports")
def sweep_reports() -> None:
    for report_id in leases.unattended().order_by("requested_at").values_list("id", flat=True)[:10]:
        make_report.apply_async((str(report_id),), expires=10)


def wake(report: Report) -> bool:
    """Tell a worker, if there is a broker to tell it by. Otherwise the next sweep finds the row."""
    if settings.CUSTODY_EMBEDDED_WORKER:
        return False
    try:
        make_report.apply_async((str(report.id),), retry=False)
    except KombuError as error:
        log.warning(
            "The broker can't be reached (%s), so report %s waits for a sweep.", type(error).__name__, report.id
        )
        return False
    return True


def see_through(report: Report) -> Report:
    """Wait for a report. With no broker, or no worker that takes it up, run its task in this process."""
    own_turn = time.monotonic() + (PATIENCE_SECONDS if wake(report) else 0)
    while report.status not in (Report.Status.DONE, Report.Status.FAILED):
        if time.monotonic() >= own_turn:
            make_report.apply((str(report.id),), throw=True)
            own_turn = time.monotonic() + 1
        else:
            time.sleep(0.1)
        report.refresh_from_db()
    return report


def _fail(report: Report, error: str) -> None:
    error = "\n".join(map(visible, error.split("\n")))
    leases.held(report).update(status=Report.Status.FAILED, error=error, finished_at=timezone.now())
