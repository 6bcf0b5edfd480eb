"""Which keys speak for a ledger: its first entry, its rotations, and the file that a regulator pins."""

import re
import ssl
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, NamedTuple, Self

import msgspec

from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.note import Note, PublicKey

_ROTATION = re.compile(r"custody\.key-rotation\.v1\n([1-9][0-9]{0,18})\n(\S+)\n(\S+)\n")


class Genesis(msgspec.Struct, frozen=True):
    """The body of entry 0."""

    origin: str
    ledger_key: str
    seal_certificate: str


class Rotation(NamedTuple):
    """The text of a note that both keys sign; that note is the body of entry `entry`."""

    entry: int
    old: PublicKey
    new: PublicKey

    @property
    def text(self) -> str:
        return f"custody.key-rotation.v1\n{self.entry}\n{self.old}\n{self.new}\n"

    @classmethod
    def read(cls, message: str) -> Self:
        note = Note.parse(message)
        if not (match := _ROTATION.fullmatch(note.text)):
            raise ValueError("it is not a key rotation")
        rotation = cls(int(match[1]), PublicKey.parse(match[2]), PublicKey.parse(match[3]))
        if rotation.old.name != rotation.new.name:
            raise ValueError("its two keys belong to different ledgers")
        if not (note.signed_by(rotation.old) and note.signed_by(rotation.new)):
            raise ValueError("it is not signed by both the old and the new key")
        return rotation


class LedgerKey(msgspec.Struct, frozen=True):
    key: str
    retired_at: int | None = None
    """The index of the rotation that ended it. It vouches for no tree that holds that entry."""


class KeyFile(msgspec.Struct, frozen=True):
    format: Literal["custody-keys/1"]
    origin: str
    ledger_keys: tuple[LedgerKey, ...]
    seal_certificates: tuple[str, ...]

    @classmethod
    def at_genesis(cls, genesis: Genesis) -> Self:
        return cls("custody-keys/1", genesis.origin, (LedgerKey(genesis.ledger_key),), (genesis.seal_certificate,))

    @property
    def current(self) -> PublicKey:
        return PublicKey.parse(self.ledger_keys[-1].key)

    def after(self, rotations: Iterable[Rotation]) -> Self:
        """These keys and their successors. A rotation counts only if it starts from the newest trusted key."""
        keys = list(self.ledger_keys)
        for rotation in sorted(rotations, key=lambda each: each.entry):
            if keys[-1] == LedgerKey(str(rotation.old)):
                keys[-1:] = [LedgerKey(str(rotation.old), rotation.entry), LedgerKey(str(rotation.new))]
        return msgspec.structs.replace(self, ledger_keys=tuple(keys))

    def vouches_for(self, note: Note) -> bool:
        checkpoint = Checkpoint.parse(note.text)
        return checkpoint.origin == self.origin and any(
            note.signed_by(PublicKey.parse(each.key))
            for each in self.ledger_keys
            if each.retired_at is None or checkpoint.size <= each.retired_at
        )


def certificate_fingerprint(pem: str) -> str:
    return sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()
