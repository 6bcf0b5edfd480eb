"""Undoing what was done to a stream on its way: gzip, and the encodings that Windows tools save in."""

import codecs
import zlib
from collections.abc import Callable, Iterator
from itertools import chain

Reader = Callable[[int], bytes]

GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 1 << 18
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"{\x00", "utf-16-le"),
    (b"[\x00", "utf-16-le"),
    (b"\x00{", "utf-16-be"),
    (b"\x00[", "utf-16-be"),
)


class BrokenStreamError(ValueError):
    pass


class Stream:
    """UTF-8 bytes. Where the stream breaks, all that came before is still delivered, and `error` says why it ended."""

    def __init__(self, read: Reader) -> None:
        self.error: BrokenStreamError | None = None
        self._parts = _as_utf8(_unzipped(iter(lambda: read(_CHUNK), b"")))

    def read(self, wanted: int) -> bytes:
        """At least `wanted` bytes, and little more, unless the stream ends first."""
        data = bytearray()
        try:
            while len(data) < wanted and (part := next(self._parts, None)) is not None:
                data += part
        except BrokenStreamError as error:
            self.error = error
        return bytes(data)


def _peek(parts: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < 4 and (part := next(parts, None)) is not None:
        head += part
    return head, chain([head], parts)


def _unzipped(parts: Iterator[bytes]) -> Iterator[bytes]:
    head, parts = _peek(parts)
    if not head.startswith(GZIP_MAGIC):
        yield from parts
        return
    member = None
    try:
        for part in parts:
            while part := part if member else part.lstrip(b"\x00"):
                member = member or zlib.decompressobj(wbits=31)
                yield member.decompress(part, _CHUNK)
                part = member.unused_data if member.eof else member.unconsumed_tail
                if member.eof:
                    member = None
        if member:
            yield member.flush()
    except zlib.error:
        raise BrokenStreamError("the gzip data is damaged") from None
    if member and not member.eof:
        raise BrokenStreamError("the gzip data is cut short")


def _as_utf8(parts: Iterator[bytes]) -> Iterator[bytes]:
    head, parts = _peek(parts)
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), None)
    if encoding is None:
        yield next(parts).removeprefix(codecs.BOM_UTF8)
        yield from parts
        return
    try:
        yield from (text.encode(errors="surrogatepass") for text in codecs.iterdecode(parts, encoding, "surrogatepass"))
    except UnicodeError:
        raise BrokenStreamError(f"the text starts as {encoding.upper()} but doesn't go on so") from None
