"""A dataset's pages."""

from django.http import HttpRequest, HttpResponse

from audits.pages.base import page
from audits.pages.explore.frame import listed_under, next_steps, reading, row_or_404
from governance.admin.dataset_page import dataset_context
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.current.models import Dataset
from governance.ledger.projector import read_facts


def overview(request: HttpRequest, key: str) -> HttpResponse:
    row, cut = row_or_404(Dataset, key), Cut.of()
    namespace, name = row.identity
    context = read_facts(cut.ledger_size, lambda: dataset_context(request, Archive(cut), row))
    context |= next_steps(request, "dataset", name, {"name": name}, namespace=namespace)
    return page(request, "explore/dataset.html", row.name, **context, **listed_under("Dataset", "dataset"))


routes = [reading("datasets/<slug:key>/", overview, "dataset")]
