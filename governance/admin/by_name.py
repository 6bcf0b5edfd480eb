"""Classifying the columns of many tables by name."""

from collections import Counter, defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse

from governance.admin.editing import edit, saved
from governance.admin.gate import actor_of
from governance.admin.grid import Grid
from governance.admin.grid_lines import Cells, Line
from governance.admin.lists import CurrentAdmin, Selection
from governance.chain.cut import Cut
from governance.current.models import Column, Dataset, Suggestion
from governance.errors import UsageError
from governance.ledger.bulk import chunks
from governance.provenance.acts import Label
from governance.provenance.vocabulary import LEVEL_NAMES
from governance.stewardship.changes import Change
from governance.stewardship.deciding import decide
from governance.text import counted

MAX_NAMES = 10_000


def classify_columns(admin: CurrentAdmin, request: HttpRequest, rows: Selection, columns: list[Column]) -> HttpResponse:
    """One line for each name, whatever its case and however many tables have it."""
    by_name: dict[str, list[Column]] = defaultdict(list)
    for each in sorted(columns, key=lambda each: (each.order, each.id)):
        by_name[bytes(each.exact).decode().casefold()].append(each)
    if not 0 < len(by_name) <= MAX_NAMES:
        raise UsageError(
            f"These have {counted(len(by_name), 'known column name')}. From 1 to {MAX_NAMES:,} can be shown."
        )
    ids = sorted({each.dataset_id for each in columns})
    datasets = Dataset.objects.only("exact").in_bulk(ids)
    suggested: dict[tuple[str, str], str] = {
        (dataset, order): level
        for chunk in chunks(ids)
        for dataset, order, level in Suggestion.objects.filter(dataset__in=chunk).values_list(
            "dataset", "order", "level"
        )
    }

    def line(name: str, group: list[Column]) -> Line:
        levels = Counter(LEVEL_NAMES.get(each.level, "unclassified").lower() for each in group)
        hints = Counter(suggested.get((each.dataset_id, each.order)) for each in group)
        note = f"in {counted(len(group), 'table')}: " + ", ".join(f"{n:,} {level}" for level, n in levels.most_common())
        return Line(
            name, note, suggestion=", ".join(f"{LEVEL_NAMES[each]} in {n:,}" for each, n in hints.items() if each)
        )

    def build(cut: Cut, data: Any) -> Grid:
        form = Grid(cut, data, [line(*each) for each in by_name.items()], blank="Leave as it is")
        form.add_fields(ids=rows.field())
        return form

    def save(form: Grid) -> HttpResponse:
        edits, rest = {each.column: cells for each, cells in form.edits()}, form.cleaned_data["rest"]
        labels: dict[str, list[Label]] = defaultdict(list)
        for name, group in by_name.items():
            for each in group:
                is_open = not each.level and (each.dataset_id, each.order) not in suggested
                if cells := edits.get(name) or (Cells(rest) if rest and is_open else None):
                    labels[each.dataset_id].append(form.label(bytes(each.exact).decode(), cells, blank_keeps=True))
        changes = [Change(datasets[key].identity, said, any_name=True) for key, said in labels.items()]
        outcome = decide(actor_of(request), changes, reason=form.cleaned_data["reason"], seen=form.cut.ledger_size)
        return saved(request, outcome, admin.url("changelist"))

    title = f"Classify {counted(len(by_name), 'column name')} in {counted(len(ids), 'table')}"
    intro = (
        "What you choose for a name goes for every one of these tables that has it. All lowerings wait as one approval."
    )
    return edit(
        admin,
        request,
        title,
        build,
        save,
        is_first=rows.is_first,
        action=rows.action,
        template="admin/grid.html",
        intro=intro,
    )
