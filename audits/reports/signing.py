"""What people decide about a draft, or about all the drafts of a pack: to sign it off, seal, discard or retry it."""

from collections.abc import Iterable
from hashlib import sha256

from audits.reports.drafts import require_unredacted
from audits.reports.files import clear_away
from audits.reports.kinds import DISCARDED, SIGNED_OFF, Discarded, SignedOff
from audits.reports.models import Pack, Report, Reports, SignOff
from audits.reports.requests import check_text, question_of, require_current
from governance.access.permissions import Permission, require, user_of
from governance.errors import ConflictError, UsageError
from governance.instants import moment_of
from governance.jobs.leases import queue_again
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.models import Entry
from governance.ledger.projector import read_facts
from governance.ledger.record import record
from governance.ledger.storage import ledger_size
from governance.provenance.register import Register
from governance.text import counted, visible

STATEMENT = "I have read this draft, with its findings and limitations, and approve its issue."
MAX_NAME = 200
MAX_REASON = 1000
MAX_SIGN_OFFS = 10

Target = Report | Pack


def digest_of(reports: Iterable[Report]) -> str | None:
    """Stands for the evidence of all of a pack's drafts, as `evidence_sha256` does for one."""
    lines = sorted(f"{each.id} {each.evidence_sha256}\n" for each in reports if each.status == Report.Status.DRAFT)
    return sha256("".join(lines).encode()).hexdigest() if lines else None


def signer(actor: Actor) -> tuple[str, str] | None:
    """A user's name and title. The command line has no user, so there the name must be stated."""
    if (user := user_of(actor)) is None:
        return None
    size = ledger_size()
    party = read_facts(size, lambda: Register(size).party(user.party))
    return (party.value.name, party.value.title or "") if party else (user.username, "")


def sign_off(
    actor: Actor, target: Target, digest: str, *, name: str = "", capacity: str = "", and_seal: bool = False
) -> None:
    """`digest` says which evidence the person read."""
    check_text("name", name, MAX_NAME)
    check_text("capacity", capacity, MAX_NAME)
    known = signer(actor)
    name, capacity = visible(known[0] if known else name.strip()), visible(capacity.strip())
    with ledger_lock():
        drafts = _drafts(actor, target)
        if not name:
            raise UsageError("A sign-off is by a named person. Give the name.")
        if digest != (digest_of(drafts) if isinstance(target, Pack) else drafts[0].evidence_sha256):
            raise ConflictError("That is not the digest of the evidence that waits for a sign-off. Read it again.")
        for report in drafts:
            own = report.sign_offs.filter(signer_id=actor.id)
            if (own if known else own.filter(name=name)).exists():
                raise ConflictError(f"{name} has already signed this off.")
            if report.sign_offs.count() >= MAX_SIGN_OFFS:
                raise ConflictError(f"A report takes at most {MAX_SIGN_OFFS} sign-offs.")
            _record_sign_off(actor, report, name, capacity)
        if and_seal:
            seal(actor, target)


def _record_sign_off(actor: Actor, report: Report, name: str, capacity: str) -> None:
    pack = str(report.pack_id) if report.pack_id else None
    act = SignedOff(
        str(report.id), report.evidence_sha256, report.draft_sha256, name, capacity or None, STATEMENT, pack
    )
    entry = record(actor, SIGNED_OFF, act)
    time = moment_of(Entry.objects.values_list("recorded_at", flat=True).get(index=entry))
    report.sign_offs.add(SignOff(entry, signer_id=actor.id, name=name, capacity=capacity, signed_at=time), bulk=False)


def seal(actor: Actor, target: Target) -> None:
    """Hand it to a worker. From here on it takes no more sign-offs."""
    with ledger_lock():
        if not all(each.sign_offs.exists() for each in _drafts(actor, target)):
            raise ConflictError("Nobody has signed it off yet.")
        drafts = rows_of(target).filter(status=Report.Status.DRAFT)
        queue_again(drafts, step="", sealer_id=actor.id, sealer_via=actor.via)


def discard(actor: Actor, target: Target, reason: str) -> None:
    """For drafts and failures. The request and any sign-offs stay on record."""
    check_text("reason", reason, MAX_REASON)
    with ledger_lock():
        require(actor, Permission.SIGN_OFF)
        if not (reason := visible(reason.strip())):
            raise UsageError("Say why it is discarded.")
        if not (reports := list(rows_of(target).filter(status__in=(Report.Status.DRAFT, Report.Status.FAILED)))):
            raise ConflictError("Only a draft or a failed report can be discarded. A sealed one can be superseded.")
        for report in reports:
            record(actor, DISCARDED, Discarded(str(report.id), report.evidence_sha256 or None, reason))
            rows_of(report).update(status=Report.Status.DISCARDED, error=reason, draft_file="", evidence_file="")
    for report in reports:
        clear_away(report)


def retry(actor: Actor, target: Target) -> None:
    """Under the same cut. One that failed at its seal keeps its evidence and its sign-offs."""
    with ledger_lock():
        require(actor, Permission.REQUEST_REPORT)
        if not queue_again(rows_of(target).filter(status=Report.Status.FAILED), step=""):
            raise ConflictError("Only a report that has failed can be tried again.")


def rows_of(target: Target) -> Reports:
    return Report.objects.filter(pack=target) if isinstance(target, Pack) else Report.objects.filter(id=target.id)


def _drafts(actor: Actor, target: Target) -> list[Report]:
    """As they are now, under the ledger's lock."""
    require(actor, Permission.SIGN_OFF)
    if isinstance(target, Report) and target.pack_id:
        raise ConflictError(f"This report is signed off and sealed with the rest of its pack, {target.pack_id}.")
    reports = list(rows_of(target).exclude(status=Report.Status.DISCARDED).order_by("requested_at", "id"))
    if not (drafts := [each for each in reports if each.status == Report.Status.DRAFT]):
        raise ConflictError("There is no draft here that waits for a sign-off or a seal.")
    if others := len(reports) - len(drafts):
        raise ConflictError(
            f"The pack has {counted(others, 'report')} with no draft. Wait for each, or retry or discard it."
        )
    for report in drafts:
        require_unredacted(report)
        if earlier := question_of(report).supersedes:
            require_current(earlier)
    return drafts
