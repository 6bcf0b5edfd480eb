"""Keeping a walk to a part of the graph."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Protocol

MOST_SHOWN = 250
AT_EACH_EXPANSION = 20

_NEAR = 24
_NEAR_STEPS = 8
_NEAR_NEIGHBOURS = 8


class Guide(Protocol):
    def meet(self, known: str | None, neighbour: str) -> None:
        """The walk came from one id, or from its start, to another."""

    def follows(self, node: str) -> bool: ...


class Within:
    def __init__(self, ids: Collection[str]) -> None:
        self._ids = ids

    def meet(self, known: str | None, neighbour: str) -> None:
        pass

    def follows(self, node: str) -> bool:
        return node in self._ids


class Horizon:
    """What lies near a root in one direction, and more beyond each node for each time that it is `expanded`.

    All that is shown is followed, so that it can say how many of its neighbours are not.
    """

    def __init__(self, root: str, expanded: Iterable[str] = ()) -> None:
        self.root = root
        self.shown = {root: None}
        self._steps = {root: 0}
        self._met: dict[str, dict[str, None]] = defaultdict(dict)
        self._allowed = Counter({node: times * AT_EACH_EXPANSION for node, times in Counter(expanded).items()})

    @property
    def is_full(self) -> bool:
        return len(self.shown) >= MOST_SHOWN

    def meet(self, known: str | None, neighbour: str) -> None:
        known = known or self.root
        if known == neighbour or known not in self.shown or neighbour in self._met[known]:
            return
        self._met[known][neighbour] = None
        if neighbour not in self._steps and self._has_room_near(known):
            self._steps[neighbour] = self._steps[known] + 1
            self.shown[neighbour] = None
        elif neighbour not in self.shown and self._allowed[known] > 0 and not self.is_full:
            self._allowed[known] -= 1
            self.shown[neighbour] = None

    def follows(self, node: str) -> bool:
        return node in self.shown

    def neighbours(self, node: str) -> Collection[str]:
        return self._met.get(node, ())

    def hidden(self, node: str) -> int:
        return sum(each not in self.shown for each in self.neighbours(node))

    def _has_room_near(self, known: str) -> bool:
        return (
            self._steps.get(known, _NEAR_STEPS) < _NEAR_STEPS
            and len(self._steps) <= _NEAR
            and len(self._met[known]) <= _NEAR_NEIGHBOURS
        )
