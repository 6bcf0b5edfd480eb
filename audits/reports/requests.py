"""Asking for a report, and fetching it."""

import hashlib
from typing import IO
from uuid import UUID

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage

from audits.reports.kinds import DOWNLOADED, Downloaded
from audits.reports.models import Report, Reports
from governance.access.permissions import AS_USER, Permission, permissions_of, require
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.measures import Kind, find_measure
from governance.chain.subjects import find_name
from governance.errors import BusyError, ConflictError, DeniedError, RefusalError, UsageError
from governance.instants import Instant
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.projector import read_facts
from governance.ledger.record import record

MAX_PURPOSE = 1000


class Question(msgspec.Struct, frozen=True, kw_only=True):
    """Stored with the request, so a new field needs a default."""

    kind: Kind = "dataset"
    subject: str
    namespace: str | None = None
    at: Instant
    since: Instant | None = None
    full: bool = False
    with_payloads: bool = False
    purpose: str | None = None
    recipient: str | None = None
    supersedes: UUID | None = None
    paper: str = "a4"


def question_of(report: Report) -> Question:
    return msgspec.json.decode(report.question, type=Question)


def visible_to(actor: Actor) -> Reports:
    """An officer sees all, an auditor those released to them, and a producer its own."""
    granted = permissions_of(actor)
    if Permission.READ_ALL_REPORTS in granted:
        return Report.objects.all()
    if Permission.FETCH_REPORT not in granted:
        return Report.objects.none()
    if AS_USER in actor.scope:
        return Report.objects.filter(releases__auditor__account_id=actor.id)
    return Report.objects.filter(requester_id=actor.id)


def request_report(actor: Actor, question: Question, ledger_size: int, file_format: Report.Format) -> Report:
    """Queue a report. Its cut is fixed now, so it says the same whenever a worker gets to it."""
    require(actor, Permission.REQUEST_REPORT)
    if question.since is not None and question.since > question.at:
        raise UsageError("`since` is later than `at`.")
    if question.with_payloads and file_format != Report.Format.PDF:
        raise UsageError("Payloads can only be attached to a PDF.")
    if len(question.purpose or "") > MAX_PURPOSE:
        raise UsageError(f"The purpose is over {MAX_PURPOSE:,} characters.")
    issued = visible_to(actor).filter(status=Report.Status.DONE, format=Report.Format.PDF)
    if question.supersedes and not issued.filter(id=question.supersedes).exists():
        raise UsageError(f"No report {question.supersedes} has been issued, so none can supersede it.")
    waiting = Report.objects.filter(requester_id=actor.id, status__in=(Report.Status.QUEUED, Report.Status.RUNNING))
    if waiting.count() >= settings.CUSTODY_MAX_WAITING_REPORTS:
        raise BusyError("Too many of your reports are waiting (CUSTODY_MAX_WAITING_REPORTS). Is a worker running?")
    cut = Cut(question.at, ledger_size)
    namespace, subject = read_facts(ledger_size, lambda: _as_recorded(Archive(cut), question))
    stored = msgspec.json.encode(msgspec.structs.replace(question, subject=subject, namespace=namespace))
    return Report.objects.create(
        requester_id=actor.id,
        via=actor.via,
        format=file_format,
        ledger_size=ledger_size,
        question=stored,
        supersedes_id=question.supersedes,
    )


def _as_recorded(archive: Archive, question: Question) -> tuple[str | None, str]:
    if question.kind == "dataset":
        return find_name(archive, question.subject, question.namespace)
    measure = find_measure(archive, question.kind, question.subject)
    measure.sources(archive)  # refuses a metric that has none
    return None, measure.name


def open_report(report: Report) -> IO[bytes]:
    """The finished file, checked against the digest that was taken when it was made."""
    try:
        file = default_storage.open(report.file)
    except OSError as error:
        raise RefusalError(f"The file of report {report.id} can't be read: {error.strerror}.") from None
    if hashlib.file_digest(file, "sha256").hexdigest() != report.sha256:
        file.close()
        raise RefusalError(f"The file of report {report.id} has changed since it was issued.")
    file.seek(0)
    return file


def download(actor: Actor, report: Report) -> IO[bytes]:
    if report.status != Report.Status.DONE:
        raise ConflictError(f"The report is {report.status}. {report.error}".strip())
    file = open_report(report)
    try:
        with ledger_lock():
            if not visible_to(actor).filter(id=report.id).exists():
                raise DeniedError("This report has not been released to you.")
            record(actor, DOWNLOADED, Downloaded(str(report.id), report.sha256))
    except BaseException:
        file.close()
        raise
    return file
