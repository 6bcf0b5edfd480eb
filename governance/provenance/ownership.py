"""Who owns a dataset at any moment: whom an officer assigned, or else whom producers name."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from governance.instants import Instant, moment_of
from governance.lineage.facets import description
from governance.lineage.names import Name
from governance.lineage.statements import Mention, Role
from governance.provenance.acts import Assignment, OwnerRule, Party
from governance.provenance.claims import Claims
from governance.provenance.decisions import Decisions, rulings_of
from governance.provenance.register import Register, Registered, covers, in_force
from governance.provenance.values import Contact, Owner, OwnerPeriod
from governance.provenance.vocabulary import ROLES, OwnerRole

BY_OFFICER = "an officer"


class Holding(NamedTuple):
    """An officer's assignment, which is always of one name."""

    name: Name
    role: OwnerRole
    party: str
    since: Instant
    entry: int
    rule: OwnerRule | None


class Ownership:
    def __init__(
        self,
        mentions: Sequence[Mention],
        decisions: Decisions,
        register: Register,
        names_at: Callable[[Instant], Collection[Name]],
    ) -> None:
        self._stated = Claims((each for each in mentions if each.role != Role.INPUT), description.OWNERS)
        self._by_readers = Claims((each for each in mentions if each.role == Role.INPUT), description.OWNERS)
        self._decisions, self._register, self._names_at = decisions, register, names_at

    def at(self, time: Instant) -> tuple[Owner, ...]:
        """The accountable ones."""
        return self.assigned("accountable", time) or self.claimed(time)

    def assigned(self, role: OwnerRole, time: Instant) -> tuple[Owner, ...]:
        holdings = {each.party: each for each in self._holdings(role, time)}
        return tuple(self._owner(each, time) for each in holdings.values())

    def holdings(self, time: Instant) -> list[Holding]:
        return [each for role in ROLES for each in self._holdings(role, time)]

    def ruled(self, name: Name, time: Instant) -> list[OwnerRule]:
        """The rules that a rename from that name took it out of, unless an officer has assigned it knowing the name."""
        direct = (each for role in ROLES for each in self._decisions.standing((Assignment, role), time))
        if any(name.key in each.act.names for each in direct):
            return []
        rules = (rule.value for role in ROLES if (rule := self._rule(name, role, time)))
        return [each for each in rules if not any(covers(each, other) for other in self._names_at(time))]

    def claimed(self, time: Instant) -> tuple[Owner, ...]:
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
                entries=tuple(sorted({*claim.entries, *([party.entry] if party else [])})),
                party=contact_of(self._register, party, time),
            )
            for claim in stated or self._by_readers.in_force(time)
            for owner in claim.value
            for party in [self._register.party_known_as(owner.name)]
        )

    def changes(self, names: Collection[Name]) -> set[Instant]:
        """Each time from which an assignment of one of these names may differ."""
        by_rule = {each.since for name in names for versions in self._register.rules_for(name) for each in versions}
        return by_rule.union(*(self._decisions.changes((Assignment, role)) for role in ROLES))

    def history(self, until: Instant, more_changes: Collection[Instant]) -> tuple[OwnerPeriod, ...]:
        periods: list[OwnerPeriod] = []
        times = {*self._stated.changes(), *self._by_readers.changes(), *more_changes}
        for time in sorted(each for each in times if each <= until):
            owners = self.at(time)
            names = tuple(sorted({owner.name for owner in owners}))
            if names != (periods[-1].owners if periods else ()):
                entries = tuple(sorted({entry for owner in owners for entry in owner.entries} | self._endings(time)))
                periods.append(OwnerPeriod(since=moment_of(time), owners=names, entries=entries))
        return tuple(periods)

    def _endings(self, time: Instant) -> set[int]:
        """The entries that withdrew an accountable owner, or ended their rule, as from that moment."""
        rules = (in_force(each, time) for name in self._names_at(time) for each in self._register.rules_for(name))
        ended = (each for each in rules if each and each.since == time and each.value.party is None)
        return {each.entry for each in ended if each.value.role == "accountable"} | {
            each.act.entry
            for act in self._decisions.acts
            for each in rulings_of(act)
            if each.since == time and each.statement.topic == (Assignment, "accountable") and each.statement.withdraws
        }

    def _holdings(self, role: OwnerRole, time: Instant) -> list[Holding]:
        """An assignment of the dataset itself outranks a rule, and a narrower rule a wider one."""
        direct = self._decisions.standing((Assignment, role), time)
        found = [
            Holding(each.act.body.dataset, role, each.statement.party, each.since, each.act.entry, None)
            for each in direct
        ]
        if self._register.rules:
            settled = {key for each in direct for key in each.act.names}
            best = {
                name: None if name.key in settled else self._rule(name, role, time) for name in self._names_at(time)
            }
            for name, rule in sorted(best.items()):
                # A wide rule that lost on one of the dataset's names doesn't come back by another.
                if rule and not any(covers(rule.value, other) and best[other] is not rule for other in best):
                    found.append(Holding(name, role, rule.value.party or "", rule.since, rule.entry, rule.value))
        return found

    def _rule(self, name: Name, role: OwnerRole, time: Instant) -> Registered[OwnerRule] | None:
        """Of two that are as narrow, the one made later. Giving a rule to someone else doesn't move it up."""
        standing = (in_force(versions, time) for versions in reversed(self._register.rules_for(name)))
        return max(
            (each for each in standing if each and each.value.role == role and each.value.party),
            key=lambda each: (_narrowness(each.value.name), _narrowness(each.value.namespace)),
            default=None,
        )

    def _owner(self, holding: Holding, time: Instant) -> Owner:
        party, rule = self._register.party(holding.party), holding.rule
        return Owner(
            name=self._register.party_name(holding.party),
            type=party.value.kind if party else "",
            basis="declared",
            source=BY_OFFICER,
            named_by_reader=False,
            since=moment_of(holding.since),
            entries=tuple(sorted({holding.entry, *([party.entry] if party else [])})),
            role=holding.role,
            party=contact_of(self._register, party, time),
            assigned=True,
            pattern=f"{rule.name} in {rule.namespace}" if rule else None,
        )


def contact_of(register: Register, party: Registered[Party] | None, time: Instant) -> Contact | None:
    if party is None:
        return None
    known, then = party.value, in_force(register.parties[party.value.id], time)
    has_left = known.has_left and then is not None and then.value.has_left
    return Contact(
        id=known.id, kind=known.kind, name=known.name, title=known.title, contact=known.contact, has_left=has_left
    )


def _narrowness(pattern: str) -> int:
    return len(pattern.replace("*", ""))
