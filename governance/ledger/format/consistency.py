"""What `custody ledger prove` prints."""

from typing import Literal

import msgspec


class ConsistencyFile(msgspec.Struct, frozen=True):
    """It is not signed: it holds only if it leads from one root to the other."""

    format: Literal["custody-consistency/1"]
    checkpoint: str
    """The text of the smaller one."""
    later_checkpoint: str
    proof: tuple[bytes, ...]
