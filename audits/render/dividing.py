"""Dividing a lineage graph into figures that each stay small enough to read on paper."""

from collections import deque
from collections.abc import Mapping, Sequence

from audits.render.layout import Figure, Link, inputs_of, lay_out

MAX_COLUMNS = 7
MAX_ROWS = 11
MAX_FIGURES = 10

_COLUMNS_OF_A_PART = 5
"""A graph that must be divided anyway may as well have wide boxes."""


def whole(root: str, links: Sequence[Link]) -> Figure | None:
    """One figure of it all, if that fits."""
    if len(links) > 2 * MAX_COLUMNS * MAX_ROWS:
        return None
    figure = lay_out(root, links)
    return figure if figure.columns <= MAX_COLUMNS and figure.rows <= MAX_ROWS else None


def figures_of(subject: str, links: Sequence[Link], beyond: Sequence[str]) -> list[Figure]:
    """The first figure shows the subject, and what lies `beyond` it. What doesn't fit goes on in the next ones."""
    undrawn = inputs_of(links)
    onward = [(subject, each) for each in beyond]
    if figure := whole(subject, [*onward, *_leading_to(subject, undrawn)]):
        return [figure]
    figures: list[Figure] = []
    roots = deque([subject])
    while roots and len(figures) < MAX_FIGURES:
        root = roots.popleft()
        if undrawn[root] or not figures:
            figures.append(_grow(root, [] if figures else onward, undrawn))
            roots.extend(node for node in figures[-1].places if undrawn[node])
    return figures


def _leading_to(subject: str, inputs: Mapping[str, list[str]]) -> list[Link]:
    links, seen = [(each, subject) for each in inputs.get(subject, ())], {subject}
    for node, _ in links:
        if node not in seen:
            seen.add(node)
            links += [(each, node) for each in inputs.get(node, ())]
    return links


def _grow(root: str, links: list[Link], undrawn: Mapping[str, list[str]]) -> Figure:
    """Add inputs breadth first: all of a dataset's or none, but for the root, which takes as many as fit."""
    figure = lay_out(root, links)
    queue, seen = deque([root]), {root}
    while queue:
        node = queue.popleft()
        inputs = undrawn[node]
        counts = range(min(len(inputs), MAX_ROWS), 0, -1) if node == root else [len(inputs)]
        for count in (each for each in counts if 0 < each <= MAX_ROWS):
            more = [*links, *((each, node) for each in inputs[:count])]
            larger = lay_out(root, more)
            if larger.columns <= _COLUMNS_OF_A_PART and larger.rows <= MAX_ROWS:
                figure, links = larger, more
                queue.extend(each for each in inputs[:count] if each not in seen)
                seen.update(inputs[:count])
                del inputs[:count]
                break
    return figure
