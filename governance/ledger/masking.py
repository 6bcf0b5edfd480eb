"""Taking credentials out of a JSON document before it becomes permanent.

Only the values that hold a credential are rewritten; every other byte stays as it was sent. Each
secret becomes the same `***`, so a dataset keeps its identity when its password changes.
"""

import json
import re
from dataclasses import dataclass, field

MASK = "***"
MAX_PATHS = 100

_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|authorization"  # noqa: S105
    r"|(?:api|access|private|account|secret|shared|session|encryption)[_. -]?key)"
)
_SECRET_NAME = re.compile(
    rf"(?i:{_SECRET_WORD}$|pass(?:word|wd|phrase)|secret(?![a-z])|account\.key\.|[._]sas\.|[._]token\.(?!provider)"
    r"|jaas\.config|auth\.user\.info)|_(?:KEY|PASS)$"
)
_NAMING_KEYS = frozenset({"name", "key"})
_KEYED_BY_COLUMN = frozenset({"fields", "columnMetrics"})
_IDENTIFYING_KEYS = frozenset({"name", "namespace", "field", "column", "runId"})
_NO_SECRET = frozenset({"", MASK, "true", "false"})

# A colon followed by digits and a delimiter is a port, and one followed by a slash is a Windows drive.
_URI_PASSWORD = re.compile(
    r"(:/{1,2}[^\s/:\[]{0,256}:)(?![/\\]|\d{1,5}[/?,;#])\S{1,1024}?(?=@[^\s@/?]{0,512}+(?:[\s/?]|$))"
)
_ORACLE_PASSWORD = re.compile(r"(jdbc:oracle:\w+:[^\s/@]{1,256}/)[^\s@]{1,1024}(?=@)", re.I)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,50}-----|\Z)", re.S
)
_BEARER = re.compile(r"(\b(?:bearer|authorization['\"]?: ?['\"]?basic) )[\w.~+/=-]{12,}", re.I)
_QUOTED = re.compile(
    rf"((?:{_SECRET_WORD}(?:\\?['\"])?\s{{0,8}}(?:=>|[=:])|\b(?:password|identified by|credentials|secret))"
    r"\s{0,8}(\\?['\"]))(?<!\w\\['\"])(?:(?!\2).){1,4096}(?:\2\2(?:(?!\2).){0,4096}){0,20}(?=\2)",
    re.I,
)
# A name that follows a slash is a partition folder, such as /token=abc/, and tells datasets apart.
_ASSIGNED = re.compile(
    rf"((?<![\w./-])(?:[\w.-]{{0,128}}?{_SECRET_WORD}|sig|(?:x-\w{{1,8}}-)?signature)=)"
    r"(?:\{[^}]{0,1024}\}|[^\s;&'\"\\]+)",
    re.I,
)
_OPTION = re.compile(rf"((?<!\S)--[\w-]{{0,64}}?{_SECRET_WORD} )[^\s'\"-]\S*", re.I)
_SQL_LITERAL = re.compile(r"'[^']*+'|--[^\n]*+|/\*.{0,4096}?\*/", re.S)

_HINTS = (b"pass", b"pwd", b"secret", b"token", b"credential", b"authorization", b"bearer ", b"identified by")
_RARE_HINTS = (b"sig=", b"signature=", b"jdbc:oracle", b"jaas.config", b"sas.", b"auth.user.info")
_KEY_HINT = re.compile(rb"key(?<=[a-z_. -]key)")
_KEY_PREFIX = re.compile(rb"(?:api|access|private|account|shared|session|encryption)[_. -]?\Z")
_URI_HINT = re.compile(rb':/{1,2}+[^\s/:"]{0,256}+:[^\s"@]{0,1024}+(?:@|(?<=\\)")')
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[{}\[\],]|-?[0-9][0-9.eE+-]*+', re.S)


def might_hold_secret(data: bytes) -> bool:
    """A quick look that spares most documents the full scan. It doesn't see through JSON's escapes."""
    lower = data.lower()
    return (
        any(hint in lower for hint in (*_HINTS, *_RARE_HINTS))
        or b"_KEY" in data
        or any(_KEY_PREFIX.search(lower, max(0, hit.start() - 11), hit.start()) for hit in _KEY_HINT.finditer(lower))
        or (b"@" in data and _URI_HINT.search(data) is not None)
    )


def mask_text(text: str, *, sql: bool = False) -> str:
    """Mask the credentials inside a string. In SQL, a bare `a.token=b.token` is a join and is left alone."""
    if not might_hold_secret(text.encode(errors="replace")) and '"' not in text:
        return text
    text = _PRIVATE_KEY.sub(MASK, text)
    for pattern in (_URI_PASSWORD, _ORACLE_PASSWORD, _BEARER, _QUOTED):
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return _SQL_LITERAL.sub(lambda match: _mask_bare(match[0]), text) if sql else _mask_bare(text)


def _mask_bare(text: str) -> str:
    return _OPTION.sub(rf"\g<1>{MASK}", _ASSIGNED.sub(rf"\g<1>{MASK}", text))


@dataclass
class _Level:
    """An object or array that the scan is inside."""

    is_object: bool
    secret: bool
    """It lies under a secret-looking key."""
    by_column: bool
    key: str | None = None
    item: int = 0
    names_secret: bool = False
    """It is a pair such as {"name": "DB_PASSWORD", "value": ...}."""
    values: list[re.Match[bytes]] = field(default_factory=list)

    def holds_secret(self) -> bool:
        return self.secret or (not self.by_column and bool(self.key and _SECRET_NAME.search(self.key[-300:])))


def mask_json(document: bytes) -> tuple[bytes, tuple[str, ...]]:
    """A well-formed JSON object without its credentials, and the paths of the first values that were masked."""
    levels: list[_Level] = []
    edits: dict[tuple[int, int], str] = {}
    paths: dict[str, None] = {}

    def replace(token: re.Match[bytes], text: str) -> None:
        edits[token.span()] = text
        if len(paths) < MAX_PATHS:
            steps = (mask_text(each.key or "")[:100] if each.is_object else str(each.item) for each in levels)
            paths[".".join(steps).encode(errors="replace").decode()] = None

    for token in _TOKEN.finditer(document):
        data = token[0]
        if data in (b"{", b"["):
            outer = levels[-1] if levels else _Level(True, False, False)
            levels.append(_Level(data == b"{", outer.holds_secret(), outer.key in _KEYED_BY_COLUMN))
        elif data in (b"}", b"]"):
            level = levels[-1]
            level.key = "value"
            for value in level.values if level.names_secret else ():
                replace(value, MASK)
            levels.pop()
        elif data == b",":
            levels[-1].key = None
            levels[-1].item += 1
        else:
            level, text = levels[-1], _text_of(data)
            if level.is_object and level.key is None:
                level.key = text
            elif text.lower() in _NO_SECRET:
                continue
            elif level.key not in _IDENTIFYING_KEYS and level.holds_secret():
                replace(token, MASK)
                continue
            elif level.key in _NAMING_KEYS:
                level.names_secret |= bool(_SECRET_NAME.search(text[-300:]))
            elif level.key == "value":
                level.values.append(token)
            if (masked := mask_text(text, sql=level.key == "query")) != text:
                replace(token, masked)
    parts, done = [], 0
    for (start, end), text in sorted(edits.items()):
        parts += [document[done:start], json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace")]
        done = end
    return b"".join((*parts, document[done:])), tuple(paths)


def _text_of(token: bytes) -> str:
    return str(json.loads(token)) if b"\\" in token else token.strip(b'"').decode()
