"""An organisation's own dataset facets, read as tags so that the policy can map them to levels."""

from collections.abc import Iterator
from typing import Any

from governance.lineage.facets.description import Tag
from governance.lineage.facets.registry import Facet, Json, Reading
from governance.lineage.facets.shapes import text

FACET_TAGS: Facet[list[Tag]] = Facet("facet_tags", list[Tag])


def read_as_tags(sent: Any, reading: Reading) -> dict[Facet[Any], list[Tag] | None]:
    names = [each for each in reading.tag_facets if isinstance(sent, dict) and isinstance(sent.get(each), dict)]
    tags: list[Tag] = []
    for name in names:
        try:
            tags += () if sent[name].get("_deleted") is True else _tags_of(name, sent[name])
        except TypeError:
            reading.unreadable.append(name)
    return {FACET_TAGS: tags or None} if names else {}


def _tags_of(facet: str, body: Json) -> Iterator[Tag]:
    """A plain value is about the dataset, a list names columns, and an object gives a value for each column."""
    for key, value in sorted(body.items()):
        if not key.startswith("_"):
            by_column = (
                value
                if isinstance(value, dict)
                else dict.fromkeys(map(text, value), True)
                if isinstance(value, list)
                else {"": value}
            )
            for column, said in sorted(by_column.items()):
                if said is not None:
                    yield Tag(f"{facet}.{key}", text(said), "", column)
