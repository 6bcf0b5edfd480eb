"""Laying a connected lineage graph out from left to right, for the site and for the PDF."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import fast_sugiyama

_MOST_UNTANGLED = 600
"""Past this many links, reducing their crossings takes seconds."""

Link = tuple[str, str]
"""From an input to what it feeds."""

Place = tuple[int, float]
"""A column from the left, and a row from the top."""


class Figure(NamedTuple):
    root: str
    places: dict[str, Place]
    routes: dict[Link, list[Place]]
    """From the input's place to the output's, by way of each column between."""

    @property
    def columns(self) -> int:
        return 1 + max(column for column, _ in self.places.values())

    @property
    def rows(self) -> float:
        return 1 + max(row for route in (self.places.values(), *self.routes.values()) for _, row in route)


def lay_out(root: str, links: Sequence[Link]) -> Figure:
    if not links:
        return Figure(root, {root: (0, 0.0)}, {})
    if len(links) > _MOST_UNTANGLED:
        return _stacked(root, links)
    # The library needs integers in a fixed order to be deterministic, and aborts the process on a self-loop.
    nodes = _feeders_first(links)
    number = {node: position for position, node in enumerate(nodes)}
    pairs = sorted({(min(number[a], number[b]), max(number[a], number[b])) for a, b in links})
    ((positions, _, _, drawn),) = fast_sugiyama.from_edges(pairs, vertex_spacing=1, dummy_vertices=True)
    top, left = min(x for _, (x, _) in positions), max(y for _, (_, y) in positions)
    places = {int(node): (round(left - y), float(x - top)) for node, (x, y) in positions}
    steps = [(int(start), int(end)) for start, end in drawn or ()]
    onward = {start: end for start, end in steps if start >= len(nodes)}
    paths: dict[tuple[int, int], list[Place]] = {}
    for start, end in steps:
        if start < len(nodes):
            path = [start, end]
            while path[-1] in onward:
                path.append(onward[path[-1]])
            paths[start, path[-1]] = [places[each] for each in path]
    routes = {
        (a, b): paths[number[a], number[b]] if number[a] < number[b] else paths[number[b], number[a]][::-1]
        for a, b in links
    }
    return Figure(root, {node: places[number[node]] for node in nodes}, routes)


def _stacked(root: str, links: Sequence[Link]) -> Figure:
    """Each node one column past its furthest input, with links that run straight."""
    inputs = inputs_of(links)
    places: dict[str, Place] = {}
    heights: Counter[int] = Counter()
    for node in _feeders_first(links):
        column = 1 + max((places[each][0] for each in inputs[node] if each in places), default=-1)
        places[node] = column, heights[column]
        heights[column] += 1
    return Figure(root, places, {(a, b): [places[a], places[b]] for a, b in links})


def inputs_of(links: Sequence[Link]) -> dict[str, list[str]]:
    """For any node, and without itself."""
    inputs: dict[str, list[str]] = defaultdict(list)
    for source, target in links:
        if source != target:
            inputs[target].append(source)
    return inputs


def _feeders_first(links: Sequence[Link]) -> list[str]:
    """An order in which every link runs forwards, but for those that close a cycle."""
    inputs = inputs_of(links)
    order: list[str] = []
    entered: set[str] = set()
    path = [("", iter([target for _, target in links]))]
    while path:
        node, rest = path[-1]
        if (following := next((each for each in rest if each not in entered), None)) is None:
            order.append(node)
            path.pop()
        else:
            entered.add(following)
            path.append((following, iter(inputs.get(following, ()))))
    return order[:-1]
