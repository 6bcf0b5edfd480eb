"""Creating and changing users."""

from collections.abc import Iterable
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet

from governance.access.actors import account_for
from governance.access.models import Account, Link, User
from governance.access.permissions import AS_USER, Permission, Role, require
from governance.access.tokens import digest_of, revoke_each
from governance.accounts.kinds import CHANGED, CREATED, Standing
from governance.errors import ConflictError, UsageError
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.projector import catch_up
from governance.ledger.record import record
from governance.stewardship.people import person_for_login
from governance.text import shorten, visible

MAX_NAME = 150
MAX_EMAIL = 254


class Change(NamedTuple):
    """None leaves a field as it is."""

    roles: Iterable[Role] | None = None
    person: str | None = None
    email: str | None = None
    active: bool | None = None
    unbind: bool = False
    """Forget who they are at the single sign-on provider."""

    seen: str | None = None
    """The user's `version_of` when the change was begun."""


def administrators() -> QuerySet[User]:
    return User.objects.filter(is_active=True, roles__contains=Role.ADMINISTRATOR)


def find_user(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(visible(name.strip()))).first():
        return user
    raise UsageError(f"There is no user '{shorten(visible(name), MAX_NAME)}'. `custody user list` shows them.")


def version_of(user: User) -> str:
    return digest_of(repr(_fields(user)))


def create_user(actor: Actor, name: str, roles: Iterable[Role], email: str = "", person: str | None = None) -> User:
    """A user with no password yet. `person` is a name or id in the register; without it, a person is added there."""
    name, email = _checked_name(name), _checked_email(email)
    catch_up()  # reading the register would do it under the lock, and keep producers waiting
    with ledger_lock():
        require(actor, Permission.MANAGE_ACCESS)
        if any(name.casefold() == each.casefold() for each in User.objects.values_list("username", flat=True)):
            raise ConflictError(f"There is already a user '{name}'.")
        user = User(
            username=name, email=email, roles=_joined(roles), account=account_for(Account.Kind.USER, name, actor)
        )
        user.party = person_for_login(actor, name, email, person)
        user.set_unusable_password()
        _save(actor, CREATED, user, [])
    return user


def change_user(actor: Actor, name: str, change: Change) -> User:
    if change.person:
        catch_up()
    with ledger_lock():
        require(actor, Permission.MANAGE_ACCESS)
        user = find_user(name)
        before, was_administrator = _fields(user), administrators().filter(pk=user.pk).exists()
        if change.seen not in (None, version_of(user)):
            raise ConflictError("Someone else has changed this user meanwhile. Open the page again to see how.")
        if change.unbind:
            user.subject = ""
        if change.roles is not None:
            user.roles = _joined(change.roles)
        if change.email is not None:
            user.email = _checked_email(change.email)
        if change.person and change.person != user.party:
            user.party = person_for_login(actor, user.username, user.email, change.person)
        if change.active is not None:
            user.is_active = change.active
        if not (changed := [field for field, value in _fields(user).items() if value != before[field]]):
            return user
        if "email" in changed or not user.is_active:
            user.subject = ""
            user.links.all().delete()
        if not user.is_active:
            user.set_unusable_password()  # ends their sessions for good
            revoke_each(actor, user.account.tokens.filter(revoked_at=None))
        _save(actor, CHANGED, user, changed)
        if was_administrator and AS_USER in actor.scope and not administrators().exists():
            raise ConflictError(f"'{user.username}' is the last active administrator. Appoint another first.")
    return user


def _save(actor: Actor, kind: str, user: User, changed: list[str]) -> None:
    others = User.objects.filter(is_active=True).exclude(pk=user.pk) if user.is_active else User.objects.none()
    if other := others.filter(party=user.party).first():
        raise ConflictError(f"That person already signs in as '{other.username}'.")
    if user.email and (other := others.filter(email__iexact=user.email).first()):
        raise ConflictError(f"The user '{other.username}' already has that e-mail address.")
    user.save()
    if administrators().exists():
        Link.objects.filter(user=None).delete()
    record(actor, kind, Standing(user.account_id, user.party, user.role_list, user.is_active, changed))


def _fields(user: User) -> dict[str, object]:
    return {
        "roles": user.roles,
        "person": user.party,
        "email": user.email,
        "active": user.is_active,
        "sso": user.subject,
    }


def _joined(roles: Iterable[Role]) -> str:
    return " ".join(sorted({role.value for role in roles}))


def _checked_name(name: str) -> str:
    name = User.normalize_username(name).strip()
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise UsageError(f"A user's name is 1 to {MAX_NAME} printable characters.")
    return name


def _checked_email(email: str) -> str:
    try:
        if email := email.strip():
            validate_email(email if email.isprintable() and len(email) <= MAX_EMAIL else "")
    except ValidationError:
        raise UsageError(f"'{shorten(visible(email), 80)}' is not an e-mail address.") from None
    return email
