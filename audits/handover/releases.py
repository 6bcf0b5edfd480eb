"""Letting an auditor fetch a report, and ending that."""

from django.db.models import QuerySet

from audits.handover.kinds import RELEASED, WITHDRAWN, Released
from audits.handover.models import Release
from audits.reports.models import Report
from governance.access.models import User
from governance.access.permissions import Permission, Role, require
from governance.errors import ConflictError, UsageError
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.record import record
from governance.text import shorten, visible


def auditors() -> QuerySet[User]:
    return User.objects.filter(is_active=True, roles__contains=Role.AUDITOR).order_by("username")


def releases_of(report: Report) -> QuerySet[Release]:
    return report.releases.select_related("auditor").order_by("auditor__username")


def release(actor: Actor, report: Report, name: str) -> None:
    with ledger_lock():
        require(actor, Permission.READ_ALL_REPORTS)
        if report.status != Report.Status.DONE:
            raise ConflictError(f"The report is {report.status}, and only a finished one can be released.")
        if (auditor := auditors().filter(username=visible(name)).first()) is None:
            raise UsageError(f"There is no active auditor '{shorten(visible(name), 150)}'.")
        if Release.objects.get_or_create(report=report, auditor=auditor)[1]:
            record(actor, RELEASED, Released(str(report.id), report.sha256, auditor.account_id))


def withdraw(actor: Actor, report: Report, name: str) -> None:
    with ledger_lock():
        require(actor, Permission.READ_ALL_REPORTS)
        if (found := releases_of(report).filter(auditor__username=visible(name)).first()) is None:
            raise UsageError(f"The report is not released to '{shorten(visible(name), 150)}'.")
        found.delete()
        record(actor, WITHDRAWN, Released(str(report.id), report.sha256, found.auditor.account_id))
