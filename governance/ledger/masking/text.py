"""Credentials inside a string: a URI, a connection string, a command line, source code or SQL."""

import re
from collections.abc import Iterator
from enum import Enum

from governance.ledger.masking.words import MASK, Suspicion, hints_in, name_around, suspicion_of

Span = tuple[int, int]


class Genre(Enum):
    TEXT = "text"
    SQL = "sql"
    NAME = "name"
    """Of a dataset. Masking more than a credential here would merge two datasets."""


# Digits before a delimiter are a port, and one letter before a slash is a Windows drive.
_USER_INFO = re.compile(
    rb""":/{1,2}(?![A-Za-z]?:[/\\])[^\s/:\["']{0,256}:(?!\d{1,5}[/?,;"'\\)])"""
    rb"""((?:(?!["']\s?[,}\]]|://)\S){1,1024})"""
)
_HOST = re.compile(rb"@(?=[^\s@/?.:]*+[.:][^\s@/?]*+(?:[/?]|$))")
_SELF_EVIDENT = re.compile(
    rb"""(?isx) jdbc:oracle:\w+:[^\s/@]{1,256}/([^\s@]{1,1024})@
      | (-----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----.*?(?:-----END[A-Z ]{0,50}-----|\Z))
      | \b(?:bearer|authorization['"]?:\ ?['"]?basic)\ (?=[\w.~+/=-]{0,200}?[0-9=])([\w.~+/=-]{12,})
      | \bidentified\ by\ (?:'([^']{1,1024})|"([^"]{1,1024})|(?!password\b)([^\s;'"]+))
      | [?&](?:sig|(?:x-\w{1,8}-)?signature)=([^\s&'"\\]+)
      | ://((?:gh[pousr]_|github_pat_|glpat-)[\w-]+)@
      | \bmysql\ [^\n]{0,300}?\ -p([^\s'"]+) | \bsqlplus\ (?:-\w\ )?\w+/([^\s@]+) | :([^\s:@]{1,200})@tcp\(
      | \bcurl\ [^\n]{0,300}?(?:-u|--user)\ ['"]?[^\s:]{1,100}:([^\s'"]+)"""
)
_SELF_EVIDENT_HINTS = (
    b"jdbc:oracle",
    b"private key",
    b"bearer ",
    b"basic ",
    b"identified by",
    b"sig",
    b"://g",
    b"curl ",
    b"mysql ",
    b"sqlplus ",
    b"@tcp(",
)

_QUOTED = rb"""(?:'(?P<a>(?:[^']|''){1,4096}+)'|"(?P<b>(?:[^"\\]|\\.){1,4096}+)"|\\"(?P<c>[^"\\]{1,4096}+)\\")"""
_ASSIGNED = re.compile(rb"""(?:\\?['"]\]?)?\s{0,8}(?:=>|->|[=:])\s{0,8}""" + _QUOTED)
_KEYWORD = re.compile(rb"""\s{1,8}(?=['"][^\s,|)])""" + _QUOTED)
_OPTION_PAIR = re.compile(rb"""['"]\s{1,8}""" + _QUOTED)
_ARGUMENT_PAIR = re.compile(rb"""['"]\s{0,8},\s{0,8}""" + _QUOTED)
_SETTER = re.compile(rb"""(?i)(?:option|set|conf|config|property|put)\(\s{0,8}['"]\Z""")
_TIGHT = re.compile(
    rb"""=(\{[^}]{0,256}\}|[^;&'"\\=\n]{1,100}+(?=;(?:\w[\w ]{0,30}=|\Z))|[^\s;&'"\\]+)"""
    rb"""|%3[Dd]((?:(?!%3[Bb])[^\s;&'"\\])+)"""
)
_LOOSE = re.compile(rb"""(?: ?= | =|: | ?-> ?)(?i:bearer |basic |token )?([^\s;&'"\\,)}{\[]+)""")
_ELEMENT = re.compile(rb">([^<]{1,4096})</")
_VALUE_BESIDE = re.compile(rb"""['"],\s?['"]value['"]:\s?""" + _QUOTED)
_AFTER_FLAG = re.compile(rb""" {1,8}([^\s'"-]\S*)""")
_COLUMN = re.compile(rb"[\w.]+(?=[,)]*\Z)")
_LOOKS_LIKE_SQL = re.compile(rb"(?i)\s*(?:select|with|insert|update|merge|create|delete)\s")


