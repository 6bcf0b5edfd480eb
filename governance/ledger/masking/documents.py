"""Credentials in a JSON document: under secret-looking keys, in name and value pairs, and inside any string."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass, field

from governance.ledger.masking.text import Genre, mask_text, passwords_in_uris
from governance.ledger.masking.words import MASK, Suspicion, hints_in, name_around, suspicion_of

MAX_PATHS = 100

_KEYED_BY_COLUMN = frozenset({"fields", "columnMetrics"})
_IDENTIFYING_KEYS = frozenset({"name", "namespace", "field", "column", "runId"})
_NO_SECRET = frozenset({"", MASK, "true", "false"})
_SYNTAX = (b"bearer ", b"identified by", b"sig=", b"signature=", b"curl ", b"mysql ", b"sqlplus ", b"key-", b"key ")

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(_STRING + rb"|[{}\[\],]|-?[0-9][0-9.eE+-]*+", re.S)
_OTHER_LOGINS = [re.compile(each) for each in (rb"jdbc:oracle", rb"@tcp\(", rb"://g[hil][\w-]{1,300}@")]
_ESCAPE = re.compile(rb"\\(?:u00[2-7]|/)")


def _container(depth: int) -> bytes:
    inner = b"|" + _container(depth - 1) if depth else b""
    return rb'[{\[](?:[^"{}\[\]]++|' + _STRING + inner + rb")*+[}\]]"


_CONTAINER = re.compile(_container(8), re.S)


def mask_json(document: bytes) -> tuple[bytes, tuple[str, ...]]:
    """A well-formed JSON object without its credentials, and the paths of the first values that were masked."""
    places = [offset for offset in hints_in(document) if _is_suspect(document, offset)]
    if b"@" in document:
        places += [start for start, _ in passwords_in_uris(document)]
        places += [match.start() for pattern in _OTHER_LOGINS for match in pattern.finditer(document)]
    if b"\\" in document:  # an escape can hide any letter
        places += [match.start() for match in _ESCAPE.finditer(document)]
    return _Scan(document, sorted(places)).run() if places else (document, ())


def _is_suspect(document: bytes, offset: int) -> bool:
    start, end = name_around(document, offset)
    start += document[start - 1 : start] == b"\\"  # the n of a \n is no part of the name
    return bool(suspicion_of(document[start:end].decode())) or document[offset : offset + 13].lower().startswith(
        _SYNTAX
    )


@dataclass
class _Level:
    """An object or array that the scan is inside."""

    is_object: bool
    secret: bool = False
    """It lies under a secret-looking key."""
    by_column: bool = False
    key: str | None = None
    item: int = 0
    previous: str = ""
    """In an array, the item before."""
    names_secret: bool = False
    """It is a pair such as {"name": "DB_PASSWORD", "value": ...}."""
    values: list[re.Match[bytes]] = field(default_factory=list)

    def holds_secret(self) -> bool:
        if self.secret or self.is_object:
            return self.secret or (not self.by_column and bool(self.key and suspicion_of(self.key[-300:])))
        # An argument after its flag, or a setting after its name. A list of columns is neither.
        is_flag = self.previous.startswith("--") and "=" not in self.previous
        is_setting = self.item == 1 and self.previous.count(".") > 2
        least = Suspicion.WEAK if is_flag else Suspicion.STRONG
        return (is_flag or is_setting) and suspicion_of(self.previous) >= least


class _Scan:
    def __init__(self, document: bytes, places: list[int]) -> None:
        self._document, self._places = document, [*places, len(document)]
        self._levels = [_Level(is_object=False)]
        self._edits: dict[tuple[int, int], str] = {}
        self._paths: dict[str, None] = {}

    def run(self) -> tuple[bytes, tuple[str, ...]]:
        document, position = self._document, 0
        while token := _TOKEN.search(document, position):
            position = token.end()
            if token[0] in (b"{", b"["):
                position = self._open(token)
            elif token[0] in (b"}", b"]"):
                self._close()
            elif token[0] == b",":
                self._levels[-1].key = None
                self._levels[-1].item += 1
            else:
                self._scalar(token)
        parts, done = [], 0
        for (start, end), text in sorted(self._edits.items()):
            parts += [document[done:start], json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace")]
            done = end
        return b"".join((*parts, document[done:])), tuple(self._paths)

    def _next_place(self, token: re.Match[bytes]) -> int:
        return self._places[bisect_left(self._places, token.start())]

    def _open(self, token: re.Match[bytes]) -> int:
        """Where to go on from: past the whole container, if nothing in it is suspect."""
        outer = self._levels[-1]
        secret, outer.previous = outer.holds_secret(), ""
        if not secret and (whole := _CONTAINER.match(self._document, token.start(), self._next_place(token))):
            return whole.end()
        self._levels.append(_Level(token[0] == b"{", secret, outer.key in _KEYED_BY_COLUMN))
        return token.end()

    def _close(self) -> None:
        level = self._levels[-1]
        level.key = "value"
        for value in level.values if level.names_secret else ():
            self._replace(value, MASK)
        self._levels.pop()

    def _scalar(self, token: re.Match[bytes]) -> None:
        level, data = self._levels[-1], token[0]
        text = str(json.loads(data)) if b"\\" in data else data.strip(b'"').decode()
        if level.is_object and level.key is None:
            level.key = text
            if self._next_place(token) < token.end() and (masked := mask_text(text, Genre.NAME)) != text:
                self._replace(token, masked)
            return
        is_secret, level.previous = level.holds_secret(), text[-300:]
        if text.lower() in _NO_SECRET:
            return
        if is_secret and level.key not in _IDENTIFYING_KEYS and (level.key or not text.startswith("--")):
            self._replace(token, MASK)
            return
        if (role := (level.key or "").lower()) in ("name", "key"):
            is_tag = self._levels[-3].key == "tags" if len(self._levels) > 2 else False
            level.names_secret |= suspicion_of(level.previous) >= (Suspicion.STRONG if is_tag else Suspicion.WEAK)
        elif role == "value":
            level.values.append(token)
        genre = Genre.NAME if level.key in _IDENTIFYING_KEYS else Genre.SQL if level.key == "query" else Genre.TEXT
        if self._next_place(token) < token.end() and (masked := mask_text(text, genre)) != text:
            self._replace(token, masked)

    def _replace(self, token: re.Match[bytes], text: str) -> None:
        self._edits[token.span()] = text
        if len(self._paths) < MAX_PATHS:
            steps = (mask_text(each.key, Genre.TEXT)[:100] if each.key else str(each.item) for each in self._levels[1:])
            self._paths[".".join(steps).encode(errors="replace").decode()] = None
