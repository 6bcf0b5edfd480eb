"""Reading a draft, and what ties its seal to the evidence that was signed off."""

from typing import IO

import msgspec

from audits.evidence.attachments import Signature
from audits.reports.files import open_checked
from audits.reports.kinds import PREVIEWED, SIGNED_OFF, Downloaded, SignedOff
from audits.reports.models import Report
from governance.access.models import Account
from governance.errors import ConflictError, RefusalError
from governance.instants import moment_of
from governance.ledger.append import Actor
from governance.ledger.format.leaf import split_payload
from governance.ledger.integrity import checked_payload
from governance.ledger.keyring import keyring_for
from governance.ledger.models import Head, Redaction
from governance.ledger.record import record
from governance.ledger.storage import entries_at

_KINDS = {Account.Kind.OS_USER.value: "operating-system user", Account.Kind.PRODUCER.value: "API token"}


def described(account: Account) -> str:
    return f"{account.name} ({_KINDS.get(account.kind, account.kind)})"


def is_redacted(report: Report) -> bool:
    """Whether something that the draft may quote has been erased from the ledger since."""
    if report.drafted_size is None:
        return False
    return Redaction.objects.filter(by_entry__gte=report.drafted_size, entry__lt=report.ledger_size).exists()


def require_unredacted(report: Report) -> None:
    if is_redacted(report):
        raise ConflictError(
            "An entry was redacted after this draft was made, and the draft may still quote it. "
            "Discard it, and ask again."
        )


def open_draft(actor: Actor, report: Report) -> IO[bytes]:
    """For a report that the actor may see."""
    if report.status != Report.Status.DRAFT:
        raise ConflictError(f"The report is not a draft: its status is `{report.status}`.")
    require_unredacted(report)
    file = open_checked(report, report.draft_file, report.draft_sha256)
    try:
        record(actor, PREVIEWED, Downloaded(str(report.id), report.draft_sha256))
    except BaseException:
        file.close()
        raise
    return file


def signed_evidence(report: Report) -> bytes:
    require_unredacted(report)
    with open_checked(report, report.evidence_file, report.evidence_sha256) as file:
        return file.read()


def signatures_of(report: Report) -> tuple[Signature, ...]:
    """As the ledger has them. Each must be of this very report and evidence."""
    keyring, found = keyring_for(Head.objects.get()), []
    listed = [each.entry for each in report.sign_offs.all()]
    for entry in entries_at(listed):
        if entry.kind != SIGNED_OFF or (payload := checked_payload(entry, keyring)) is None:
            continue
        act = msgspec.json.decode(split_payload(payload)[1], type=SignedOff)
        if (act.report, act.evidence_sha256) == (str(report.id), report.evidence_sha256):
            signature = Signature(
                name=act.name,
                capacity=act.capacity,
                account=described(Account.objects.get(actor=entry.actor)),
                signed_at=moment_of(entry.recorded_at).replace(microsecond=0),
                statement=act.statement,
                evidence_sha256=act.evidence_sha256,
                entry=entry.position,
            )
            found.append(signature)
    if not found or len(found) != len(listed):
        raise RefusalError("The ledger doesn't hold its sign-offs for this evidence. Discard it, and ask again.")
    return tuple(found)
