"""Laying a lineage graph out from left to right, in figures that each stay small enough to read."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import fast_sugiyama

MAX_COLUMNS = 5
MAX_ROWS = 11
MAX_FIGURES = 10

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


def figures_of(subject: str, links: Sequence[Link], beyond: Sequence[str]) -> list[Figure]:
    """The first figure shows the subject, and what lies `beyond` it. What doesn't fit goes on in the next ones."""
    undrawn: dict[str, list[str]] = defaultdict(list)
    for source, target in links:
        if source != target:
            undrawn[target].append(source)
    figures: list[Figure] = []
    roots = deque([subject])
    while roots and len(figures) < MAX_FIGURES:
        root = roots.popleft()
        if undrawn[root] or not figures:
            figures.append(_grow(root, [] if figures else [(subject, each) for each in beyond], undrawn))
            roots.extend(node for node in figures[-1].places if undrawn[node])
    return figures


def _grow(root: str, links: list[Link], undrawn: Mapping[str, list[str]]) -> Figure:
    """Add inputs breadth first: all of a dataset's or none, but for the root, which takes as many as fit."""
    figure = _lay_out(root, links)
    queue, seen = deque([root]), {root}
    while queue:
        node = queue.popleft()
        inputs = undrawn[node]
        counts = range(min(len(inputs), MAX_ROWS), 0, -1) if node == root else [len(inputs)]
        for count in (each for each in counts if 0 < each <= MAX_ROWS):
            more = [*links, *((each, node) for each in inputs[:count])]
            larger = _lay_out(root, more)
            if larger.columns <= MAX_COLUMNS and larger.rows <= MAX_ROWS:
                figure, links = larger, more
                queue.extend(each for each in inputs[:count] if each not in seen)
                seen.update(inputs[:count])
                del inputs[:count]
                break
    return figure


def _lay_out(root: str, links: Sequence[Link]) -> Figure:
    if not links:
        return Figure(root, {root: (0, 0.0)}, {})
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


def _feeders_first(links: Sequence[Link]) -> list[str]:
    """An order in which every link runs forwards, but for those that close a cycle."""
    inputs: dict[str, list[str]] = defaultdict(list)
    for source, target in links:
        inputs[target].append(source)
    order: dict[str, None] = {}
    entered: set[str] = set()

    def visit(node: str) -> None:
        if node not in entered:
            entered.add(node)
            for each in inputs.get(node, ()):
                visit(each)
            order[node] = None

    for _, target in links:
        visit(target)
    return list(order)
