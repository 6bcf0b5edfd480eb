"""Actors: random ids in the ledger, whose names are entries of their own and can be redacted alone."""

import getpass
import os
import secrets
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from governance.access.models import Account, ActorName
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.bulk import chunks
from governance.ledger.kinds import OpenedEntry, Projected, projects
from governance.ledger.record import record
from governance.text import visible

DESCRIBED = "actor.described"


class Described(msgspec.Struct):
    actor: str
    kind: str
    name: str


class Description(NamedTuple):
    kind: str
    name: str
    entry: int


def account_for(kind: Account.Kind, name: str, by: Actor | None = None) -> Account:
    """The account of that name, introduced to the ledger by `by` (or by itself) if it is new."""
    matching = Account.objects.filter(kind=kind, name=name)
    if account := matching.first():
        return account
    with ledger_lock():
        if not (account := matching.first()):
            account = Account.objects.create(actor=secrets.token_hex(8), kind=kind, name=name)
            record(by or Actor(account.actor, "command"), DESCRIBED, Described(account.actor, kind.value, name))
    return account


def command_actor(via: str = "command") -> Actor:
    """The operating-system user who runs this process."""
    return Actor(account_for(Account.Kind.OS_USER, visible(_os_user())[:200]).actor, via)


def _os_user() -> str:
    if os.name != "posix":
        return getpass.getuser()
    import pwd  # getpass would believe $USER, which anyone can set

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return f"uid {os.getuid()}"


def describe(actors: Iterable[str], ledger_size: int) -> dict[str, Description]:
    return {
        row.actor: Description(row.kind, row.name, row.entry)
        for chunk in chunks(sorted(set(actors)))
        for row in ActorName.objects.filter(actor__in=chunk, entry__lt=ledger_size).order_by("entry")
    }


@projects(DESCRIBED)
def _project_description(entry: OpenedEntry) -> Iterator[Projected]:
    act = msgspec.json.decode(entry.body, type=Described)
    yield ActorName, (act.actor, act.kind, visible(act.name))
