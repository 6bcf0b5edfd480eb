"""Requests whose every field must be known, so that a misspelt one is never quietly ignored."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from governance.api.bodies import read_small_json
from governance.api.errors import StatusError
from governance.text import visible


class StrictSerializer(serializers.Serializer[Any]):
    @classmethod
    def read(cls, request: Request) -> dict[str, Any]:
        """The checked body, or for a GET the checked query."""
        sent = request.query_params.dict() if request.method in ("GET", "HEAD") else read_small_json(request)
        if not isinstance(sent, dict):
            raise StatusError(400, "The body must be a JSON object.")
        form = cls(data=sent)
        if unknown := sorted(sent.keys() - form.fields.keys()):
            raise serializers.ValidationError(
                {visible(each[:100]): ["There is no such field."] for each in unknown[:10]}
            )
        form.is_valid(raise_exception=True)
        return dict(form.validated_data)
