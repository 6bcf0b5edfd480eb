"""Summarising a large chain in one figure, whose boxes are groups of datasets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from audits.render.dividing import whole
from audits.render.layout import Figure, Link, inputs_of, lay_out
from governance.chain.values import Profile
from governance.provenance.vocabulary import LAYERS

_MOST_GROUPS = 14
_BANDS = 5


class Grouping(NamedTuple):
    by: str
    figure: Figure
    members: dict[str, list[str]]
    """The datasets of each of the figure's nodes but its root. A node is its group's title, after `group `."""


def grouping(root: str, links: Sequence[Link], datasets: Mapping[str, Profile]) -> Grouping:
    """By the first of layer, namespace and schema that tells them apart and fits. Distance always does."""
    steps = _steps_to(root, links)
    others = {key: datasets[key] for key in steps if key != root}
    for by, titles in _ways(others):
        sizes = Counter(titles.values())
        is_telling = 1 < len(sizes) <= _MOST_GROUPS and max(sizes.values()) <= 0.9 * len(others)
        if is_telling and (figure := whole(root, _between(root, links, titles, steps))):
            return Grouping(by, figure, _members(titles))
    furthest = max(steps.values())
    span = max(1, ceil(furthest / _BANDS))
    titles = {key: _band(steps[key], span, furthest) for key in others}
    return Grouping("distance from the subject", lay_out(root, _between(root, links, titles, steps)), _members(titles))


def _ways(datasets: Mapping[str, Profile]) -> Iterator[tuple[str, dict[str, str]]]:
    layers = {key: LAYERS.get(each.detail("layer"), "") for key, each in datasets.items()}
    if 2 * sum(map(bool, layers.values())) > len(layers):
        yield "layer", {key: layer or "No layer" for key, layer in layers.items()}
    yield "namespace", {key: each.namespace or "No namespace" for key, each in datasets.items()}
    yield "schema", {key: each.name.rpartition(".")[0] or "No schema" for key, each in datasets.items()}


def _steps_to(root: str, links: Sequence[Link]) -> dict[str, int]:
    """By the shortest way."""
    inputs = inputs_of(links)
    steps, queue = {root: 0}, [root]
    for node in queue:
        for each in (each for each in inputs[node] if each not in steps):
            steps[each] = steps[node] + 1
            queue.append(each)
    return steps


def _band(steps: int, span: int, furthest: int) -> str:
    first = (steps - 1) // span * span + 1
    last = min(first + span - 1, furthest)
    return f"{first:,} to {last:,} steps away" if last > first else f"{first:,} step{'s' * (first > 1)} away"


def _between(root: str, links: Sequence[Link], titles: Mapping[str, str], steps: Mapping[str, int]) -> list[Link]:
    """Nearest the root first, so that where groups feed each other, the way to the root runs forwards."""
    nodes = {key: f"group {title}" for key, title in titles.items()} | {root: root}
    ordered = sorted((link for link in links if link[1] in steps), key=lambda link: steps[link[1]])
    return list(dict.fromkeys((nodes[a], nodes[b]) for a, b in ordered if nodes[a] != nodes[b]))


def _members(titles: Mapping[str, str]) -> dict[str, list[str]]:
    members: dict[str, list[str]] = defaultdict(list)
    for key, title in titles.items():
        members[f"group {title}"].append(key)
    return dict(members)
