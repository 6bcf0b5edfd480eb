"""Asking for a waiver, and settling it. No policy lets whoever asked approve."""

import secrets
from datetime import UTC, date, datetime, time
from typing import Literal

from django.utils import timezone

from audits.evidence.handling import Waiver
from audits.handling.acts import Act, Outcome, WaiverRequested, WaiverSettled
from audits.register.acting import act_on, require_ahead, require_capacity
from audits.register.files import File
from governance.access.actors import describe
from governance.access.permissions import Permission, require
from governance.errors import ConflictError, DeniedError, UnknownSubjectError, UsageError
from governance.ledger.append import Actor
from governance.provenance.acts import Hand
from governance.provenance.wording import is_same_person
from governance.stewardship.recording import checked_reason, checked_text, hand_of
from governance.text import in_quotes

Verdict = Literal["approve", "decline", "revoke"]


def request_waiver(
    actor: Actor, finding: str, reason: str, until: date, *, later_cases: bool = False, seen: str | None = None
) -> None:
    """It is for the cases on file. `seen` is their digest as the asker saw it."""

    def plan(file: File) -> Act:
        require_capacity(file, actor)
        require_ahead("The waiver's last day", until)
        if not file.row.is_raised:
            raise ConflictError("No watched subject raises this finding now, so there is nothing to waive.")
        if any(each.waiver.status == "waiting" for each in file.handling.grants):
            raise ConflictError("A waiver of this finding already waits for approval.")
        if seen is not None and seen != file.digest:
            raise ConflictError("The finding's cases have changed since you read them. Read them again, and then ask.")
        if later_cases and file.rule.severity != "low":
            raise UsageError("Only the waiver of a rule of low severity can cover later cases.")
        return WaiverRequested(
            rule=file.row.rule,
            place=file.place,
            by=hand_of(actor),
            waiver=secrets.token_hex(6),
            reason=checked_reason(reason),
            until=datetime.combine(until, time.max, timezone.get_default_timezone()).astimezone(UTC),
            cases=tuple(sorted(each.key for each in file.cases)),
            later_cases=later_cases,
        )

    act_on(actor, finding, Permission.EDIT, plan)


def settle_waiver(actor: Actor, finding: str, waiver_id: str, verdict: Verdict, reason: str) -> None:
    """Declining one's own request withdraws it."""

    def plan(file: File) -> Act:
        waiver = next((each.waiver for each in file.handling.grants if each.waiver.id == waiver_id), None)
        if waiver is None:
            raise UnknownSubjectError(f"This finding has no waiver {in_quotes(waiver_id)}.")
        outcome = _outcome(actor, waiver, verdict, is_own=is_asker(file, waiver, hand_of(actor)))
        why = checked_text("The reason", reason, most=2000, required=verdict != "approve")
        return WaiverSettled(
            rule=file.row.rule, place=file.place, by=hand_of(actor), waiver=waiver.id, outcome=outcome, reason=why
        )

    act_on(actor, finding, Permission.EDIT, plan)


def is_asker(file: File, waiver: Waiver, hand: Hand) -> bool:
    """An operating-system user stands for nobody, so is taken for the user of the same name."""
    asker = next(each.value.by for each in file.dossier.of_kind(WaiverRequested) if each.value.waiver == waiver.id)
    names = [
        each.name.casefold() for each in describe([asker.actor, hand.actor], file.archive.cut.ledger_size).values()
    ]
    return is_same_person(asker, hand) or len(set(names)) < len(names)


def _outcome(actor: Actor, waiver: Waiver, verdict: Verdict, *, is_own: bool) -> Outcome:
    if not (is_own and verdict == "decline"):
        require(actor, Permission.APPROVE)
    if waiver.status != (needed := "in force" if verdict == "revoke" else "waiting"):
        raise ConflictError(f"This waiver is {waiver.status}, not {needed}.")
    if verdict != "approve":
        return "revoked" if verdict == "revoke" else "withdrawn" if is_own else "declined"
    if is_own:
        raise DeniedError("You asked for this waiver, so someone else must approve it.")
    if waiver.until < timezone.now():
        raise ConflictError("This waiver's last day has passed. Decline it, and have it asked for again.")
    return "approved"
