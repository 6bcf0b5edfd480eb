from collections.abc import Callable
from typing import NamedTuple, TypeVar

from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.measures import Kind, Measure, find_any
from governance.errors import UsageError
from governance.instants import Instant
from governance.ledger.projector import read_facts

T = TypeVar("T")


class About(NamedTuple):
    kind: Kind
    subject: str
    namespace: str | None = None
    at: Instant | None = None
    ledger_size: int | None = None


def answer(about: About, question: Callable[[Archive, Dataset | Measure], T]) -> T:
    if about.kind != "dataset" and about.namespace is not None:
        raise UsageError("Only a dataset has a namespace.")
    cut = Cut.of(about.at, about.ledger_size)

    def ask() -> T:
        archive = Archive(cut)
        return question(archive, find_any(archive, about.kind, about.subject, about.namespace))

    return read_facts(cut.ledger_size, ask)
