"""The text of the note that lists an export's files. docs/export.md describes it."""

import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple, Self

from governance.ledger.format.note import PublicKey

NAME = "manifest.txt"
REPORT = "report.pdf"
ATTACHMENTS = "evidence/"
MAX_ZIP_BYTES = MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 4 << 30
MAX_MANIFEST_BYTES = 16 << 20
MAX_FILES = 65_000

_PART = r"[a-z0-9][a-z0-9._-]{0,99}"
_FILE = rf"file [0-9a-f]{{64}} (?:0|[1-9][0-9]{{0,14}}) {_PART}(?:/{_PART}){{0,3}}\n"
# No checkpoint has a word on its second line, and a rotation has another first line.
_TEXT = re.compile(rf"custody\.export-manifest\.v1\nkey (\S+)\n((?:rotation [A-Za-z0-9+/]+={{0,2}}\n)*)((?:{_FILE})+)")


class Listed(NamedTuple):
    sha256: str
    size: int

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(sha256(content).hexdigest(), len(content))


class Manifest(NamedTuple):
    key: PublicKey
    """Its signer, by its own word."""

    rotations: tuple[str, ...]
    files: dict[str, Listed]

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _TEXT.fullmatch(text)):
            raise ValueError("it is not a custody.export-manifest.v1")
        lines = [line.split(" ") for line in match[3].splitlines()]
        files = {name: Listed(digest, int(size)) for _, digest, size, name in lines}
        if len(files) != len(lines) or NAME in files:
            raise ValueError("it lists a file twice, or itself")
        rotations = tuple(b64decode(line.split(" ")[1], validate=True).decode() for line in match[2].splitlines())
        return cls(PublicKey.parse(match[1]), rotations, files)

    @property
    def folders(self) -> list[str]:
        """Of its reports: each is empty, or ends in a slash."""
        return [name.removesuffix(REPORT) for name in self.files if name.rpartition("/")[2] == REPORT]


def listing(files: Mapping[str, Listed]) -> str:
    return "".join(f"file {each.sha256} {each.size} {name}\n" for name, each in files.items())


def manifest_text(key: PublicKey, rotations: list[str], file_lines: str) -> str:
    """Raises ValueError unless the lines make a manifest, so that the key is never lent to any other text."""
    if not re.fullmatch(f"(?:{_FILE})+", file_lines):
        raise ValueError("it is not a list of files")
    succession = "".join(f"rotation {b64encode(each.encode()).decode()}\n" for each in rotations)
    return f"custody.export-manifest.v1\nkey {key}\n{succession}{file_lines}"
