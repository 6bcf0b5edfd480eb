"""What people have decided about one dataset, at any moment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from governance.instants import Instant, instant_of
from governance.lineage.names import Key
from governance.lineage.statements import Note, NoteKind
from governance.provenance.acts import Decided, Detail, Statement, Topic
from governance.provenance.vocabulary import DetailField

S = TypeVar("S", bound=Statement)

_decode = msgspec.json.Decoder(Decided).decode


class Act(NamedTuple):
    entry: int
    recorded_at: Instant
    body: Decided

    @property
    def names(self) -> set[Key]:
        """Those that the dataset was known by when this was decided."""
        return {self.body.dataset.key, *map(bytes.fromhex, self.body.other_names)}


class Ruling(NamedTuple, Generic[S]):
    statement: S
    since: Instant
    act: Act


class Decisions:
    def __init__(self, notes: Iterable[Note]) -> None:
        own = sorted(each for each in notes if each.kind == NoteKind.DECISION)
        self.acts = [Act(each.entry, each.received, _decode(each.body)) for each in own]
        self._topics: dict[Topic, list[Ruling[Any]]] = defaultdict(list)
        for act in self.acts:
            for ruling in rulings_of(act):
                self._topics[ruling.statement.topic].append(ruling)

    def standing(self, topic: Topic, time: Instant) -> list[Ruling[Any]]:
        """Latest first. There are several where names were joined after each had been decided on by itself."""
        found, replaced = [], set[Key]()
        for ruling in reversed(self._topics.get(topic, ())):
            if ruling.since <= time:
                if ruling.act.body.dataset.key not in replaced and not ruling.statement.withdraws:
                    found.append(ruling)
                replaced |= ruling.act.names
        return found

    def all_standing(self, kind: type[S], time: Instant) -> Iterator[list[Ruling[S]]]:
        """For each topic of that kind on which something stands."""
        return filter(None, (self.standing(topic, time) for topic in self._topics if topic[0] is kind))

    def detail(self, field: DetailField, time: Instant) -> Ruling[Detail] | None:
        return next(iter(self.standing((Detail, field), time)), None)

    def changes(self, topic: Topic | None = None) -> set[Instant]:
        """Each time from which something else may stand."""
        groups = self._topics.values() if topic is None else [self._topics.get(topic, [])]
        return {each.since for group in groups for each in group}

    def since_entry(self, index: int) -> list[Act]:
        return [each for each in self.acts if each.entry >= index]


def rulings_of(act: Act) -> list[Ruling[Any]]:
    return [
        Ruling(each, instant_of(each.since) if each.since else act.recorded_at, act) for each in act.body.statements
    ]
