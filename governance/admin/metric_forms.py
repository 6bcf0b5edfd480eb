"""The forms that define and assign a metric."""

from collections.abc import Iterator, Mapping
from typing import Any

from django import forms

from governance.admin.editing import Editor, Since, TextArea, TextLine, choices, party_choices
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.subjects import find_name
from governance.errors import UsageError
from governance.ledger.projector import read_facts
from governance.provenance.figures import Metric, MetricAssignment, Source
from governance.provenance.metrics import MetricHistory
from governance.provenance.register import Register
from governance.text import visible

_BLANK_ROWS = 3
_TEXTS = ("title", "definition", "formula", "unit")
_PARTS = {
    "dataset": "Dataset",
    "namespace": "Namespace",
    "columns": "Columns that give the value",
    "row_columns": "Columns that only choose, join or group rows",
}


def _assignment_fields(register: Register, party: str | None = None) -> dict[str, forms.Field]:
    return {
        "party": choices(
            party_choices(register, keep=[party]), "Nobody", label="Owner", help_text="They may then redefine it."
        ),
        "critical": forms.BooleanField(required=False, label="Critical data element"),
    }


class AssignmentForm(Editor):
    def __init__(self, name: str, cut: Cut, data: Any) -> None:
        register = Register(cut.ledger_size)
        current = MetricHistory(register, name).assignment(cut.at)
        before = current.value if current else MetricAssignment(name=name)
        super().__init__(cut, data, {"party": before.party or "", "critical": before.critical})
        self.add_fields(**_assignment_fields(register, before.party), since=Since())


class DefinitionForm(Editor):
    """Each of its datasets is a row of a table, below the other fields."""

    headings = tuple(_PARTS.values())

    def __init__(self, name: str | None, suggested: Mapping[str, Any], cut: Cut, data: Any) -> None:
        register = Register(cut.ledger_size)
        self._before = MetricHistory(register, name).definition_for(cut.at).metric if name else Metric(name="")
        super().__init__(cut, data, {each: getattr(self._before, each) for each in _TEXTS})
        self.initial.update({f"{part}-0": suggested.get(part, "") for part in ("dataset", "namespace")})
        for number, source in enumerate(self._before.sources):
            texts = ([source.dataset.name], [source.dataset.namespace], source.columns, source.row_columns)
            for part, lines in zip(_PARTS, texts, strict=True):
                self.initial[f"{part}-{number}"] = "\n".join(map(visible, lines))
        self._count = len(self._before.sources) + _BLANK_ROWS
        self.add_fields(
            **(
                {} if name else {"name": TextLine(required=True, help_text="Such as net-revenue. It can't be changed.")}
            ),
            title=TextLine(),
            definition=TextArea(required=True, label="Business definition"),
            formula=TextArea(rows=2, help_text="In SQL or in words. It is printed, and never run."),
            unit=TextLine(max_length=50, help_text="Such as USD."),
            **({} if name else _assignment_fields(register)),
            **{f"{part}-{number}": _cell(part, number) for number in range(self._count) for part in _PARTS},
            since=Since(),
        )

    def visible_fields(self) -> list[forms.BoundField]:
        return [each for each in super().visible_fields() if "-" not in each.name]

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}-{number}"] for part in _PARTS] for number in range(self._count)]

    def metric(self) -> Metric:
        said, now = self.cleaned_data, Cut.of()
        return Metric(
            name=said.get("name", self._before.name),
            sources=read_facts(now.ledger_size, lambda: tuple(self._sources(Archive(now)))),
            **{each: said[each] for each in (*_TEXTS, "since", "reason")},
        )

    def _sources(self, archive: Archive) -> Iterator[Source]:
        """A row that wasn't touched stays exactly as it was, whatever its names hold."""
        for number, row in enumerate(self.rows()):
            name, namespace, columns, row_columns = (self.cleaned_data[each.name] for each in row)
            if number < len(self._before.sources) and not any(each.name in self.changed_data for each in row):
                yield self._before.sources[number]
            elif name:
                dataset = find_name(archive, name, namespace or None)
                yield Source(dataset=dataset, columns=_lines(columns), row_columns=_lines(row_columns))
            elif number >= len(self._before.sources) and (columns or row_columns):
                raise UsageError(f"Row {number + 1} names columns, but no dataset.")


def _cell(part: str, number: int) -> forms.Field:
    field = TextArea(max_length=None) if "columns" in part else TextLine(max_length=2000)
    field.widget.attrs["aria-label"] = f"{_PARTS[part]}, row {number + 1}"
    return field


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("\n"))))
