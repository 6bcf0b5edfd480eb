"""Search. With no words, it lists everything."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from audits.exploring.search import MOST_WORDS, NOBODY, UNCLASSIFIED, Kind, Search, find, kinds_for
from audits.exploring.windows import Window
from audits.pages.base import page
from audits.pages.explore.frame import page_of, reading
from governance.admin.lists import freshen
from governance.current import models
from governance.current.refreshing import stale
from governance.ledger.projector import backlog
from governance.provenance.vocabulary import LAYERS, LEVEL_NAMES
from governance.text import shorten_name

HEADINGS: dict[Kind, str] = {
    "metric": "Metrics",
    "figure": "Published figures",
    "dataset": "Datasets",
    "column": "Columns",
    "job": "Jobs",
    "run": "Runs",
    "person": "People and teams",
}

_OF_EACH_KIND = 8
_MOST_CHOICES = 300


class SearchForm(forms.Form):
    q = forms.CharField(label="Words", required=False, max_length=200, widget=forms.SearchInput)
    namespace = forms.CharField(required=False, strip=False, widget=forms.Select)
    layer = forms.ChoiceField(required=False, choices={"": "Any"} | LAYERS)
    owner = forms.CharField(required=False, strip=False, widget=forms.Select)
    level = forms.ChoiceField(
        label="Classification", required=False, choices={"": "Any", **LEVEL_NAMES, UNCLASSIFIED: "Not classified"}
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name, known in (("namespace", _namespaces()), ("owner", _owners())):
            chosen = data.get(name, "")
            options = {"": "Any"} | known | ({chosen: chosen} if chosen and chosen not in known else {})
            self.fields[name].widget.choices = [(key, shorten_name(text, 60)) for key, text in options.items()]

    def clean_q(self) -> str:
        words: str = self.cleaned_data["q"]
        if len(Search(words).words) > MOST_WORDS:
            raise forms.ValidationError(f"Search for at most {MOST_WORDS} words.")
        return words


def _namespaces() -> dict[str, str]:
    lists = (each.objects.values_list("namespace_key", flat=True) for each in (models.Dataset, models.Job))
    names = {name for rows in lists for name in rows.order_by("namespace_key").distinct()[:_MOST_CHOICES]}
    return {name: name for name in sorted(names) if name}


def _owners() -> dict[str, str]:
    parties = models.Party.objects.order_by("search").values_list("id", "name")[:_MOST_CHOICES]
    claimed = models.Holding.objects.filter(party="").order_by("claimed").values_list("claimed", flat=True).distinct()
    return {NOBODY: "Nobody", **dict(parties), **{name: name for name in claimed[:_MOST_CHOICES] if name != NOBODY}}


def search(request: HttpRequest) -> HttpResponse:
    freshen()
    form = SearchForm(request.GET)
    if not form.is_valid():
        return page(request, "explore/search.html", "Search", 400, form=form)
    asked = Search(**form.cleaned_data)
    kinds = kinds_for(asked)
    chosen = next((each for each in kinds if each == request.GET.get("kind")), None)
    context: dict[str, Any] = {"form": form, "chosen": chosen, "is_narrowed": any(asked)}
    context |= {
        "tabs": [(each, HEADINGS[each]) for each in kinds if each != "run"],
        "behind": stale().count() + backlog(),
    }
    context["is_new"] = not models.Dataset.objects.exists()
    if chosen:
        rows = page_of(request, partial(find, asked, chosen))
        context |= {
            "rows": rows,
            "groups": [(chosen, HEADINGS[chosen], rows, rows.paginator.count, rows.has_more)] * bool(rows),
        }
    else:
        parts = ((each, find(asked, each, Window(0, _OF_EACH_KIND))) for each in kinds)
        context["groups"] = [(each, HEADINGS[each], *part) for each, part in parts if part.total]
    return page(request, "explore/search.html", "Search", **context)


routes = [reading("search/", search, "search")]
