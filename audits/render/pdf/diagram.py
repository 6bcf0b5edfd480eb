"""The lineage diagram. Shape, weight and words carry every meaning, so it reads the same in black and white."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from reportlab.lib.colors import white
from reportlab.platypus import CondPageBreak, Flowable

from audits.evidence.conclusions import SEVERITIES
from audits.render.layout import Figure, Link, Place, figures_of
from audits.render.pdf.findings import grouped
from audits.render.pdf.fonts import Fonts
from audits.render.pdf.sheet import Sheet
from audits.render.pdf.text import GREY, INK, NAVY, NOTE, RED, WASH, Line, Look, draw, wrap
from governance.provenance.vocabulary import KINDS, MADE_BY_HAND
from governance.text import counted

_BOX_HEIGHT = 44
_ROW_HEIGHT = 51
_GAP = 20
_WIDEST_BOX = 130
_PADDING = 4
_MOST_BEYOND = 5
_NAME = Look(7.2, True)
_MARK = Look(6.5, False, GREY)

_LEGEND = (
    "Data flows from left to right. The subject is shaded, and its consumers have dashed boxes. A dashed arrow was "
    "declared, and not reported by a run. A double border marks declared personal data, and “personal?” what "
    "lineage suggests. F-numbers are findings of high or critical severity."
)


class Box(NamedTuple):
    name: str
    note: str = ""
    findings: str = ""
    is_subject: bool = False
    is_consumer: bool = False
    is_personal: bool = False


def diagram(sheet: Sheet) -> Iterator[Flowable]:
    evidence = sheet.evidence
    beyond = [Box(each.name, each.type, is_consumer=True) for each in evidence.consumers if not evidence.subject.metric]
    beyond += dict.fromkeys(
        Box(each.name, KINDS.get(each.kind or "", "dataset"), is_consumer=True) for each in evidence.readers
    )
    if len(beyond) > _MOST_BEYOND:
        beyond[_MOST_BEYOND - 1 :] = [Box(f"{len(beyond) - _MOST_BEYOND + 1:,} more consumers", is_consumer=True)]
    consumers = {f"consumer {number}": box for number, box in enumerate(beyond)}
    links = sorted(((each.source, each.target) for each in evidence.edges), key=lambda link: sheet.name(link[0]))
    declared = {(each.source, each.target) for each in evidence.edges if each.basis == "declared"}
    root, boxes = evidence.subject.dataset, _boxes(sheet) | consumers
    if evidence.subject.metric:
        root = "measure"
        boxes[root] = Box(sheet.lookup.subject_name, evidence.subject.kind, is_subject=True)
        links += [(each.dataset, root) for each in evidence.subject.starts]
        declared |= {link for link in links if link[1] == root}
    figures = figures_of(root, links, list(consumers))
    drawn_in = {link: number for number, figure in enumerate(figures, 1) for link in figure.routes}
    for number, figure in enumerate(figures, 1):
        shown = {node: boxes[node] for node in figure.places}
        for node, box in shown.items():
            elsewhere = {drawn_in.get(link, 0) for link in links if link[1] == node != link[0]} - {number}
            if elsewhere:
                more = f"see figure {min(elsewhere - {0})}" if elsewhere - {0} else "inputs not drawn"
                shown[node] = box._replace(note=more)
        caption = f"Figure {number}. " + (_LEGEND if number == 1 else f"What feeds {boxes[figure.root].name}.")
        picture = Picture(sheet.fonts, figure, shown, declared, sheet.width)
        if number > 1:
            yield CondPageBreak(picture.height + 30)
        yield picture
        yield sheet.text(Line(caption, NOTE), before=3, after=10)
    if hidden := len(sheet.lookup.datasets.keys() - {node for figure in figures for node in figure.places}):
        yield sheet.paragraph(f"Too far upstream to draw: {counted(hidden, 'dataset')}. The evidence lists every edge.")


def _boxes(sheet: Sheet) -> dict[str, Box]:
    marks: dict[str | None, list[str]] = {}
    for group in grouped(sheet.evidence):
        for finding in group.findings if group.severity in SEVERITIES[:2] else ():
            marks.setdefault(finding.dataset, []).append(group.number)
    boxes = {}
    for each in sheet.evidence.datasets:
        is_personal = any(label.level != "none" for label in each.labels)
        notes = (
            "personal" if is_personal else "personal?" * bool(each.suggestions),
            each.detail("layer"),
            "by hand" if each.detail("kind") in MADE_BY_HAND else "view" * each.is_view,
            each.origin.system if each.origin else "",
        )
        is_subject = each.id == sheet.evidence.subject.dataset and not sheet.evidence.subject.metric
        findings = " ".join(marks.get(each.id, ()))
        boxes[each.id] = Box(
            sheet.name(each.id), ", ".join(filter(None, notes)), findings, is_subject, False, is_personal
        )
    return boxes


class Picture(Flowable):
    def __init__(
        self, fonts: Fonts, figure: Figure, boxes: Mapping[str, Box], declared: set[Link], width: float
    ) -> None:
        super().__init__()
        self._fonts, self._figure, self._boxes, self._declared = fonts, figure, boxes, declared
        gaps = figure.columns - 1
        self._box_width = min(_WIDEST_BOX, (width - _GAP * gaps) / figure.columns)
        self._pitch = self._box_width + min(3 * _GAP, (width - self._box_width * figure.columns) / max(gaps, 1))
        self.width, self.height = width, figure.rows * _ROW_HEIGHT

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:  # noqa: N803
        return self.width, self.height

    def draw(self) -> None:
        for link, route in self._figure.routes.items():
            self._arrow(route, dashed=link in self._declared)
        for node, place in self._figure.places.items():
            self._box(self._boxes[node], *self._centre(place))

    def _centre(self, place: Place) -> tuple[float, float]:
        return place[0] * self._pitch + self._box_width / 2, self.height - (place[1] + 0.5) * _ROW_HEIGHT

    def _arrow(self, route: list[Place], *, dashed: bool) -> None:
        canvas, points = self.canv, [self._centre(place) for place in route]
        way = 1 if route[0][0] < route[-1][0] else -1
        half = way * self._box_width / 2
        if way < 0:  # an arrow that closes a cycle runs below the one that opened it
            points = [(x, y - 10) for x, y in points]
        canvas.setStrokeColor(GREY)
        canvas.setFillColor(GREY)
        canvas.setLineWidth(0.7)
        canvas.setDash([3, 2] if dashed else [])
        path = canvas.beginPath()
        path.moveTo(points[0][0] + half, points[0][1])
        for (x0, y0), (x1, y1) in pairwise(points):
            start, end = x0 + half, x1 - half - 4 * way
            path.lineTo(start, y0)
            path.curveTo((start + end) / 2, y0, (start + end) / 2, y1, end, y1)
        canvas.drawPath(path)
        x, y = points[-1][0] - half, points[-1][1]
        head = canvas.beginPath()
        head.moveTo(x, y)
        head.lineTo(x - 5 * way, y + 2.3)
        head.lineTo(x - 5 * way, y - 2.3)
        canvas.drawPath(head, stroke=0, fill=1)

    def _box(self, box: Box, x: float, y: float) -> None:
        canvas, width = self.canv, self._box_width
        left, bottom = x - width / 2, y - _BOX_HEIGHT / 2
        canvas.setStrokeColor(NAVY if box.is_subject else INK)
        canvas.setFillColor(WASH if box.is_subject else white)
        canvas.setLineWidth(1.6 if box.is_subject else 0.6)
        canvas.setDash([3, 2] if box.is_consumer else [])
        canvas.roundRect(left, bottom, width, _BOX_HEIGHT, 3, fill=1)
        if box.is_personal:
            canvas.setLineWidth(0.6)
            canvas.roundRect(left - 2, bottom - 2, width + 4, _BOX_HEIGHT + 4, 4.5)
        inner = width - 2 * _PADDING
        rows = wrap(self._fonts, Line(box.name, _NAME), inner)
        if len(rows) > 3:  # the end of a name tells most
            rows = [rows[0], Line("…", _NAME), rows[-1]]
        for number, row in enumerate(rows):
            draw(canvas, self._fonts, row, left + _PADDING, bottom + _BOX_HEIGHT - 10.5 - number * 8.6)
        taken = self._fonts.width(box.findings, _MARK.size, bold=True)
        marks = Line(box.findings, Look(_MARK.size, True, RED))
        draw(canvas, self._fonts, marks, left + width - _PADDING - taken, bottom + _PADDING)
        note, *rest = wrap(self._fonts, Line(box.note, _MARK), inner - taken - 2)
        draw(
            canvas,
            self._fonts,
            note._replace(text=note.text.rstrip(", ") + "…" * bool(rest)),
            left + _PADDING,
            bottom + _PADDING,
        )
