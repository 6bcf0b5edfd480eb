"""Reading under the latest cut."""

from collections.abc import Callable
from typing import TypeVar

from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.ledger.projector import read_facts

T = TypeVar("T")


def from_facts(read: Callable[[Archive], T]) -> T:
    cut = Cut.of()
    return read_facts(cut.ledger_size, lambda: read(Archive(cut)))
