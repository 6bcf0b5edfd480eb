"""The form that classifies many columns at once: one table's, or those of one name in many tables."""

from collections.abc import Iterator
from typing import Any, cast

from django import forms
from django.utils.safestring import SafeString

from governance.admin.editing import Editor, Since, choices
from governance.admin.grid_lines import OPTIONS, Cells, Line, selects
from governance.chain.cut import Cut
from governance.provenance.acts import Label
from governance.provenance.values import LEVELS, Level
from governance.provenance.vocabulary import LEVEL_NAMES
from governance.stewardship.checking import misfit


class Grid(Editor):
    def __init__(self, cut: Cut, data: Any, lines: list[Line], *, blank: str) -> None:
        super().__init__(cut, data)
        self.lines, self._blank = lines, blank
        self._problems: dict[str, str] = {}
        rest = choices(
            LEVEL_NAMES.items(),
            "Leave them unclassified",
            label="All other columns",
            help_text="For each column that has no level yet, and for which nothing is suggested.",
        )
        self.add_fields(rest=rest, since=Since())

    def typed(self, line: Line) -> Cells:
        """What can't go with a new level is cleared, unless it was chosen along with it."""
        before = line.cells
        cells = Cells(*(self.data.get(f"{field}-{line.key}", value) for field, value in before._asdict().items()))
        for level in (each for each in LEVELS if each == cells.level != before.level):
            if cells.category == before.category and misfit(level, cells.category, None):
                cells = cells._replace(category="")
            if cells.pseudonymised == before.pseudonymised and misfit(level, None, cells.pseudonymised):
                cells = cells._replace(pseudonymised="")
        return cells

    def clean(self) -> None:
        for line in self.lines:
            cells = self.typed(line)
            if any(value and value not in OPTIONS[field] for field, value in cells._asdict().items()):
                self._problems[line.key] = "That is not one of the choices."
            elif any(cells) and not (cells.level or line.cells.level):
                self._problems[line.key] = "Choose a level too."
            elif cells.level and (problem := misfit(cast("Level", cells.level), cells.category, cells.pseudonymised)):
                self._problems[line.key] = problem
        if self._problems:
            first = next(line for line in self.lines if line.key in self._problems)
            raise forms.ValidationError(f"Nothing was saved. Correct the marked rows, starting at “{first.title}”.")

    def edits(self) -> Iterator[tuple[Line, Cells]]:
        return ((line, cells) for line in self.lines if (cells := self.typed(line)) != line.cells)

    def label(self, column: str | None, cells: Cells, *, blank_keeps: bool) -> Label:
        blank = None if blank_keeps else ""
        return Label(
            column=column,
            level=cast("Level | None", cells.level or None),
            category=cells.category or blank,
            confidentiality=cells.confidentiality or blank,
            pseudonymised=cells.pseudonymised or blank,
            since=self.cleaned_data["since"],
        )

    def on_top_of(self, fresh: Editor) -> dict[str, Any]:
        return super().on_top_of(fresh) | {
            f"{field}-{line.key}": value
            for line, cells in self.edits()
            for field, value in cells._asdict().items()
            if value != getattr(line.cells, field)
        }

    def drawn(self) -> list[tuple[Line, SafeString, str | None]]:
        return [
            (each, selects(each, self.typed(each), self._blank), self._problems.get(each.key)) for each in self.lines
        ]
