"""Text that a spreadsheet would run, convert or trim is written so that it doesn't, and read back as it was."""

import re

from governance.text import code_point, visible

ERROR_VALUE = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)\Z")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_FIGURES = r"[\d\s.,:/%()$€£+-]"
_ACTIVE = re.compile(
    r"[=+\-@\uff1d\uff0b\uff0d\uff20]|(?:true|false)\Z"
    rf"|(?=.{{0,39}}\d)(?=.{{1,40}}\Z){_FIGURES}*(?:(?:[et]|[ap]m|{_MONTH}){_FIGURES}*)?\Z",
    re.IGNORECASE,
)
# What looks like an escape, ours or Excel's; and spaces that reading would trim.
_MISREAD = re.compile(r"\[(?=U\+)|_(?=x[0-9A-Fa-f]{4}_)|(?<=x005F)_|\A\s|\s\Z")
# A spreadsheet that expects semicolons starts a cell after each, and after each line break, whatever the quotes.
_INNER_FORMULA = re.compile(r'([;\n][ "]*)([=+\-@])')
_CODE_POINT = re.compile(r"\[U\+(?!D[89A-F]..\])((?:10|[1-9A-F])?[0-9A-F]{4})\]")
_UNSEEN = "\u200b\u200e\u200f\u2060\ufeff"


def escaped(text: str) -> str:
    """For a cell that is typed as text."""
    text = "\n".join(map(visible, _MISREAD.sub(lambda found: code_point(found[0]), text).split("\n")))
    return code_point(text[0]) + text[1:] if _is_guarded(text) or ERROR_VALUE.match(text) else text


def escaped_for_csv(text: str) -> str:
    text = _INNER_FORMULA.sub(lambda found: found[1] + code_point(found[2]), escaped(text))
    return "'" + text if _ACTIVE.match(text) else text


def trimmed(cell: str) -> str:
    return cell.strip().strip(_UNSEEN).strip()


def unescaped(cell: str) -> str:
    return _CODE_POINT.sub(lambda found: chr(int(found[1], 16)), cell[1:] if _is_guarded(cell) else cell)


def _is_guarded(text: str) -> bool:
    return text.startswith("'") and bool(_ACTIVE.match(text, 1))
