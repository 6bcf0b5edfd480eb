"""One-time links that set a password. Only a hash of each is stored."""

import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from axes.utils import reset as reset_failures
from django.utils import timezone

from governance.access.models import Link, User
from governance.access.permissions import Permission, require, user_actor
from governance.access.tokens import digest_of
from governance.accounts.address import public_address
from governance.accounts.kinds import LINK_ISSUED, LINK_USED, LinkIssued, LinkUsed
from governance.accounts.users import find_user
from governance.errors import ConflictError, RefusalError
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.record import record

ISSUED_FOR = timedelta(days=3)


class Issued(NamedTuple):
    url: str
    expires_at: datetime

    @property
    def until(self) -> str:
        return f"{timezone.localtime(self.expires_at):%Y-%m-%d %H:%M %Z}"


class SpentLinkError(RefusalError):
    def __init__(self) -> None:
        super().__init__("This link has been used, has been replaced, or has expired. Ask for a new one.")


def issue_link(actor: Actor, name: str) -> Issued:
    """Replaces the user's earlier links. Their password holds until it is used."""
    with ledger_lock():
        require(actor, Permission.MANAGE_ACCESS)
        if not (user := find_user(name)).is_active:
            raise ConflictError(f"The user '{user.username}' is deactivated.")
        user.links.all().delete()
        link, issued = new_link(user, "password", ISSUED_FOR)
        record(actor, LINK_ISSUED, LinkIssued(_id(link), user.account_id, f"{link.expires_at:%Y-%m-%dT%H:%M:%SZ}"))
    return issued


def new_link(user: User | None, page: str, lifetime: timedelta) -> tuple[Link, Issued]:
    key, now = secrets.token_hex(24), timezone.now()
    Link.objects.filter(expires_at__lte=now).delete()
    link = Link.objects.create(digest=digest_of(key), user=user, expires_at=now + lifetime)
    return link, Issued(f"{public_address()}/admin/{page}/?key={key}", link.expires_at)


def live_link(digest: str) -> Link:
    if link := Link.objects.filter(digest=digest, expires_at__gt=timezone.now()).first():
        return link
    raise SpentLinkError


def use_link(digest: str, password_hash: str) -> User:
    """The caller hashes the password, which is too slow to do under the ledger's lock."""
    with ledger_lock():
        link = live_link(digest)
        if (user := link.user) is None:
            raise SpentLinkError
        user.password = password_hash
        user.save(update_fields=["password"])
        record(user_actor(user, "admin"), LINK_USED, LinkUsed(_id(link), user.account_id))
        user.links.all().delete()
        reset_failures(username=user.username)
    return user


def _id(link: Link) -> str:
    return link.digest[:12]
