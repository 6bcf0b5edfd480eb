"""Every route that the URL resolver knows."""

import re
from typing import NamedTuple

from django.urls import URLResolver, get_resolver

_PARAMETER = re.compile(r"\(\?P<\w+>[^)]*\)|<(?:(\w+):)?\w+>")
_SAMPLES = {"int": "999999", "uuid": "00000000-0000-4000-8000-000000000000"}


class Route(NamedTuple):
    shape: str
    """Its path, with `*` for each parameter."""

    path: str
    """One that leads to it, and names nothing that exists."""

    view: object

    @property
    def is_api(self):
        return hasattr(self.view, "cls")


def all_routes(resolver=None, prefix="/"):
    for each in (resolver or get_resolver()).url_patterns:
        pattern = prefix + str(each.pattern).strip("^$")
        if isinstance(each, URLResolver):
            yield from all_routes(each, pattern)
        else:
            path = _PARAMETER.sub(lambda match: _SAMPLES.get(match[1], "0" * 32), pattern)
            yield Route(_PARAMETER.sub("*", pattern), path, each.callback)
