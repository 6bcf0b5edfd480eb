"""The ledger as JSON Lines, for someone who wants to check all of it with their own tools."""

from collections.abc import Iterator

import msgspec

from governance.ledger.checkpoints import sign_checkpoint
from governance.ledger.format.keys import KeyFile
from governance.ledger.integrity import checked_payload
from governance.ledger.keys import public_keys, rotation_notes
from governance.ledger.storage import DamagedEntryError, entries_between


class Header(msgspec.Struct):
    format: str
    size: int
    checkpoint: str
    keys: KeyFile
    rotations: list[str]


class Line(msgspec.Struct, omit_defaults=True):
    index: int
    leaf: str
    salt: bytes | None = None
    payload: bytes | None = None


def export_lines(size: int, *, payloads: bool) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    yield encode(Header("custody-ledger/1", size, str(sign_checkpoint(size)), public_keys(), rotation_notes())) + b"\n"
    entries = entries_between(0, size)
    for index in range(size):
        if (entry := next(entries, None)) is None or entry.position != index:
            raise DamagedEntryError(index, "is missing")
        payload = checked_payload(entry, None)
        line = Line(index, entry.leaf.encode().decode())
        if payloads:
            line.salt, line.payload = entry.salt, payload
        yield encode(line) + b"\n"
