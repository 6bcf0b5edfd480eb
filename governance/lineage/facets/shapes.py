"""Taking values out of a producer's JSON. Each raises TypeError for a value of the wrong shape."""

from decimal import Decimal
from typing import Any

from governance.lineage.names import Name


def text(value: Any) -> str:
    """A string; numbers and booleans as written; nothing as the empty string."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        raise TypeError("expected text")
    return "" if value is None else str(value).lower()


def required(value: Any) -> str:
    if not (found := text(value)):
        raise TypeError("expected text")
    return found


def whole_number(value: Any) -> str:
    """In decimal, because counts and snapshot ids overflow 64 bits and JSON's doubles; empty where there is none."""
    if value is None or value == "":
        return ""
    # A float may have lost digits, and a decimal's exponent could ask for billions of them.
    is_inexact = isinstance(value, float | Decimal) and not (-(2**53) < value < 2**53 and value == int(value))
    if is_inexact or isinstance(value, bool):
        raise TypeError("expected a whole number")
    return str(int(value))


def items(value: Any) -> list[Any]:
    if not isinstance(value, list | None):
        raise TypeError("expected a list")
    return value or []


def name_in(value: Any) -> Name:
    namespace, name = value["namespace"], value["name"]
    if not (isinstance(namespace, str) and isinstance(name, str)):
        raise TypeError("expected a namespace and a name")
    return Name(namespace, name)


def part(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None if any is missing."""
    for key in path:
        if value is None:
            return None
        value = value.get(key)
    return value
