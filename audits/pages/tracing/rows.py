"""An item as the pages show it."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.http import urlencode

from audits.tracing.values import LineageItem
from governance.provenance.vocabulary import LAYERS, LEVEL_NAMES
from governance.text import shorten_name, visible

_LONGEST = 300
_PAGES = {"dataset": "site:dataset", "column": "site:dataset", "metric": "site:metric", "figure": "site:figure"}


class Labelled(NamedTuple):
    name: str
    namespace: str
    column: str
    type: str
    owners: str
    personal: str
    url: str | None
    query: str | None
    """That which makes it the subject of either page."""


def legible(text: str | None) -> str:
    return visible(shorten_name(text or "", _LONGEST))


def labelled(item: LineageItem) -> Labelled:
    kind = "dataset" if item.kind == "column" else item.kind
    asked = {"kind": kind, "subject": item.name, "namespace": item.namespace, "column": item.column}
    return Labelled(
        name=legible(item.name) or "(no name)",
        namespace=legible(item.namespace),
        column=legible(item.column),
        type=legible(" · ".join(filter(None, (LAYERS.get(item.layer or ""), item.type)))),
        owners=legible(", ".join(item.owners)),
        personal=LEVEL_NAMES[item.level] if item.level and item.level != "none" else "",
        url=reverse(_PAGES[item.kind], args=[item.page]) if item.page else None,
        query=urlencode({key: value for key, value in asked.items() if value is not None}) if item.page else None,
    )
