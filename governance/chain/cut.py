from typing import NamedTuple, Self

from governance import instants
from governance.errors import UsageError
from governance.instants import Instant
from governance.ledger import storage


class Cut(NamedTuple):
    at: Instant
    """The moment asked about."""
    ledger_size: int
    """How much we knew."""

    @classmethod
    def of(cls, at: Instant | None = None, ledger_size: int | None = None) -> Self:
        """By default, now and everything."""
        size = storage.ledger_size()
        if ledger_size is not None and not 1 <= ledger_size <= size:
            raise UsageError(f"The ledger size must be from 1 to {size}, the ledger's size now.")
        return cls(instants.now() if at is None else at, ledger_size or size)
