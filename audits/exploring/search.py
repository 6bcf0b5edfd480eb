"""Search over today's lists."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from msgspec.structs import replace

from audits.exploring.runs import run_key, runs_with_key
from audits.exploring.windows import Part, Window
from governance import instants
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.metrics import metric_profile, owners_of
from governance.current import models
from governance.current.rows import indexed
from governance.ledger.storage import ledger_size
from governance.provenance.figures import metric_key
from governance.provenance.metrics import MetricHistory, all_metrics
from governance.provenance.register import Register
from governance.provenance.values import Shown
from governance.text import searchable, visible

Kind = Literal["metric", "figure", "dataset", "column", "job", "run", "person"]

NOBODY = "none"
UNCLASSIFIED = "unclassified"
MOST_WORDS = 10

_COUNTED_AHEAD = 1000
_FEW_DATASETS = 2000


class Search(NamedTuple):
    q: str = ""
    namespace: str = ""
    layer: str = ""
    owner: str = ""
    """The id of a person or team, a producer's name for an owner, or `NOBODY`."""

    level: str = ""

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(searchable(self.q).split()))


class Hit(Shown, frozen=True, kw_only=True):
    """Its text is for showing. A column's `id` is its dataset's, and its `detail` that dataset's name."""

    kind: Kind
    id: str
    name: str
    detail: str | None = None
    namespace: str | None = None
    owner: str | None = None
    layer: str | None = None
    level: str | None = None


def kinds_for(search: Search) -> list[Kind]:
    """Those to which each of its filters applies."""
    used = {field for field in ("namespace", "layer", "owner", "level") if getattr(search, field)}
    return [kind for kind, (_, filters) in _KINDS.items() if used <= filters]


def find(search: Search, kind: Kind, window: Window) -> Part[Hit]:
    """The nearest names come first."""
    return _KINDS[kind][0](search, window) if kind in kinds_for(search) else Part((), 0)


def _datasets(search: Search, window: Window) -> Part[Hit]:
    rows = _ranked(_filtered(search).filter(_holding(search), _level(search)), search)
    return _part(rows, window, _dataset_hit)


def _dataset_hit(row: models.Dataset) -> Hit:
    return Hit(
        kind="dataset",
        id=row.id,
        name=row.name,
        namespace=row.namespace,
        owner=row.owner or None,
        layer=row.layer or None,
        level=row.level or None,
    )


def _columns(search: Search, window: Window) -> Part[Hit]:
    """There may be millions, so they are taken in the index's order, and counted only some way ahead."""
    rows, whole = _matching_columns(search).order_by("order", "id"), " ".join(search.words)
    ids: list[str] = []
    enough = window.span.stop + _COUNTED_AHEAD
    for tier in (rows.filter(order=whole), rows.exclude(order=whole)) if whole else (rows,):
        ids += tier.values_list("id", flat=True)[: enough - len(ids)]
    found = models.Column.objects.select_related("dataset").in_bulk(ids[window.span])
    hits = (
        replace(
            _dataset_hit(row.dataset), kind="column", name=row.name, detail=row.dataset.name, level=row.level or None
        )
        for row in filter(None, map(found.get, ids[window.span]))
    )
    return Part(tuple(hits), len(ids), len(ids) == enough)


def _matching_columns(search: Search) -> QuerySet[models.Column]:
    """Of several words, some may be its dataset's."""
    any_word = Q.create([("order__contains", word) for word in search.words], Q.OR)
    rows = models.Column.objects.filter(_level(search), any_word)
    if search.namespace or search.layer or search.owner:
        within = _filtered(search)
        is_few = within[:_FEW_DATASETS].count() < _FEW_DATASETS
        rows = rows.filter(Q(dataset__in=within) if is_few else Exists(within.filter(id=OuterRef("dataset"))))
    for word in search.words if len(search.words) > 1 else ():
        rows = rows.filter(Q(order__contains=word) | Q(dataset__in=models.Dataset.objects.filter(order__contains=word)))
    return rows


def _jobs(search: Search, window: Window) -> Part[Hit]:
    rows = _ranked(models.Job.objects.filter(_holding(search), _namespace(search)), search)
    return _part(rows, window, lambda row: Hit(kind="job", id=row.id, name=row.name, namespace=row.namespace))


def _runs(search: Search, window: Window) -> Part[Hit]:
    """Only by the whole of its id."""
    key = run_key(search.q.strip())
    found = runs_with_key(Archive(Cut.of()), key)[:1] if search.words else []
    return window.of(found, lambda run: Hit(kind="run", id=key, name=visible(run.id), detail=visible(run.job.name)))


