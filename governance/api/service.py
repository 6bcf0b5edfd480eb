"""The routes that need no token. None of them says anything about the data."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from governance.access.routes import PUBLIC
from governance.api.access import BearerToken
from governance.api.errors import ErrorSerializer
from governance.ledger.storage import ledger_size


class HealthSerializer(serializers.Serializer[Any]):
    status = serializers.CharField()


class HealthView(APIView):
    authentication_classes = []
    rule = PUBLIC

    @extend_schema(responses={200: HealthSerializer, 503: ErrorSerializer})
    def get(self, request: Request) -> Response:
        """Whether the server is up and can reach its database."""
        ledger_size()
        return Response({"status": "ok"})


class SchemaView(SpectacularJSONAPIView):
    authentication_classes = []
    rule = PUBLIC


class _BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
