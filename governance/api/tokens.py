from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.access.tokens import Namespaces, Scope, create_token, digest_of, revoke_tokens, tokens_of
from governance.api.access import actor_of
from governance.api.errors import ErrorSerializer
from governance.api.strict import StrictSerializer

_ERRORS = dict.fromkeys((400, 401, 403, 404, 503), ErrorSerializer)
_SCOPES = [scope.value for scope in Scope]


class TokenSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField(source="account.name")
    scopes = serializers.ListField(source="scope_list", child=serializers.ChoiceField(_SCOPES))
    job_namespaces = serializers.ListField(child=serializers.CharField())
    dataset_namespaces = serializers.ListField(child=serializers.CharField())
    created_at = serializers.DateTimeField()
    revoked_at = serializers.DateTimeField(allow_null=True)


class TokenListSerializer(serializers.Serializer[Any]):
    results = TokenSerializer(many=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="It can't be shown again.")


class TokenRequestSerializer(StrictSerializer):
    name = serializers.CharField(help_text="The producer's name, or for the scope `user` your own.")
    scopes = serializers.ListField(child=serializers.ChoiceField(_SCOPES))
    job_namespaces = serializers.ListField(child=serializers.CharField(trim_whitespace=False), default=list)
    dataset_namespaces = serializers.ListField(child=serializers.CharField(trim_whitespace=False), default=list)


class TokensView(APIView):
    rule = Rule.of(Permission.OWN_ACCOUNT)

    @extend_schema(responses={200: TokenListSerializer, **_ERRORS})
    def get(self, request: Request) -> Response:
        """Your personal tokens, or for an administrator all tokens."""
        return Response(TokenListSerializer({"results": tokens_of(actor_of(request))}).data)

    @extend_schema(request=TokenRequestSerializer, responses={201: NewTokenSerializer, **_ERRORS})
    def post(self, request: Request) -> Response:
        """Make a personal token for yourself, or as an administrator one for a producer."""
        actor, asked = actor_of(request), TokenRequestSerializer.read(request)
        within = Namespaces(asked["job_namespaces"], asked["dataset_namespaces"])
        secret = create_token(actor, asked["name"], map(Scope, asked["scopes"]), within)
        shown = TokenSerializer(tokens_of(actor).get(digest=digest_of(secret))).data
        return Response({**shown, "token": secret}, status=201, headers={"Cache-Control": "no-store"})


class TokenView(APIView):
    rule = Rule.of(Permission.OWN_ACCOUNT)

    @extend_schema(responses={204: None, **_ERRORS})
    def delete(self, request: Request, token_id: str) -> Response:
        """Revoke a token."""
        if not tokens_of(actor_of(request)).filter(id=token_id, revoked_at=None).exists():
            raise NotFound("No live token that you may revoke has this id.")
        revoke_tokens(actor_of(request), token_id)
        return Response(status=204)
