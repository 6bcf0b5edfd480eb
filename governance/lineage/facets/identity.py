"""Other names of a dataset, and changes to its existence."""

import re

from governance.lineage.facets.registry import Json, Place, Reading, Value, facet
from governance.lineage.facets.shapes import items, name_in, required, text
from governance.lineage.names import Name

_STORAGE = re.compile(r"(?:s3[an]?|gs|hdfs|file|dbfs|abfss?|wasbs?|oss|adl)(?::|$)")


class Symlink(Value, frozen=True):
    target: Name
    is_location: bool


class Lifecycle(Value, frozen=True):
    change: str
    previous: Name | None


def is_storage(name: Name) -> bool:
    return bool(_STORAGE.match(name.namespace))


@facet(Place.DATASET, "symlinks")
def SYMLINKS(body: Json, reading: Reading) -> list[Symlink]:
    links = [(name_in(each), text(each.get("type")).upper()) for each in items(body.get("identifiers"))]
    return [Symlink(name, kind == "LOCATION" or (kind != "TABLE" and is_storage(name))) for name, kind in links]


@facet(Place.DATASET, "lifecycleStateChange")
def LIFECYCLE(body: Json, reading: Reading) -> Lifecycle:
    previous = body.get("previousIdentifier")
    return Lifecycle(required(body["lifecycleStateChange"]).upper(), name_in(previous) if previous else None)
