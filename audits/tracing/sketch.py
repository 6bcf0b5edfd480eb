"""A lineage graph while it is being gathered."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial

from msgspec.structs import asdict

from audits.tracing.items import dataset_item
from audits.tracing.values import LineageItem, LineageLink, LineageNode
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.horizon import Horizon


class Sketch:
    def __init__(
        self, archive: Archive, subject: LineageItem, more_upstream: Sequence[str], more_downstream: Sequence[str]
    ) -> None:
        self.archive, self.subject = archive, subject
        self.up, self.down = Horizon(subject.id, more_upstream), Horizon(subject.id, more_downstream)
        self.written: dict[str, datetime] = {}
        self.unknown: dict[str, str] = {}
        self.notes: list[str] = []
        self._links: dict[tuple[str, str], LineageLink] = {}
        self._items: dict[str, Callable[[], LineageItem]] = {subject.id: lambda: subject}

    def add_item(self, item: LineageItem) -> None:
        self._items.setdefault(item.id, lambda: item)

    def add_dataset(self, key: str, dataset: Dataset, column: str | None = None) -> None:
        """It is described only if it comes to be shown."""
        self._items.setdefault(key, partial(dataset_item, self.archive, dataset, column))

    def add_link(self, link: LineageLink) -> None:
        """Of two between the same ends, the one that gives the value."""
        ends = link.source, link.target
        if link.source != link.target and (ends not in self._links or self._links[ends].influence == "indirect"):
            self._links[ends] = link

    def spread(self, horizon: Horizon, pairs: Iterable[tuple[str, str]]) -> None:
        """Have a horizon meet a graph that no walk has shown it. Each pair leads away from the subject."""
        neighbours: dict[str, list[str]] = defaultdict(list)
        for known, neighbour in pairs:
            neighbours[known].append(neighbour)
        queue = deque(horizon.shown)
        while queue:
            known = queue.popleft()
            for each in neighbours.pop(known, ()):
                horizon.meet(known, each)
                queue.extend([each] * horizon.follows(each))

    def nodes(self) -> tuple[LineageNode, ...]:
        return tuple(
            LineageNode(
                **asdict(self._items[key]()),
                side="subject" if key == self.subject.id else "upstream" if key in self.up.shown else "downstream",
                written=self.written.get(key),
                unknown=self.unknown.get(key),
                hidden_upstream=self.up.hidden(key),
                hidden_downstream=self.down.hidden(key),
            )
            for key in self.up.shown | self.down.shown
        )

    def links(self) -> tuple[LineageLink, ...]:
        shown = self.up.shown | self.down.shown
        return tuple(link for ends, link in self._links.items() if all(each in shown for each in ends))
