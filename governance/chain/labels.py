"""Labels flow down column lineage, and down table lineage where there is none, as suggestions."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from governance.chain.columns import kept_by
from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Node, Read
from governance.chain.mappings import Mappings
from governance.chain.values import Profile
from governance.provenance.values import LEVELS, Classification, LabelStep


class _Label(NamedTuple):
    column: str | None
    origin: Classification
    path: tuple[LabelStep, ...]
    """From where it was declared, up to the step before this one."""
    masked: bool
    entries: frozenset[int]


def with_suggestions(graph: Graph, shown: tuple[Profile, ...], mappings: Mappings) -> tuple[Profile, ...]:
    """The profiles of a walk's datasets, each with what the labels upstream of it suggest."""
    profiles = dict(zip(graph.datasets, shown, strict=True))
    readers: dict[Node, list[tuple[Node, Read]]] = defaultdict(list)
    for node in graph.nodes:
        for read in node.reads:
            for source in read.nodes:
                readers[source].append((node, read))
    queue = deque((node, label) for node in graph.nodes for label in _declared(profiles[node.dataset]))
    seen = {(node, label.column, label.origin.level, False) for node, label in queue}
    suggested: dict[Dataset, list[_Label]] = defaultdict(list)
    while queue:  # breadth first, so that each suggestion has its shortest path
        source, label = queue.popleft()
        for node, read in readers[source]:
            for passed in _passed_on(label, read, node, mappings):
                if (state := (node, passed.column, passed.origin.level, passed.masked)) not in seen:
                    seen.add(state)
                    suggested[node.dataset].append(passed)
                    queue.append((node, passed))
    return tuple(
        replace(profile, classifications=_merged(profile, suggested[each])) for each, profile in profiles.items()
    )


def _declared(profile: Profile) -> Iterator[_Label]:
    """A label on the whole dataset is only a summary where a column of it is labelled as high."""
    labels = [each for each in profile.classifications if each.level != "none"]
    by_column = {each.level for each in labels if each.column is not None}
    for each in labels:
        if each.column is not None or each.level not in by_column:
            yield _Label(each.column, each, (), False, frozenset(each.entries))


def _passed_on(label: _Label, read: Read, node: Node, mappings: Mappings) -> Iterator[_Label]:
    if read in kept_by(node):
        yield label
        return
    mapping = mappings.of_node(node)
    path = (*label.path, LabelStep(dataset=read.dataset.id, column=label.column))
    onward = label._replace(path=path, entries=label.entries | {*read.entries, *mapping.entries})
    if label.column is None:
        yield onward
        return
    for name, inputs in mapping.columns.items():
        for source in inputs:
            if (
                source.dataset is read.dataset
                and source.direct
                and source.how != "count"
                and _overlap(source.column, label.column)
            ):
                # Hashing makes data pseudonymous, not anonymous.
                yield onward._replace(column=name, masked=label.masked or source.masking)
    if not mapping.is_whole:
        yield onward._replace(column=None)


def _overlap(one: str, other: str) -> bool:
    """They are one column, or one is nested in the other."""
    one, other = one.casefold() + ".", other.casefold() + "."
    return one.startswith(other) or other.startswith(one)


def _merged(profile: Profile, labels: list[_Label]) -> tuple[Classification, ...]:
    """Its own labels, and for each column the highest suggestion that they don't already cover."""
    own = [((each.column or "").casefold(), LEVELS.index(each.level)) for each in profile.classifications]
    spelt = {each.name.casefold(): each.name for each in profile.columns}
    best: dict[str, _Label] = {}
    for label in sorted(labels, key=lambda each: (-LEVELS.index(each.origin.level), each.masked)):
        key, level = (label.column or "").casefold(), LEVELS.index(label.origin.level)
        if not any(column == key and known >= level for column, known in own):
            best.setdefault(key, label)
    suggestions = (
        replace(
            label.origin,
            column=label.column and spelt.get(key, label.column),
            basis="inferred",
            path=label.path,
            pseudonymised=label.masked,
            entries=tuple(sorted(label.entries)),
        )
        for key, label in sorted(best.items())
    )
    return (*profile.classifications, *suggestions)
