"""The lineage diagram: one figure where that fits; else a summary, and then the parts nearest the subject."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from reportlab.platypus import CondPageBreak, Flowable

from audits.evidence.conclusions import SEVERITIES
from audits.render.dividing import figures_of
from audits.render.grouping import grouping
from audits.render.layout import Figure, Link
from audits.render.pdf.findings import grouped
from audits.render.pdf.picture import Box, Picture
from audits.render.pdf.sheet import Sheet, short
from audits.render.pdf.text import NOTE, Line
from governance.provenance.vocabulary import KINDS, LAYERS, MADE_BY_HAND
from governance.text import counted

_MOST_BEYOND = 5
_WITHOUT_SUMMARY = 2
_OF_TOO_MANY = 3
"""How many figures are drawn of a chain that they can't finish anyway."""

_LEGEND = (
    "Data flows from left to right. The subject is shaded, and its consumers have dashed boxes. A dashed arrow was "
    "declared, and not reported by a run. A double border marks declared personal data, and “personal?” what "
    "lineage suggests. F-numbers are findings of high or critical severity."
)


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
    if any(link[0] != link[1] for link in set(links).difference(*(each.routes for each in figures))):
        del figures[_OF_TOO_MANY:]
    drawn = list(_parts(figures, links, boxes, first=1 + (len(figures) > _WITHOUT_SUMMARY)))
    if len(figures) > _WITHOUT_SUMMARY:
        summary, shown, caption, all_declared = _summary(sheet, root, links, boxes, declared)
        drawn.insert(0, (summary, shown, caption))
        declared |= all_declared
    for number, (figure, shown, caption) in enumerate(drawn, 1):
        picture = Picture(sheet.fonts, figure, shown, declared, sheet.width)
        if number > 1:
            yield CondPageBreak(picture.height + 45)
        yield picture
        yield sheet.text(Line(f"Figure {number}. {caption}", NOTE), before=3, after=10)
    if hidden := len(sheet.lookup.datasets.keys() - {node for figure in figures for node in figure.places}):
        yield sheet.paragraph(f"Not drawn one by one: {counted(hidden, 'dataset')}. The evidence lists every edge.")


def _parts(
    figures: Sequence[Figure], links: Sequence[Link], boxes: Mapping[str, Box], *, first: int
) -> Iterator[tuple[Figure, dict[str, Box], str]]:
    drawn_in = {link: number for number, figure in enumerate(figures, first) for link in figure.routes}
    inputs_in: dict[str, set[int]] = defaultdict(set)
    for link in (each for each in links if each[0] != each[1]):
        inputs_in[link[1]].add(drawn_in.get(link, 0))
    for number, figure in enumerate(figures, first):
        shown = {node: boxes[node] for node in figure.places}
        for node, box in shown.items():
            if elsewhere := inputs_in[node] - {number}:
                more = f"see figure {min(elsewhere - {0})}" if elsewhere - {0} else "more inputs not drawn"
                shown[node] = box._replace(note=", ".join(filter(None, (more, box.note))))
        yield figure, shown, _LEGEND if number == first else f"What feeds {boxes[figure.root].name}."


def _summary(
    sheet: Sheet, root: str, links: Sequence[Link], boxes: Mapping[str, Box], declared: set[Link]
) -> tuple[Figure, dict[str, Box], str, set[Link]]:
    """The last are the arrows for which no run reported any edge."""
    groups, shown = grouping(root, links, sheet.lookup.datasets), {root: boxes[root]}
    for node, members in groups.members.items():
        personal = sum(boxes[each].is_personal for each in members)
        findings = sorted(
            {mark for each in members for mark in boxes[each].findings}, key=lambda each: (len(each), each)
        )
        note = counted(len(members), "dataset") + f", {personal:,} personal" * bool(personal)
        shown[node] = Box(short(node.removeprefix("group ")), note, tuple(findings), is_personal=bool(personal))
    node_of = {each: node for node, members in groups.members.items() for each in members} | {root: root}
    reported = {(node_of.get(a), node_of.get(b)) for a, b in links if (a, b) not in declared}
    caption = (
        f"The whole chain of {counted(len(sheet.lookup.datasets), 'dataset')}, grouped by {groups.by}. "
        "An arrow means that some dataset of one group feeds some dataset of the other."
    )
    return groups.figure, shown, caption, {each for each in groups.figure.routes if each not in reported}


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
            "by hand" if each.detail("kind") in MADE_BY_HAND else "view" * each.is_view,
            each.origin.system if each.origin else "",
        )
        is_subject = each.id == sheet.evidence.subject.dataset and not sheet.evidence.subject.metric
        findings, layer = tuple(dict.fromkeys(marks.get(each.id, ()))), LAYERS.get(each.detail("layer"), "")
        boxes[each.id] = Box(
            sheet.name(each.id), ", ".join(filter(None, notes)), findings, layer, is_subject, False, is_personal
        )
    return boxes
