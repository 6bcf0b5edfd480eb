"""Where two pieces of evidence, read as plain JSON, part ways. It knows none of their keys."""

from collections.abc import Iterator
from typing import Any

import msgspec

from governance.text import shorten


def differences(stated: Any, found: Any, place: str = "") -> Iterator[str]:
    """In words, as in "at `runs[0].state` it has X, and the entries give Y"."""
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in stated | found:
            yield from differences(stated.get(key, ...), found.get(key, ...), f"{place}.{key}".removeprefix("."))
    elif isinstance(stated, list) and isinstance(found, list) and len(stated) == len(found):
        for number, pair in enumerate(zip(stated, found, strict=True)):
            yield from differences(*pair, place=f"{place}[{number}]")
    elif type(stated) is not type(found) or stated != found:
        yield f"at `{shorten(place, 200)}` it has {_shown(stated)}, and the entries give {_shown(found)}"


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value):,}"
    return "nothing" if value is ... else shorten(msgspec.json.encode(value).decode(), 120)
