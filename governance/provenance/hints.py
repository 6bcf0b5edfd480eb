"""What a column's name suggests. It is a guess, so it goes to the owner's inbox and never into a report."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec

from governance.provenance.values import LEVELS, Level
from governance.provenance.vocabulary import CATEGORIES_BY_LEVEL
from governance.site.shipped import FIXTURES

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_PHRASE = 3


class Hint(NamedTuple):
    level: Level
    category: str
    phrase: str


class _Shipped(msgspec.Struct):
    unless: set[str]
    categories: dict[str, list[str]]


@cache
def _known() -> tuple[dict[str, Hint], set[str]]:
    shipped = msgspec.json.decode((FIXTURES / "column_hints.json").read_bytes(), type=_Shipped)
    hints = {
        phrase: Hint(level, category, phrase)
        for level in LEVELS
        for category in CATEGORIES_BY_LEVEL.get(level, ())
        for phrase in shipped.categories.get(category, ())
    }
    return hints, shipped.unless


@lru_cache(maxsize=8192)
def hint_for(column: str) -> Hint | None:
    """By whole words, so that `trace_id` says nothing about race."""
    hints, unless = _known()
    words = [each.lower() for each in _WORD.findall(column[-200:])]
    if unless.intersection(words):
        return None
    phrases = (" ".join(words[start : start + n]) for start in range(len(words)) for n in range(1, _LONGEST_PHRASE + 1))
    found = (hints[each] for each in phrases if each in hints)
    return max(found, key=lambda each: (LEVELS.index(each.level), len(each.phrase)), default=None)
