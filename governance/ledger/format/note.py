"""C2SP signed notes with Ed25519 keys."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

MAX_SIGNATURES = 100
_ED25519 = b"\x01"
_SIGNATURE = re.compile(r"— ([^\s+]+) ([A-Za-z0-9+/]+={0,2})")
_KEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")


@dataclass(frozen=True)
class PublicKey:
    name: str
    raw: bytes

    @classmethod
    def of(cls, name: str, private: Ed25519PrivateKey) -> Self:
        return cls(name, private.public_key().public_bytes_raw())

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _KEY.fullmatch(text)):
            raise ValueError("it is not a verifier key of the form name+id+key")
        key = cls(match[1], b64decode(match[3])[1:])
        if str(key) != text:
            raise ValueError("it is not an Ed25519 verifier key that matches its own id")
        return key

    @property
    def key_id(self) -> bytes:
        return self._digest()[:4]

    @property
    def fingerprint(self) -> str:
        """The whole SHA-256 of which the key id is the start."""
        return self._digest().hex()

    def _digest(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.raw).digest()

    def __str__(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{b64encode(_ED25519 + self.raw).decode()}"


@dataclass(frozen=True)
class Note:
    text: str
    signatures: tuple[tuple[str, bytes], ...] = ()

    @classmethod
    def parse(cls, message: str) -> Self:
        text, gap, tail = message.rpartition("\n\n")
        if not gap or not tail.endswith("\n") or _CONTROL.search(message):
            raise ValueError("it is not a signed note: text, a blank line, then signature lines")
        lines = tail[:-1].split("\n", MAX_SIGNATURES)
        matches = [match for line in lines if (match := _SIGNATURE.fullmatch(line))]
        if len(matches) != len(lines) or len(lines) > MAX_SIGNATURES:
            raise ValueError(f"its signature lines are malformed, or more than {MAX_SIGNATURES}")
        return cls(text + "\n", tuple((match[1], b64decode(match[2], validate=True)) for match in matches))

    def sign(self, name: str, private: Ed25519PrivateKey) -> Self:
        signature = PublicKey.of(name, private).key_id + private.sign(self.text.encode())
        return type(self)(self.text, (*self.signatures, (name, signature)))

    def signed_by(self, key: PublicKey) -> bool:
        """Whether the key's signature is there and good. Other keys' signatures are ignored."""
        own = [data[4:] for name, data in self.signatures if name == key.name and data[:4] == key.key_id]
        try:
            for signature in own:
                Ed25519PublicKey.from_public_bytes(key.raw).verify(signature, self.text.encode())
        except InvalidSignature:
            return False
        return bool(own)

    def __str__(self) -> str:
        lines = (f"— {name} {b64encode(data).decode()}\n" for name, data in self.signatures)
        return f"{self.text}\n{''.join(lines)}"
