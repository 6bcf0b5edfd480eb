"""API tokens: random, stored only as a hash, limited to scopes, and revocable."""

import secrets
from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256

import msgspec
from django.db.models import Q
from django.utils import timezone

from governance.access.actors import account_for
from governance.access.models import Account, Token
from governance.errors import UsageError
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.kinds import has_no_facts
from governance.ledger.record import record
from governance.text import visible

CREATED = has_no_facts("token.created")
REVOKED = has_no_facts("token.revoked")
MAX_NAME = 200


class Scope(StrEnum):
    INGEST = "ingest"
    REPORT = "report"


class TokenChange(msgspec.Struct):
    token: str
    actor: str
    scopes: list[str]


def create_token(actor: Actor, name: str, scopes: Iterable[Scope]) -> str:
    """Grant `scopes` to the producer called `name`. Returns the token, which can't be shown again."""
    if not name.strip() or len(name) > MAX_NAME or not name.isprintable():
        raise UsageError(f"A token's name is 1 to {MAX_NAME} printable characters.")
    token_id = secrets.token_hex(6)
    secret = f"custody_{token_id}_{secrets.token_hex(32)}"
    granted = sorted({scope.value for scope in scopes})
    with ledger_lock():
        account = account_for(Account.Kind.PRODUCER, name.strip(), actor)
        Token.objects.create(id=token_id, account=account, digest=_digest(secret), scopes=" ".join(granted))
        record(actor, CREATED, TokenChange(token_id, account.actor, granted))
    return secret


def revoke_tokens(actor: Actor, name_or_id: str) -> list[Token]:
    """Revoke one token by its id, or all of a producer's by its name."""
    wanted = visible(name_or_id)
    with ledger_lock():
        tokens = list(Token.objects.filter(Q(id=wanted) | Q(account__name=wanted), revoked_at=None))
        if not tokens:
            raise UsageError(f"No live token has the name or id '{wanted}'. `custody token list` shows them.")
        for token in tokens:
            token.revoked_at = timezone.now()
            token.save(update_fields=["revoked_at"])
            record(actor, REVOKED, TokenChange(token.id, token.account_id, token.scopes.split()))
    return tokens


def authenticate(secret: str) -> Actor | None:
    live = Token.objects.filter(digest=_digest(secret), revoked_at=None)
    for account, scopes in live.values_list("account_id", "scopes"):
        return Actor(account, "http", tuple(scopes.split()))
    return None


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
