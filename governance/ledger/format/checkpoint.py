"""The text of a C2SP tlog-checkpoint."""

import re
from base64 import b64decode, b64encode
from typing import NamedTuple, Self

_TEXT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*")


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _TEXT.fullmatch(text)):
            raise ValueError("it is not a checkpoint: an origin, a size and a root hash, one on each line")
        return cls(match[1], int(match[2]), b64decode(match[3]))

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"
