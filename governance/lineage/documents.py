"""Reading JSON as producers really write it."""

import json
import re
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec

from governance.lineage.limits import BadEventError, TooDeepError

_decode = msgspec.json.Decoder(float_hook=Decimal).decode
_encode_sorted = msgspec.json.Encoder(order="sorted", decimal_format="number").encode
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.S)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"{}[]"))
_STEP = {ord("{"): 1, ord("["): 1, ord("}"): -1, ord("]"): -1}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Json(NamedTuple):
    value: Any
    irregular: bytes | None = None
    """The bytes, where `value` doesn't tell all that they say."""

    def canonical(self) -> bytes:
        """Equal for documents that differ only in key order, spacing and escapes, and for no others."""
        return self.irregular or _encode_sorted(self.value)


def read_json(data: bytes, max_nesting: int | None = None) -> Json:
    """NaN and Infinity, which Python producers write, are read as null; half a surrogate pair as U+FFFD."""
    try:
        try:
            document = Json(_decode(data))
        except (msgspec.DecodeError, ArithmeticError):
            document = Json(_read_leniently(data), data)
    except RecursionError:
        raise TooDeepError(max_nesting or 0) from None
    except UnicodeDecodeError:
        raise BadEventError("the text is not UTF-8; save it as UTF-8") from None
    if max_nesting is not None and _is_deeper(data, max_nesting):
        raise TooDeepError(max_nesting)
    return document


def _read_leniently(data: bytes) -> Any:
    text = data.decode()
    try:
        document = json.loads(text, parse_constant=lambda name: None)
    except json.JSONDecodeError as error:
        where = f"column {error.colno}" if error.lineno == 1 else f"its line {error.lineno}, column {error.colno}"
        raise BadEventError(f"not valid JSON: {error.msg.removesuffix(' at').lower()} at {where}") from None
    except ValueError:
        raise BadEventError("the JSON holds a number with too many digits") from None
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(document, ensure_ascii=False)))


def _is_deeper(data: bytes, limit: int) -> bool:
    if data.count(b"{") + data.count(b"[") <= limit:
        return False
    brackets = _STRING.sub(b"", data).translate(None, _NOT_BRACKETS)
    return max(accumulate(map(_STEP.__getitem__, brackets)), default=0) > limit
