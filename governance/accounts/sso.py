"""Single sign-on by OpenID Connect. The provider says who someone is; it creates no user and grants no role."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from governance.access.models import User
from governance.access.permissions import user_actor
from governance.access.tokens import digest_of
from governance.accounts.kinds import BOUND, Bound
from governance.errors import DeniedError, RefusalError
from governance.ledger.append import ledger_lock
from governance.ledger.record import record
from governance.text import shorten, visible

_TIMEOUT_SECONDS = 10

log = logging.getLogger(__name__)


class Identity(NamedTuple):
    issuer: str
    subject: str
    verified_email: str | None


def require_extra() -> None:
    if settings.CUSTODY_OIDC and not (find_spec("authlib") and find_spec("requests")):
        raise RefusalError(
            "CUSTODY_OIDC_ISSUER is set, and single sign-on needs the extra `oidc`: install custody[oidc]."
        )


def begin(request: HttpRequest, callback: str) -> HttpResponse:
    with _provider() as provider:
        response: HttpResponse = provider.authorize_redirect(request, callback)
    return response


def finish(request: HttpRequest) -> User:
    with _provider() as provider:
        token = provider.authorize_access_token(request)
        if "id_token" not in token:
            raise ValueError("the provider sent no ID token")
        claims = token["userinfo"]
        issuer, subject = claims["iss"], claims["sub"]
        if "email_verified" not in claims and "userinfo_endpoint" in provider.server_metadata:
            claims = provider.userinfo(token=token)
    return _user_for(Identity(issuer, subject, _verified_email(claims)))


def _verified_email(claims: Mapping[str, Any]) -> str | None:
    email = claims.get("email")
    return email if isinstance(email, str) and email and claims.get("email_verified") in (True, "true") else None


def _user_for(identity: Identity) -> User:
    """The address finds a user once. After that only the subject does, since addresses change hands."""
    subject, active = digest_of(json.dumps([identity.issuer, identity.subject])), User.objects.filter(is_active=True)
    with ledger_lock():
        if user := active.filter(subject=subject).first():
            return user
        if identity.verified_email is None:
            raise DeniedError("Your provider gave no e-mail address that it has verified, so you can't be matched.")
        for user in active.filter(subject=""):
            if _folded(user.email) == _folded(identity.verified_email):
                user.subject = subject
                user.save(update_fields=["subject"])
                record(user_actor(user, "admin"), BOUND, Bound(user.account_id, identity.issuer))
                return user
    shown = shorten(visible(identity.verified_email), 254)
    raise DeniedError(f"No user here is waiting for {shown} to sign in. Ask an administrator.")


def _folded(email: str) -> bytes:
    """ASCII only: Unicode's cases would make different people's addresses equal."""
    return email.encode(errors="surrogatepass").lower()


@contextmanager
def _provider() -> Iterator[Any]:
    require_extra()
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.django_client import OAuth

    if not (configured := settings.CUSTODY_OIDC):
        raise RefusalError("Single sign-on is not set up here.")
    provider: Any = OAuth().register(
        "sso",
        client_id=configured.client_id,
        client_secret=configured.client_secret,
        server_metadata_url=f"{configured.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "default_timeout": _TIMEOUT_SECONDS},
    )
    try:
        if str(named := provider.load_server_metadata()["issuer"]).rstrip("/") != configured.issuer.rstrip("/"):
            raise ValueError(f"the provider calls itself {named}, which is not CUSTODY_OIDC_ISSUER")
        yield provider
    except (AuthlibBaseError, OSError, ValueError, KeyError, RuntimeError) as error:
        # Anyone can put an `error` in the callback's address, so its words go to the log and not on our page.
        log.warning("Single sign-on failed: %s", shorten(visible(f"{type(error).__name__}: {error}"), 500))
        what = "was refused, or has expired" if isinstance(error, AuthlibBaseError) else "failed at the provider"
        raise RefusalError(f"Single sign-on {what}. Try again; Custody's log says more.") from None
