"""Typed values in the OpenAPI document."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema

from governance.api.errors import ErrorSerializer
from governance.api.shapes import describe_time

F = TypeVar("F", bound=Callable[..., Any])

_REFERENCE = "#/components/schemas/{name}"
_shapes: dict[type, None] = {}


def described(
    name: str, query: type | None, body: type | None, answers: dict[int, type], media_types: Iterable[str] = ()
) -> Callable[[F], F]:
    errors = (400, 401, 403, 404, *((409, 413, 415) if body else ()), 503)
    return extend_schema(
        operation_id=name,
        parameters=_parameters(query) if query else [],
        request={"application/json": _reference(body)} if body else None,
        responses={status: _reference(shape) for status, shape in answers.items()}
        | {(200, each): OpenApiTypes.BINARY for each in media_types}
        | dict.fromkeys(errors, ErrorSerializer),
    )


def add_shapes(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """A postprocessing hook. A reference is by a class's bare name, so no two may share one."""
    _, added = msgspec.json.schema_components(_shapes, schema_hook=describe_time, ref_template=_REFERENCE)
    known = result["components"]["schemas"]
    if clashes := (known.keys() & added.keys()) | ({each.__name__ for each in _shapes} - added.keys()):
        raise ValueError(f"More than one shape is called {min(clashes)}.")
    known.update(sorted(added.items()))
    return result


def _reference(shape: type) -> dict[str, str]:
    _shapes[shape] = None
    return {"$ref": _REFERENCE.format(name=shape.__name__)}


def _parameters(query: type) -> list[OpenApiParameter]:
    schema = msgspec.json.schema(query, schema_hook=describe_time)["$defs"][query.__name__]
    return [
        OpenApiParameter(name, _without_null(each), required=name in schema["required"])
        for name, each in schema["properties"].items()
    ]


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A query string can only leave a parameter out."""
    own = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    return own | next((each for each in schema.get("anyOf", ()) if each != {"type": "null"}), {})
