"""Exact decimals, as people type them and as they are shown. Free of Django."""

import re
from decimal import Decimal

from governance.errors import UsageError
from governance.text import in_quotes

MAX_DIGITS = 38

_PLAIN = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")
_GROUPED = re.compile(
    r"(?P<whole>[+-]?[1-9][0-9]{0,2}(?P<gap>[,.' \u00a0\u202f])[0-9]{3}(?:(?P=gap)[0-9]{3})*)"
    r"(?:(?!(?P=gap))[.,](?P<fraction>[0-9]+))?"
)
_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+")
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def read_amount(text: str) -> Decimal:
    """In any country's notation, where it can mean only one number. Raises UsageError."""
    text = text.strip().replace("\u2212", "-")
    if _EITHER.fullmatch(text):
        whole, rest = text[:-4], text[-3:]
        raise UsageError(f"{in_quotes(text)} can be read in two ways. Write {whole}{rest} or {whole}.{rest}0.")
    if grouped := _GROUPED.fullmatch(text):
        return plain_amount(".".join(filter(None, (grouped["whole"].replace(grouped["gap"], ""), grouped["fraction"]))))
    return plain_amount(text.replace(",", ".") if _COMMA.fullmatch(text) else text)


def plain_amount(text: str) -> Decimal:
    """As a program sends it: digits, and a point before any fraction."""
    if not _PLAIN.fullmatch(text):
        raise UsageError(f"{in_quotes(text)} is no number. Write it as 412000 or 412000.50, with no unit.")
    return checked_amount(Decimal(text))


def checked_amount(value: Decimal) -> Decimal:
    _, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int) or max(len(digits) + max(exponent, 0), -exponent) > MAX_DIGITS:
        raise UsageError(f"A value must be a number of at most {MAX_DIGITS} digits.")
    return Decimal(f"{value if value else value.copy_abs():f}")


def amount_in_words(value: Decimal | str, unit: str = "") -> str:
    """With every digit that was recorded."""
    return f"{Decimal(value):,f} {unit}".strip()
