"""The link that creates the first administrator."""

from collections.abc import Iterable
from datetime import timedelta

from governance.access.actors import command_actor
from governance.access.models import Link, User
from governance.access.permissions import Role
from governance.accounts.links import Issued, SpentLinkError, live_link, new_link
from governance.accounts.users import administrators, create_user
from governance.ledger.append import ledger_lock
from governance.ledger.projector import catch_up

LIFETIME = timedelta(days=1)


def setup_link() -> Issued | None:
    """A new one in place of any earlier, unless there is an administrator."""
    if administrators().exists():
        return None
    Link.objects.filter(user=None).delete()
    return new_link(None, "setup", LIFETIME)[1]


def create_first_user(digest: str, name: str, email: str, roles: Iterable[Role], password_hash: str) -> User:
    """In the name of whoever runs the server, since they were the one to be shown the link."""
    catch_up()
    with ledger_lock():
        if live_link(digest).user_id is not None or administrators().exists():
            raise SpentLinkError
        user = create_user(command_actor("setup"), name, {Role.ADMINISTRATOR, *roles}, email)
        user.password = password_hash
        user.save(update_fields=["password"])
    return user
