from typing import Any

import msgspec
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.access import actor_of
from governance.api.bodies import Body, OverLimitError
from governance.api.errors import ErrorSerializer, StatusError
from governance.connectors.sheet import limits
from governance.connectors.sheet.downloads import download
from governance.connectors.sheet.importer import Upload, import_sheet
from governance.connectors.sheet.writing import MEDIA_TYPES
from governance.lineage.limits import BadEventError
from governance.text import in_quotes

_ERRORS = dict.fromkeys((401, 503), ErrorSerializer)


class SheetImportQuery(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(default=False, help_text="Say what would change, and record nothing.")
    create = serializers.BooleanField(default=False, help_text="Create unknown datasets and columns.")  # type: ignore[assignment]
    reason = serializers.CharField(default="", allow_blank=True, max_length=2000)
    name = serializers.CharField(default="", allow_blank=True, help_text="The file's, for the default reason.")
    namespace = serializers.CharField(default="", allow_blank=True, help_text="For the rows that give none.")
    seen = serializers.IntegerField(default=None, min_value=0, help_text="The `ledger_size` of a dry run.")


class SheetExportQuery(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(MEDIA_TYPES), default="csv")
    mine = serializers.BooleanField(default=False, help_text="Only the datasets assigned to you or your teams.")


class SheetPlaceSerializer(serializers.Serializer[Any]):
    sheet = serializers.CharField(allow_null=True)
    row = serializers.IntegerField()
    column = serializers.CharField(help_text="Its letter; empty for the whole row.")
    heading = serializers.CharField()


class SheetEffectSerializer(serializers.Serializer[Any]):
    dataset = inline_serializer("SheetDataset", {"namespace": serializers.CharField(), "name": serializers.CharField()})
    change = serializers.CharField()
    since = serializers.DateTimeField(allow_null=True)


class SheetUnknownSerializer(serializers.Serializer[Any]):
    place = SheetPlaceSerializer()
    namespace = serializers.CharField()
    dataset = serializers.CharField()
    column = serializers.CharField(allow_null=True)
    near = serializers.ListField(child=serializers.CharField())


class SheetPersonSerializer(serializers.Serializer[Any]):
    place = SheetPlaceSerializer()
    name = serializers.CharField()
    near = serializers.ListField(child=serializers.CharField())


class SheetProblemSerializer(serializers.Serializer[Any]):
    place = SheetPlaceSerializer()
    message = serializers.CharField()
    denied = serializers.BooleanField()


class SheetResultSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="In a sentence. A file that can't be read at all gets only this.")
    imported = serializers.BooleanField()
    ledger_size = serializers.IntegerField()
    rows = serializers.IntegerField()
    applied = SheetEffectSerializer(many=True)
    waiting = SheetEffectSerializer(many=True)
    requests = serializers.ListField(child=serializers.CharField())
    unknown = SheetUnknownSerializer(many=True)
    new_people = SheetPersonSerializer(many=True)
    problems = SheetProblemSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())


class SheetsView(APIView):
    rule = Rule(Permission.READ, Permission.EDIT)

    @extend_schema(
        operation_id="sheets_export",
        parameters=[SheetExportQuery],
        responses={
            **{(200, each): OpenApiTypes.BINARY for each in MEDIA_TYPES.values()},
            **dict.fromkeys((400, 403), ErrorSerializer),
            **_ERRORS,
        },
    )
    def get(self, request: Request) -> FileResponse:
        """The register, in the shape that an import reads."""
        asked = _asked(request, SheetExportQuery)
        return download(actor_of(request), asked["format"], mine=asked["mine"])

    @extend_schema(
        operation_id="sheets_import",
        parameters=[SheetImportQuery],
        request=dict.fromkeys(MEDIA_TYPES.values(), OpenApiTypes.BINARY),
        responses={
            **dict.fromkeys((200, 400, 403), SheetResultSerializer),
            **dict.fromkeys((409, 413, 415), ErrorSerializer),
            **_ERRORS,
        },
    )
    def post(self, request: Request) -> Response:
        """Import a register, all or nothing. The body is the CSV or XLSX file itself."""
        asked = _asked(request, SheetImportQuery)
        upload = Upload(asked.pop("name"), _file(request), asked.pop("namespace"))
        result = import_sheet(actor_of(request), upload, **asked)
        shown = msgspec.to_builtins(result)
        status = 403 if result.is_denied else 400 if result.obstacles(create=asked["create"]) else 200
        return Response({"detail": shown.pop("summary"), **shown}, status=status)


def _asked(request: Request, shape: type[serializers.Serializer[Any]]) -> dict[str, Any]:
    """A misspelt or empty `dry_run` must not be taken for an import."""
    query = shape(data=request.query_params.dict())
    if unknown := request.query_params.keys() - query.fields.keys():
        raise StatusError(400, f"There is no parameter {in_quotes(min(unknown))}. Use: {', '.join(query.fields)}.")
    query.is_valid(raise_exception=True)
    return dict(query.validated_data)


def _file(request: Request) -> bytes:
    if request.content_type.lower().startswith("multipart/"):
        raise StatusError(415, "Send the file itself as the body, as `curl --data-binary @FILE` does, and not a form.")
    try:
        return Body(request, limits.MAX_BYTES).whole()
    except OverLimitError:
        raise StatusError(413, limits.TOO_LARGE) from None
    except BadEventError as error:
        raise StatusError(400, f"The body can't be read: {error}.") from None
