"""What a report can be about, for a person to choose from."""

from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec
from django.db.models import Case, Model, QuerySet, When

from audits.reports.packs import ReportSubject
from governance.current.models import Dataset, Figure, Metric
from governance.text import searchable

_SHOWN = 15
_MOST_WORDS = 20

M = TypeVar("M", bound=Model)


class Choice(NamedTuple):
    subject: ReportSubject
    note: str

    @classmethod
    def of(cls, subject: ReportSubject) -> "Choice":
        return cls(subject, subject.kind.capitalize() + f" in {subject.namespace}" * bool(subject.namespace))

    @property
    def value(self) -> str:
        return msgspec.json.encode(self.subject).decode()

    @property
    def query(self) -> str:
        named = {"kind": self.subject.kind, "subject": self.subject.name, "namespace": self.subject.namespace}
        return urlencode({key: value for key, value in named.items() if value is not None})


class Group(NamedTuple):
    title: str
    choices: list[Choice]
    more: int


def choices(words: str, *, with_figures: bool = True) -> list[Group]:
    """The first few of each kind that hold all of the words. Gold comes before the other datasets."""
    figures = _matching(Figure.objects.order_by("-published", "id"), words)
    metrics = _matching(Metric.objects.order_by("name"), words)
    datasets = _matching(Dataset.objects.order_by(Case(When(layer="gold", then=0), default=1), "order", "id"), words)
    groups = [
        ("Published figures", list(map(_figure, figures[: _SHOWN * with_figures])), figures),
        ("Metrics", list(map(_metric, metrics[:_SHOWN])), metrics),
        ("Datasets", list(map(_dataset, datasets[:_SHOWN])), datasets),
    ]
    return [Group(title, shown, rows.count() - len(shown)) for title, shown, rows in groups if shown]


def _matching(rows: QuerySet[M], words: str) -> QuerySet[M]:
    for word in searchable(words).split()[:_MOST_WORDS]:
        rows = rows.filter(search__contains=word)
    return rows


def _figure(row: Figure) -> Choice:
    note = ", ".join(each for each in (row.amount, row.period, f"published {row.published_on}") if each)
    return Choice(ReportSubject(kind="figure", name=row.name), note)


def _metric(row: Metric) -> Choice:
    return Choice(ReportSubject(kind="metric", name=row.exact_name), "")


def _dataset(row: Dataset) -> Choice:
    note = ", ".join(each for each in (row.layer, f"in {row.namespace}", row.owner and f"owned by {row.owner}") if each)
    return Choice(ReportSubject(name=row.identity.name, namespace=row.identity.namespace), note)
