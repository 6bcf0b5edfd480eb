"""Showing other people's text without letting it act."""

import difflib
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp"})


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def visible(text: str) -> str:
    """Spell out control and direction characters, which could move a cursor or reorder a line."""
    if text.isprintable():
        return text
    return "".join(code_point(each) if unicodedata.category(each) in _HIDDEN else each for each in text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def shorten_name(name: str, limit: int) -> str:
    """Long names tend to differ at their ends, so it is the middle that goes."""
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[limit // 2 + 1 - limit :]}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def matches(pattern: str, text: str) -> bool:
    """`*` stands for any text. Every other character is itself, in its own case."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))


def in_quotes(text: str) -> str:
    return f"'{visible(shorten(text, 200))}'"


def searchable(text: str) -> str:
    """What a search compares: SQLite ignores only the case of ASCII, and PostgreSQL can't hold NUL."""
    return visible(unicodedata.normalize("NFKC", text)).casefold()


def nearest(wanted: str, known: Iterable[str]) -> list[str]:
    """Up to three that are like it, or that hold it."""
    wanted, by_folded = wanted.casefold()[:200], {each.casefold(): each for each in sorted(known)}
    near = [*difflib.get_close_matches(wanted, by_folded), *(each for each in by_folded if wanted and wanted in each)]
    return [by_folded[each] for each in dict.fromkeys(near)][:3]


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and url.isprintable()
            and " " not in url
        )
    except ValueError:
        return False
