"""Questions about one dataset. Its name is any text, so it comes in the query string and never in the path."""

from collections.abc import Callable
from typing import TypeVar

from governance.api.shapes import End, Sent, Size
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.subjects import find_subject
from governance.ledger.projector import read_facts

T = TypeVar("T")


class Subject(Sent, frozen=True, kw_only=True):
    name: str
    namespace: str | None = None
    at: End | None = None
    ledger_size: Size | None = None

    def answer(self, question: Callable[[Archive, Dataset], T]) -> T:
        cut = Cut.of(self.at.instant if self.at else None, self.ledger_size)

        def ask() -> T:
            archive = Archive(cut)
            return question(archive, find_subject(archive, self.name, self.namespace))

        return read_facts(cut.ledger_size, ask)
