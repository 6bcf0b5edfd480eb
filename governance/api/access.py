"""Who is calling, and whether they may. A view that states no rule is closed to everyone."""

from typing import TYPE_CHECKING

from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from governance.access.permissions import require
from governance.access.routes import Rule
from governance.access.tokens import authenticate
from governance.ledger.append import Actor

if TYPE_CHECKING:  # DRF imports this module while it is importing its views
    from rest_framework.views import APIView


class BearerToken(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated(
                "Send `Authorization: Bearer TOKEN`. `custody token create` makes a token."
            )
        if (actor := authenticate(secret.strip())) is None:
            raise exceptions.AuthenticationFailed("The token is unknown, or has been revoked.")
        return None, actor

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="custody"'


class KeepsToRule(permissions.BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not isinstance(rule := getattr(view, "rule", None), Rule):
            return False
        if (needed := rule.needed(request.method)) is not None:
            require(actor_of(request), needed)
        return True


def actor_of(request: Request) -> Actor:
    if not isinstance(request.auth, Actor):
        raise exceptions.NotAuthenticated
    return request.auth