def _metrics(search: Search, window: Window) -> Part[Hit]:
    register, now = Register(ledger_size()), instants.now()

    def is_owned(metric: MetricHistory) -> bool:
        owners = [each.party.id if each.party else indexed(each.name) for each in owners_of(register, metric, now)]
        return not owners if search.owner == NOBODY else bool({search.owner, indexed(search.owner)} & {*owners})

    def show(row: models.Metric) -> Hit:
        history = MetricHistory(register, row.exact_name)
        profile = metric_profile(register, history, now) if history.definitions else None
        title = profile.definition.title if profile and profile.status != "ended" else "It has ended"
        owner = ", ".join(each.party.name if each.party else each.name for each in profile.owners) if profile else ""
        return Hit(kind="metric", id=row.id, name=row.name, detail=visible(title) or None, owner=visible(owner) or None)

    rows = list(models.Metric.objects.filter(_holding(search)))
    if search.owner:
        owned = {metric_key(each.name) for each in all_metrics(register) if is_owned(each)}
        rows = [each for each in rows if each.id in owned]
    rows.sort(key=lambda each: (searchable(each.name).split() != search.words, each.search, each.id))
    return window.of(rows, show)


def _figures(search: Search, window: Window) -> Part[Hit]:
    def show(row: models.Figure) -> Hit:
        return Hit(
            kind="figure", id=row.id, name=row.name, detail=f"{row.amount} for {row.period}, in {row.published_in}"
        )

    rows = models.Figure.objects.filter(_holding(search)).order_by("-published", "id")
    return _part(rows, window, show)


def _people(search: Search, window: Window) -> Part[Hit]:
    def show(row: models.Party) -> Hit:
        about = ", ".join(filter(None, (row.title, "team" * (row.kind == "team"), "has left" * row.has_left)))
        return Hit(kind="person", id=row.id, name=row.name, detail=about or None)

    rows = models.Party.objects.filter(_holding(search)).order_by("search", "id")
    return _part(rows, window, show)


def _filtered(search: Search) -> QuerySet[models.Dataset]:
    rows = models.Dataset.objects.filter(_namespace(search), Q(layer=visible(search.layer)) if search.layer else Q())
    if search.owner == NOBODY:
        return rows.filter(owner="")
    held = models.Holding.objects.filter(Q(party=visible(search.owner)) | Q(claimed=indexed(search.owner)))
    return rows.filter(id__in=held.values("dataset")) if search.owner else rows


def _holding(search: Search) -> Q:
    return Q.create([("search__contains", word) for word in search.words])


def _namespace(search: Search) -> Q:
    """By its start, where it is longer than the index holds."""
    return Q(namespace_key=visible(search.namespace)[: models.INDEXED_LENGTH]) if search.namespace else Q()


def _level(search: Search) -> Q:
    return Q(level="" if search.level == UNCLASSIFIED else visible(search.level)) if search.level else Q()


def _ranked(rows: QuerySet[Any], search: Search) -> QuerySet[Any]:
    if not (whole := " ".join(search.words)):
        return rows.order_by("order", "id")
    tests = enumerate(("exact", "endswith", "contains"))
    nearness = Case(*(When(Q((f"order__{test}", whole)), then=rank) for rank, test in tests), default=3)
    return rows.order_by(nearness, "order", "id")


def _part(rows: QuerySet[Any], window: Window, show: Callable[[Any], Hit]) -> Part[Hit]:
    """Ids are chosen first, which an index alone can do. A page that isn't full needs no second scan to count."""
    ids = list(rows.values_list("id", flat=True)[window.span])
    is_last = len(ids) < window.limit and (ids or not window.offset)
    found = rows.model.objects.in_bulk(ids)
    page = [found[each] for each in ids if each in found]
    return Part(tuple(map(show, page)), window.offset + len(ids) if is_last else rows.count())


_EVERY_FILTER = {"namespace", "layer", "owner", "level"}
_KINDS: dict[Kind, tuple[Callable[[Search, Window], Part[Hit]], set[str]]] = {
    "metric": (_metrics, {"owner"}),
    "figure": (_figures, set()),
    "dataset": (_datasets, _EVERY_FILTER),
    "column": (_columns, _EVERY_FILTER),
    "job": (_jobs, {"namespace"}),
    "run": (_runs, set()),
    "person": (_people, set()),
}
