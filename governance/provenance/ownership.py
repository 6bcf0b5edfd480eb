"""Who owns a dataset, at any moment."""

from collections.abc import Sequence

from governance.instants import Instant, moment_of
from governance.lineage.facets import description
from governance.lineage.statements import Mention, Role
from governance.provenance.claims import Claims
from governance.provenance.values import Owner, OwnerPeriod


class Ownership:
    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._stated = Claims((each for each in mentions if each.role != Role.INPUT), description.OWNERS)
        self._by_readers = Claims((each for each in mentions if each.role == Role.INPUT), description.OWNERS)

    def at(self, time: Instant) -> tuple[Owner, ...]:
        """A reader's idea of the owner counts only where nothing else states one."""
        stated = self._stated.in_force(time)
        return tuple(
            Owner(
                name=owner.name,
                type=owner.type,
                basis=claim.basis,
                source=claim.source,
                named_by_reader=not stated,
                since=moment_of(claim.since),
                entries=claim.entries,
            )
            for claim in stated or self._by_readers.in_force(time)
            for owner in claim.value
        )

    def names_at(self, time: Instant) -> tuple[str, ...]:
        return tuple(sorted({owner.name for owner in self.at(time)}))

    def history(self, until: Instant) -> tuple[OwnerPeriod, ...]:
        periods: list[OwnerPeriod] = []
        for time in sorted({*self._stated.changes(), *self._by_readers.changes()}):
            names = self.names_at(time)
            if time <= until and names != (periods[-1].owners if periods else ()):
                entries = tuple(sorted({entry for owner in self.at(time) for entry in owner.entries}))
                periods.append(OwnerPeriod(since=moment_of(time), owners=names, entries=entries))
        return tuple(periods)
