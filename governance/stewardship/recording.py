"""Writing people's acts, so that what was checked still holds when they are appended."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import TypeVar

import msgspec

from governance.access.permissions import Permission, require, user_of
from governance.errors import ConflictError, UsageError
from governance.ledger.append import Actor, Draft, ledger_lock
from governance.ledger.masking import mask_json
from governance.ledger.models import Entry
from governance.ledger.projector import catch_up, read_facts
from governance.ledger.storage import ledger_size
from governance.lineage.intake import EVENT
from governance.provenance.acts import Body, Hand
from governance.provenance.register import B, Register, Registered

MAX_LINE = 500
MAX_TEXT = 10_000
_FURTHEST_AHEAD = timedelta(days=5 * 366)

T = TypeVar("T")


def draft(actor: Actor, kind: str, body: Body) -> Draft:
    data, masked = mask_json(msgspec.json.encode(body))
    return Draft.of(actor, kind, data, masked=masked)


def hand_of(actor: Actor) -> Hand:
    return Hand(actor=actor.id, person=user.party if (user := user_of(actor)) else None)


@contextmanager
def planned(plan: Callable[[int], T]) -> Iterator[T]:
    """Holds the ledger's lock, with what `plan` makes of the ledger's size.

    A plan for many datasets takes long, and would keep producers waiting. So it is made before the lock is taken,
    and again under it only if something other than an event has come since.
    """
    size = ledger_size()
    found = read_facts(size, lambda: plan(size))
    with ledger_lock() as head:
        if Entry.objects.filter(index__gte=size).exclude(kind=EVENT).exists():
            catch_up()
            found = plan(head.size)
        yield found
    catch_up()


@contextmanager
def registering(actor: Actor, permission: Permission) -> Iterator[Register]:
    """Holds the ledger's lock, with the register as it stands."""
    with planned(Register) as register:
        require(actor, permission)
        yield register


def require_unchanged(versions: list[Registered[B]], seen: int | None, register: Register) -> None:
    if seen is not None and versions and (latest := versions[-1]).entry >= seen:
        who, _ = register.name_of(Hand(actor=latest.actor))
        raise ConflictError(f"{who} changed this while you were editing it, so nothing was saved.")


def checked_text(what: str, text: str, *, most: int = MAX_LINE, required: bool = False) -> str:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if required and not text:
        raise UsageError(f"{what} is missing.")
    if len(text) > most:
        raise UsageError(f"{what} is over {most:,} characters.")
    return text


def checked_reason(reason: str) -> str:
    return checked_text("The reason", reason, most=2000, required=True)


def checked_since(since: datetime | None) -> datetime | None:
    if since and not datetime(1970, 1, 2, tzinfo=UTC) <= since <= datetime.now(UTC) + _FURTHEST_AHEAD:
        raise UsageError(f"The date {since.date().isoformat()} is before 1970, or over five years ahead.")
    return since and since.astimezone(UTC)
