"""The graph's boxes and arrows, in whole pixels, for `tracing/graph.html`."""

import re
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from audits.pages.tracing.rows import Labelled, labelled, legible
from audits.render.layout import Place, lay_out
from audits.tracing.values import LineageLink, LineageMap, LineageNode

WIDTH, HEIGHT = 150, 84

_PITCH, _ROW, _MARGIN = 190, 104, 48
_NAME_ROOM, _NOTE_ROOM = 17, 22
_PARTS = re.compile(r"[^./:_ -]*[./:_ -]+|[^./:_ -]+")


class Box(NamedTuple):
    node: LineageNode
    label: Labelled
    x: int
    y: int
    heading: str
    lines: list[str]
    owner: str
    mark: str


class Arrow(NamedTuple):
    link: LineageLink
    path: str
    words: str


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    """From left to right, which is the keyboard's order too."""

    arrows: list[Arrow]


def drawing(graph: LineageMap) -> Drawing:
    figure = lay_out(graph.subject.id, [(each.source, each.target) for each in graph.links])
    nodes = sorted(graph.nodes, key=lambda each: figure.places[each.id])
    return Drawing(
        width=(figure.columns - 1) * _PITCH + WIDTH + 2 * _MARGIN,
        height=round((figure.rows - 1) * _ROW) + HEIGHT + 2 * _MARGIN,
        boxes=[_box(each, *_corner(figure.places[each.id])) for each in nodes],
        arrows=[Arrow(each, _path(figure.routes[each.source, each.target]), words_for(each)) for each in graph.links],
    )


def words_for(link: LineageLink) -> str:
    basis = (
        "declared later" if link.reconstructed else "worked out from SQL" if link.basis == "inferred" else link.basis
    )
    jobs = f", by {', '.join(each.name for each in link.jobs)}" if link.jobs else ""
    return legible(basis + jobs + "; only shapes the rows" * (link.influence == "indirect"))


def _corner(place: Place) -> tuple[int, int]:
    return _MARGIN + place[0] * _PITCH, _MARGIN + round(place[1] * _ROW)


def _path(route: list[Place]) -> str:
    """An arrow that closes a cycle runs backwards, below the one that opened it."""
    is_forward = route[0][0] < route[-1][0]
    leaving, entering = (WIDTH, 0) if is_forward else (0, WIDTH)
    points = [(x, y + HEIGHT // 2 + (0 if is_forward else 18)) for x, y in map(_corner, route)]
    path = f"M{points[0][0] + leaving} {points[0][1]}"
    for (x0, y0), (x1, y1) in pairwise(points):
        start, end = x0 + leaving, x1 + entering - (8 if is_forward else -8)
        path += f"H{start}C{(start + end) // 2} {y0} {(start + end) // 2} {y1} {end} {y1}"
    return f"{path}H{points[-1][0] + entering}"


def _box(node: LineageNode, x: int, y: int) -> Box:
    label = labelled(node)
    heading = _ending(label.name, _NOTE_ROOM) if node.column else _beginning(label.type, _NOTE_ROOM)
    mark = node.unknown or (node.source_system and not node.column and f"From {legible(node.source_system)}") or ""
    owner = _beginning(label.owners or "No owner", _NOTE_ROOM)
    return Box(node, label, x, y, heading, _lines(label.column or label.name), owner, _beginning(mark, _NOTE_ROOM + 1))


def _lines(name: str) -> list[str]:
    """Two at most, broken after a dot or the like. The end of a name tells most, so it is the middle that goes."""
    if _size(name) <= _NAME_ROOM:
        return [name]
    last = ""
    for part in reversed(_PARTS.findall(name)):
        if _size(part + last) > _NAME_ROOM:
            break
        last = part + last
    last = last or _fitting(name[::-1], _NAME_ROOM)[::-1]
    return [_beginning(name.removesuffix(last), _NAME_ROOM), last]


def _beginning(text: str, room: int) -> str:
    return text if _size(text) <= room else _fitting(text, room - 1) + "…"


def _ending(text: str, room: int) -> str:
    return _beginning(text[::-1], room)[::-1]


def _fitting(text: str, room: int) -> str:
    return next(text[:length] for length in range(room, -1, -1) if _size(text[:length]) <= room)


def _size(text: str) -> float:
    """Roughly, in small letters."""
    return sum(1.9 if east_asian_width(each) in "WF" else 1.25 if each.isupper() else 1 for each in text)
