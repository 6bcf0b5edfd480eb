"""Names are opaque text of any length and any characters, so the database indexes a digest of each."""

import re
import unicodedata
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

import msgspec

Key = bytes

_QUOTES = str.maketrans("", "", "\"'`[]")
_VERSION = re.compile(r"(?<=[/@:_ -])v?\d+(?:\.\d+)+[\w.+-]*|(?<=/)(?:v\d+|[0-9a-f]{7,40})(?=/|$)")


class Name(NamedTuple):
    """A dataset's or a job's name, as it was sent."""

    namespace: str
    name: str

    @property
    def key(self) -> Key:
        return _name_key(self)


def key_of(data: bytes) -> Key:
    return sha256(data).digest()[:16]


@lru_cache(maxsize=4096)
def _name_key(name: Name) -> Key:
    return key_of(msgspec.json.encode(name))


def folded(name: str) -> str:
    """What names that differ only in case, quoting or Unicode form have in common."""
    return unicodedata.normalize("NFKC", name).translate(_QUOTES).casefold()


@lru_cache(maxsize=256)
def source_of(producer: str) -> str:
    """The producer without its version, so that an upgrade doesn't make a second voice."""
    scheme, gap, rest = producer.rpartition("://")
    host, slash, path = rest.partition("/") if gap else ("", "", rest)
    return f"{scheme}{gap}{host}{_VERSION.sub('*', slash + path)}"
