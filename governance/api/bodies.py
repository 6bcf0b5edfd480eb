"""Reading a request's body: plain, gzipped or chunked, and never past a limit."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from governance.api.errors import StatusError
from governance.lineage.documents import read_json
from governance.lineage.limits import BadEventError
from governance.lineage.streams import Reader, Stream

SMALL_BODY_BYTES = 1 << 20
_SMALL_BODY_NESTING = 20
_GZIP_OVERHEAD = 1 << 16

T = TypeVar("T")


class OverLimitError(Exception):
    pass


class Body:
    """Raises OverLimitError as soon as more than `limit` bytes have come out."""

    def __init__(self, request: Request, limit: int) -> None:
        if (encoding := request.headers.get("Content-Encoding", "").lower()) not in ("", "identity", "gzip", "x-gzip"):
            raise StatusError(415, f"The Content-Encoding must be gzip or none, not {encoding[:40]!r}.")
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdigit() and int(length) > limit + _GZIP_OVERHEAD:
            raise OverLimitError
        self._stream = Stream(_limited(_raw_reader(request, bool(length)), limit + _GZIP_OVERHEAD))
        self._limit = limit
        self.read = _limited(self._stream.read, limit)

    @property
    def broken(self) -> BadEventError | None:
        return BadEventError(str(self._stream.error)) if self._stream.error else None

    def whole(self) -> bytes:
        data = self.read(self._limit + 1)
        if error := self.broken:
            raise error
        return data


def _raw_reader(request: Request, has_length: bool) -> Reader:
    """Django reads a body with no Content-Length as empty, so a chunked one is taken from the server itself."""
    if has_length:
        return request._request.read
    if request.META.get("wsgi.input_terminated"):
        read: Reader = request.META["wsgi.input"].read
        return read
    if "Transfer-Encoding" in request.headers:
        raise StatusError(411, "This server can't read a chunked body. Send a Content-Length.")
    return lambda size: b""


def _limited(read: Reader, limit: int) -> Reader:
    left = limit

    def limited(size: int) -> bytes:
        nonlocal left
        data = read(min(size, left + 1))
        if (left := left - len(data)) < 0:
            raise OverLimitError
        return data

    return limited


def read_small_json(request: Request) -> Any:
    return read_whole(request, SMALL_BODY_BYTES, lambda data: read_json(data, _SMALL_BODY_NESTING).value)


def read_whole(request: Request, limit: int, parse: Callable[[bytes], T]) -> T:
    try:
        return parse(Body(request, limit).whole())
    except OverLimitError:
        raise StatusError(413, f"The body is over {limit:,} bytes.") from None
    except BadEventError as error:
        raise StatusError(400, f"The body can't be read: {str(error).partition(' (CUSTODY')[0]}.") from None


class AlwaysJson(BaseContentNegotiation):
    """An event is not refused for what its sender's headers say."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
