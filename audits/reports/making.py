"""Making one report: evidence, pages, seal, and a single issue."""

from collections import Counter
from hashlib import sha256

import msgspec
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from audits.assembly.evidence import evidence_for
from audits.assembly.proofs import prove
from audits.evidence import attachments
from audits.evidence.conclusions import SEVERITIES, Evidence, cited_entries
from audits.reports.kinds import ISSUED, Issued
from audits.reports.models import Report
from audits.reports.reliance import record_reliance
from audits.reports.requests import Question, question_of
from governance.access.models import Account
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.measures import find_any
from governance.instants import stamp
from governance.jobs.leases import held
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.format.keys import certificate_fingerprint
from governance.ledger.format.note import PublicKey
from governance.ledger.keyring import keyring_for
from governance.ledger.keys import public_keys
from governance.ledger.models import Head
from governance.ledger.projector import read_facts
from governance.ledger.record import record

EARLIER_REPORTS = 20
"""How many earlier reports' checkpoints a report proves itself consistent with."""

_REQUESTER = {
    Account.Kind.OS_USER: "operating-system user",
    Account.Kind.PRODUCER: "API token",
    Account.Kind.USER: "user",
}


def make(report: Report) -> None:
    question = question_of(report)

    def gather() -> Evidence:
        archive = Archive(Cut(question.at, report.ledger_size))
        subject = find_any(archive, question.kind, question.subject, question.namespace)
        limit = settings.CUSTODY_MAX_VERSIONS
        return evidence_for(archive, subject, limit=limit, since=question.since, full=question.full)

    evidence = read_facts(report.ledger_size, gather)
    encoded = evidence.encode()
    is_sealed = report.format == Report.Format.PDF
    content = _sealed(report, question, evidence, encoded) if is_sealed else encoded
    file = default_storage.save(f"{report.id}.{report.format}", ContentFile(content))
    digest, counts = sha256(content).hexdigest(), Counter(each.severity for each in evidence.findings)
    with ledger_lock():
        is_mine = held(report).update(
            status=Report.Status.DONE,
            finished_at=timezone.now(),
            file=file,
            sha256=digest,
            findings={severity: counts[severity] for severity in SEVERITIES},
        )
        if is_mine and is_sealed:
            issued = Issued(
                report=str(report.id),
                dataset=evidence.subject.dataset,
                metric=evidence.subject.metric.name if evidence.subject.metric else None,
                figure=evidence.subject.figure.id if evidence.subject.figure else None,
                at=stamp(question.at),
                checkpoint=evidence.ledger.checkpoint,
                sha256=digest,
                evidence_sha256=sha256(encoded).hexdigest(),
                with_payloads=question.with_payloads,
                supersedes=str(question.supersedes) if question.supersedes else None,
            )
            record(Actor(report.requester_id, report.via), ISSUED, issued)
            record_reliance(report, evidence)
    if not is_mine:
        default_storage.delete(file)


def _sealed(report: Report, question: Question, evidence: Evidence, encoded: bytes) -> bytes:
    from audits.render.pdf.document import Style, render
    from audits.render.pdf.packaging import attach, seal

    earlier = Report.objects.filter(status=Report.Status.DONE, format=Report.Format.PDF)
    sizes = earlier.filter(ledger_size__lte=report.ledger_size).order_by("-finished_at").values_list("ledger_size")
    cited = cited_entries(msgspec.json.decode(encoded))
    proven = prove(
        cited, report.ledger_size, {size for (size,) in sizes[:EARLIER_REPORTS]}, with_payloads=question.with_payloads
    )
    certificate = public_keys().seal_certificates[-1]
    issue = attachments.Issue(
        format="custody-issue/1",
        report_id=str(report.id),
        issued_at=timezone.now().replace(microsecond=0),
        organisation=settings.CUSTODY_ORGANISATION or None,
        requested_by=f"{report.requester.name} ({_REQUESTER[Account.Kind(report.requester.kind)]})",
        purpose=question.purpose,
        supersedes=str(question.supersedes) if question.supersedes else None,
        evidence_sha256=sha256(encoded).hexdigest(),
        ledger_key_fingerprint=PublicKey.parse(proven.proofs.ledger_key).fingerprint,
        seal_certificate_sha256=certificate_fingerprint(certificate),
        entries_proved=len(cited),
        with_payloads=question.with_payloads,
    )
    files = {
        attachments.EVIDENCE: encoded,
        attachments.CHECKPOINT: str(proven.checkpoint).encode(),
        attachments.PROOFS: msgspec.json.encode(proven.proofs),
        attachments.ISSUE: msgspec.json.encode(issue),
    }
    if question.with_payloads:
        files[attachments.PAYLOADS] = msgspec.json.encode(proven.payloads)
    pages = render(
        evidence, issue, Style(question.paper, settings.CUSTODY_HANDLING_MARK, tuple(settings.CUSTODY_FONTS))
    )
    return seal(attach(pages, files, issue), keyring_for(Head.objects.get()).seal_key_pem, certificate)
