"""Reading a ledger export with nothing but the format's description."""

import json
from base64 import b64decode
from typing import NamedTuple


class Exported(NamedTuple):
    index: int
    kind: str
    actor: str
    context: dict
    body: bytes


def entries_in(home, kind=None):
    found = []
    for entry in home.export()[1]:
        context, _, body = b64decode(entry.get("payload", "e30=")).partition(b"\n")
        found.append(Exported(entry["index"], *entry["leaf"].split("\n")[3:5], json.loads(context), body))
    return [each for each in found if kind in (None, each.kind)]


def events_in(home):
    return entries_in(home, "openlineage.event")
