"""One line of the grid of columns. Its cells are no Django fields: two thousand of those take seconds to draw."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from governance.lineage.names import key_of
from governance.provenance.vocabulary import CATEGORIES, CONFIDENTIALITIES, LEVEL_NAMES, PSEUDONYMISED
from governance.text import visible


class Cells(NamedTuple):
    level: str = ""
    category: str = ""
    confidentiality: str = ""
    pseudonymised: str = ""


OPTIONS: dict[str, Mapping[str, str]] = dict(
    zip(Cells._fields, (LEVEL_NAMES, CATEGORIES, CONFIDENTIALITIES, PSEUDONYMISED), strict=True)
)


class Line(NamedTuple):
    column: str | None
    note: str
    cells: Cells = Cells()
    suggestion: str = ""
    is_new: bool = False

    @property
    def key(self) -> str:
        return "whole" if self.column is None else key_of(self.column.encode()).hex()[:16]

    @property
    def title(self) -> str:
        return "Whole dataset" if self.column is None else visible(self.column)


def selects(line: Line, cells: Cells, blank: str) -> SafeString:
    key, title = line.key, line.title
    return format_html_join(
        "",
        '<td><select name="{}-{}" aria-label="{} of {}">{}</select></td>',
        [(field, key, field, title, _options(field, value, blank)) for field, value in cells._asdict().items()],
    )


@lru_cache(maxsize=256)
def _options(field: str, chosen: str, blank: str) -> SafeString:
    options = {"": blank, **OPTIONS[field]}
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        [(key, " selected" * (key == chosen), name) for key, name in options.items()],
    )
