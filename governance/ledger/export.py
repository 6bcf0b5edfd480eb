"""The ledger as JSON Lines, for someone who wants to check all of it with their own tools."""

from collections.abc import Iterator

import msgspec

from governance.ledger.checkpoints import sign_checkpoint
from governance.ledger.format.keys import KeyFile
from governance.ledger.integrity import checked_payload
from governance.ledger.keyring import KeysError
from governance.ledger.keys import public_keys, rotation_notes
from governance.ledger.models import SignedCheckpoint
from governance.ledger.storage import DamagedEntryError, entries_between, require_redacted


class Header(msgspec.Struct):
    format: str
    size: int
    checkpoint: str | None
    keys: KeyFile
    rotations: list[str]


class Line(msgspec.Struct, omit_defaults=True):
    index: int
    leaf: str
    salt: bytes | None = None
    payload: bytes | None = None


def export_lines(size: int, *, payloads: bool) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    yield encode(Header("custody-ledger/1", size, _checkpoint(size), public_keys(), rotation_notes())) + b"\n"
    entries = entries_between(0, size)
    for index in range(size):
        if (entry := next(entries, None)) is None or entry.position != index:
            raise DamagedEntryError(index, "is missing")
        payload = checked_payload(entry, None)
        if payload is None:
            require_redacted(index)
        line = Line(index, entry.leaf.encode().decode())
        if payloads:
            line.salt, line.payload = entry.salt, payload
        yield encode(line) + b"\n"


def _checkpoint(size: int) -> str | None:
    """A copy that lacks the private keys can offer only the largest checkpoint that was signed before."""
    try:
        return str(sign_checkpoint(size))
    except KeysError:
        return SignedCheckpoint.objects.filter(size__lte=size).order_by("size").values_list("note", flat=True).last()
