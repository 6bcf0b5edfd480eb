"""A part of a long list."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
S = TypeVar("S")


class Part(NamedTuple, Generic[T]):
    results: tuple[T, ...]
    total: int
    has_more: bool = False
    """Counting stopped at `total`, well past this part."""


class Window(NamedTuple):
    offset: int
    limit: int

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def of(self, whole: Sequence[S], show: Callable[[S], T]) -> Part[T]:
        return Part(tuple(map(show, whole[self.span])), len(whole))
