from collections import defaultdict
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from audits.pages.base import page
from audits.pages.tracing.asking import TracingForm, asking, dating
from audits.pages.tracing.drawing import HEIGHT, WIDTH, Box, Drawing, drawing
from audits.pages.tracing.rows import labelled, legible
from audits.tracing.lineage import View, lineage_map
from governance.access.permissions import Permission
from governance.admin.gate import may

_DIRECTIONS = {"both": "Both ways", "upstream": "Where it comes from", "downstream": "What it feeds"}


def lineage(request: HttpRequest) -> HttpResponse:
    def respond(form: TracingForm) -> HttpResponse:
        asked, dated = form.cleaned_data, dating(form)
        more = {name: request.GET.get(name, "") for name in ("more_upstream", "more_downstream")}
        graph = lineage_map(
            form.about, View(asked["direction"], asked["column"], *(each.split(",") for each in more.values()))
        )
        subject, drawn = labelled(graph.subject), drawing(graph)
        return page(
            request,
            "tracing/lineage.html",
            subject.name,
            kicker="Lineage",
            graph=graph,
            subject=subject,
            asked=asked,
            drawing=drawn,
            box_size={"width": WIDTH, "height": HEIGHT},
            listing=_listing(drawn),
            expanded=[(name, ids) for name, ids in more.items() if ids],
            expand_upstream=_expanding(request, "more_upstream"),
            expand_downstream=_expanding(request, "more_downstream"),
            has_more=any(each.hidden_upstream or each.hidden_downstream for each in graph.nodes),
            columns={each: legible(each) for each in (*graph.columns, *filter(None, [graph.subject.column]))}.items(),
            column=graph.subject.column or asked["column"],
            directions=_DIRECTIONS.items(),
            may_report=may(request, Permission.REQUEST_REPORT),
            **dated,
        )

    return asking(request, "Lineage", respond)


def _expanding(request: HttpRequest, name: str) -> str:
    """This page's address, ready for one more id at its end."""
    query = request.GET.dict()
    ids = query.pop(name, "")
    return "?" + urlencode(query | {name: ids + "," * bool(ids)}, safe=",")


def _listing(drawn: Drawing) -> list[tuple[Box, list[tuple[Box, str]]]]:
    """Each box with its inputs."""
    boxes = {each.node.id: each for each in drawn.boxes}
    inputs: dict[str, list[tuple[Box, str]]] = defaultdict(list)
    for arrow in drawn.arrows:
        inputs[arrow.link.target].append((boxes[arrow.link.source], arrow.words))
    return [(each, inputs[each.node.id]) for each in drawn.boxes]
