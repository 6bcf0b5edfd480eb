"""What producers claim about a dataset over time. Each source's claims are kept apart."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from governance.instants import Instant
from governance.lineage.facets import Facet, description
from governance.lineage.statements import Mention
from governance.provenance.values import Basis

T = TypeVar("T")


class Claim(NamedTuple, Generic[T]):
    value: T
    source: str
    since: Instant
    """From when the source has said this without a change."""
    latest: Mention
    first: Mention

    @property
    def basis(self) -> Basis:
        return "declared" if self.latest.facets.get(description.IS_DECLARED) else "reported"

    @property
    def entries(self) -> tuple[int, ...]:
        return tuple(sorted({self.first.entry, self.latest.entry}))


class Claims(Generic[T]):
    def __init__(self, mentions: Iterable[Mention], facet: Facet[T], *, by_job: bool = False) -> None:
        by_source: dict[tuple[str, bytes], list[Mention]] = defaultdict(list)
        for mention in mentions:
            if facet in mention.facets:
                by_source[mention.source, (mention.job or b"") * by_job].append(mention)
        self._histories = [_history(by_source[source], facet) for source in sorted(by_source)]

    def in_force(self, time: Instant) -> list[Claim[T]]:
        """Each source's latest word by then, unless it withdrew it."""
        latest = (claims[count - 1] for times, claims in self._histories if (count := bisect_right(times, time)))
        return [claim for claim in latest if claim]

    def latest(self, time: Instant) -> Claim[T] | None:
        return max(self.in_force(time), key=lambda claim: claim.latest.rank, default=None)

    def changes(self) -> list[Instant]:
        """Each time at which some source changed its word."""
        return sorted(
            {
                time
                for times, claims in self._histories
                for time, claim in zip(times, claims, strict=True)
                if claim is None or claim.since == time
            }
        )


def _history(mentions: list[Mention], facet: Facet[T]) -> tuple[list[Instant], list[Claim[T] | None]]:
    mentions.sort(key=lambda each: (each.time, each.rank, -each.entry))
    claims: list[Claim[T] | None] = []
    winner = mentions[0]
    for each in mentions:
        winner = each if each.rank >= winner.rank else winner
        value, before = winner.facets.get(facet), claims[-1] if claims else None
        first = before.first if before and before.value == value else winner
        claims.append(None if value is None else Claim(value, winner.source, first.time, winner, first))
    return [each.time for each in mentions], claims
