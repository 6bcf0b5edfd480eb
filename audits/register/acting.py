"""Assigning a finding, commenting on it, and responding to it."""

from collections.abc import Callable
from datetime import date, timedelta

from django.utils import timezone

from audits.evidence.handling import Capacity
from audits.handling.acts import KINDS, Act, Assigned, Commented, Responded
from audits.register.files import File
from audits.register.rows import restate, writing
from governance.access.permissions import Permission, require
from governance.errors import DeniedError, UsageError
from governance.instants import moment_of
from governance.ledger.append import Actor, append
from governance.provenance.register import Register
from governance.stewardship.recording import checked_text, draft, hand_of, planned
from governance.text import in_quotes

MAX_WORDS = 4000
_FURTHEST_DAYS = 731


def act_on(actor: Actor, finding: str, permission: Permission, plan: Callable[[File], Act | None]) -> None:
    def checked(size: int) -> Act | None:
        require(actor, permission)
        return plan(File(finding, size))

    with planned(checked) as act:
        append([draft(actor, KINDS[type(act)], act)] if act else [])
    with writing() as (archive, _):
        restate(archive, [finding])


def assign(actor: Actor, finding: str, assignee: str | None, due: date | None) -> None:
    """`assignee` is the id or the name of a person or a team. Both replace what was there."""

    def plan(file: File) -> Act | None:
        party, old = _party(file.archive.register, assignee) if assignee else None, file.handling.assignment
        if (party, due) == ((old.party, old.due) if old else (None, None)):
            return None
        if due and not (old and old.due == due):
            require_ahead("The due date", due)
        return Assigned(rule=file.row.rule, place=file.place, by=hand_of(actor), party=party, due=due)

    act_on(actor, finding, Permission.ASSIGN, plan)


def comment(actor: Actor, finding: str, text: str) -> None:
    """The same words from the same person within a minute are a form that was sent twice."""

    def plan(file: File) -> Act | None:
        words = checked_text("The comment", text, most=MAX_WORDS, required=True)
        for last, _, by, time in file.dossier.of_kind(Commented)[-1:]:
            if (last.text, by) == (words, actor.id) and timezone.now() - moment_of(time) < timedelta(minutes=1):
                return None
        return Commented(rule=file.row.rule, place=file.place, by=hand_of(actor), text=words)

    act_on(actor, finding, Permission.EDIT, plan)


def respond(actor: Actor, finding: str, text: str) -> None:
    """Reports print it. With no text, withdraw it."""

    def plan(file: File) -> Act | None:
        capacity, words = require_capacity(file, actor), checked_text("The response", text, most=MAX_WORDS)
        if words == (file.handling.response.text if file.handling.response else ""):
            return None
        return Responded(rule=file.row.rule, place=file.place, by=hand_of(actor), text=words, capacity=capacity)

    act_on(actor, finding, Permission.EDIT, plan)


def require_capacity(file: File, actor: Actor) -> Capacity:
    if (capacity := file.capacity_of(actor)) is None:
        raise DeniedError(
            f"You may not answer for this finding: neither it nor {in_quotes(file.row.name)} is assigned to you."
        )
    return capacity


def require_ahead(what: str, day: date) -> None:
    if not 0 <= (day - timezone.localdate()).days <= _FURTHEST_DAYS:
        raise UsageError(f"{what}, {day.isoformat()}, must be from today to two years ahead.")


def _party(register: Register, wanted: str) -> str:
    present = [versions[-1].value for versions in register.parties.values() if not versions[-1].value.has_left]
    found = [each.id for each in present if each.id == wanted or each.name.casefold() == wanted.casefold()]
    if not found:
        raise UsageError(f"No person or team {in_quotes(wanted)} is on record, or they have left.")
    if len(found) > 1:
        raise UsageError(f"Several are called {in_quotes(wanted)}. Give one of their ids: {', '.join(found)}.")
    return found[0]