def mask_name(name: str) -> str:
    return mask_text(name, Genre.NAME)


def mask_text(text: str, genre: Genre) -> str:
    data = text.encode(errors="surrogatepass")
    if genre == Genre.TEXT and _LOOKS_LIKE_SQL.match(data):
        genre = Genre.SQL
    parts, done = [], 0
    for start, end in sorted({*passwords_in_uris(data), *_self_evident(data), *_named(data, genre)}):
        if start >= done:
            parts += [data[done:start], MASK.encode()]
        done = max(done, end)
    return b"".join((*parts, data[done:])).decode(errors="surrogatepass") if parts else text


def passwords_in_uris(data: bytes) -> Iterator[Span]:
    for match in _USER_INFO.finditer(data) if b"@" in data else ():
        # A password may itself hold an @. It ends at the first one that a host follows, or else at the last.
        host = _HOST.search(match[1])
        if (length := host.start() if host else match[1].rfind(b"@")) > 0:
            yield match.start(1), match.start(1) + length


def _self_evident(data: bytes) -> Iterator[Span]:
    lower = data.lower()
    if any(hint in lower for hint in _SELF_EVIDENT_HINTS):
        yield from (match.span(match.lastindex or 0) for match in _SELF_EVIDENT.finditer(data))


def _named(data: bytes, genre: Genre) -> Iterator[Span]:
    """The values that follow a secret-looking name."""
    for start, end in {name_around(data, offset) for offset in hints_in(data)}:
        name = data[start:end].decode()
        if (suspicion := suspicion_of(name)) and (match := _value_after(data, start, end, suspicion, genre)):
            yield match.span(match.lastindex or 0)


def _value_after(data: bytes, start: int, end: int, suspicion: Suspicion, genre: Genre) -> re.Match[bytes] | None:
    before, name = data[max(0, start - 20) : start], data[start:end].lower()
    is_strong = suspicion == Suspicion.STRONG
    if before.endswith((b"?", b"&", b";")) and (match := _TIGHT.match(data, end)):
        return match
    if genre == Genre.NAME:  # elsewhere in a name, `token=abc` is a partition folder
        return _TIGHT.match(data, end) if name in (b"password", b"pwd") and before[-1:] not in (b"", b"/") else None
    if name.startswith(b"--"):
        return (
            _KEYWORD.match(data, end)
            or _ASSIGNED.match(data, end)
            or _TIGHT.match(data, end)
            or _AFTER_FLAG.match(data, end)
        )
    if before.endswith(b"<"):
        return _ELEMENT.match(data, end)
    if is_strong and (match := _VALUE_BESIDE.match(data, end)):
        return match
    if _SETTER.search(before):
        return _ARGUMENT_PAIR.match(data, end)
    if (
        before[-1:] in (b"'", b'"')
        and before[:-1].rstrip()[-1:] in (b"(", b",")
        and (match := _OPTION_PAIR.match(data, end))
    ):
        return match
    if (is_strong or name in (b"credentials", b"secret")) and (match := _KEYWORD.match(data, end)):
        return match
    if genre == Genre.SQL and not is_strong:
        return None
    if match := _ASSIGNED.match(data, end):
        return match
    match = _TIGHT.match(data, end) or (_LOOSE.match(data, end) if is_strong and genre == Genre.TEXT else None)
    if not match or (before.endswith(b"/") and not is_strong):
        return None
    column = _COLUMN.match(match[match.lastindex or 0])
    is_join = column and column[0].rpartition(b".")[2].lower() == name.rpartition(b".")[2] and b"." in column[0]
    return None if is_join else match
