"""What the ledger records about users. These entries name them by random id, and hold no address and no link."""

import msgspec

from governance.ledger.kinds import has_no_facts

CREATED = has_no_facts("user.created")
CHANGED = has_no_facts("user.changed")
BOUND = has_no_facts("user.bound")
LINK_ISSUED = has_no_facts("link.issued")
LINK_USED = has_no_facts("link.used")


class Standing(msgspec.Struct):
    """A user after a change, and which of their fields it touched."""

    actor: str
    person: str
    roles: list[str]
    active: bool
    changed: list[str]


class Bound(msgspec.Struct):
    actor: str
    issuer: str


class LinkIssued(msgspec.Struct):
    link: str
    actor: str
    expires: str


class LinkUsed(msgspec.Struct):
    link: str
    actor: str
