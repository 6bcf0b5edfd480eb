"""What a dataset is, and whose."""

from collections.abc import Iterator
from typing import Any

from governance.lineage.facets.registry import Facet, Json, Place, Reading, Value, facet
from governance.lineage.facets.shapes import items, required, text

IS_DECLARED: Facet[bool] = Facet("is_declared", bool)
"""A manifest or a person said it, and not a producer."""

VALID_FROM: Facet[int] = Facet("valid_from", int)
"""The instant from which a person's declaration holds."""

SOURCE_SYSTEM: Facet[str] = Facet("source_system", str)


class Column(Value, frozen=True):
    name: str
    """With dots between the parts of a nested one."""
    type: str
    description: str


class Owner(Value, frozen=True):
    name: str
    type: str


class Tag(Value, frozen=True):
    key: str
    value: str
    source: str
    field: str


class DatasetType(Value, frozen=True):
    type: str
    subtype: str


class Catalog(Value, frozen=True):
    framework: str
    type: str
    name: str


@facet(Place.DATASET, "schema")
def SCHEMA(body: Json, reading: Reading) -> list[Column]:
    return list(_columns(body.get("fields"), ""))


def _columns(fields: Any, prefix: str) -> Iterator[Column]:
    for field in items(fields):
        name = prefix + text(field["name"])
        yield Column(name, text(field.get("type")), text(field.get("description")))
        if nested := field.get("fields"):
            yield from _columns(nested, name + ".")


def read_owners(body: Json) -> list[Owner]:
    return sorted(
        {Owner(text(each["name"]), text(each.get("type"))) for each in items(body.get("owners")) if each["name"]}
    )


def read_tags(body: Json) -> list[Tag]:
    return [
        Tag(text(each["key"]), text(each.get("value")), text(each.get("source")), text(each.get("field")))
        for each in items(body.get("tags"))
    ]


@facet(Place.DATASET, "ownership")
def OWNERS(body: Json, reading: Reading) -> list[Owner]:
    return read_owners(body)


@facet(Place.DATASET, "tags")
def TAGS(body: Json, reading: Reading) -> list[Tag]:
    return read_tags(body)


@facet(Place.DATASET, "documentation")
def DOCUMENTATION(body: Json, reading: Reading) -> str:
    return text(body.get("description"))


@facet(Place.DATASET, "datasetType")
def DATASET_TYPE(body: Json, reading: Reading) -> DatasetType:
    return DatasetType(required(body["datasetType"]).upper(), text(body.get("subType")).upper())


@facet(Place.DATASET, "catalog")
def CATALOG(body: Json, reading: Reading) -> Catalog:
    return Catalog(text(body.get("framework")), text(body.get("type")), text(body.get("name")))
