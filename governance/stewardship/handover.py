"""Giving all that a leaver owns to someone else, in one step."""

from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from governance.access.permissions import Permission, require
from governance.chain.cut import Cut
from governance.chain.history import Archive, History
from governance.current.models import Dataset
from governance.current.refreshing import refresh
from governance.errors import UsageError
from governance.instants import Instant, instant_of, moment_of
from governance.ledger.append import Actor, Draft, append
from governance.provenance import kinds
from governance.provenance.acts import Assignment, OwnerRule
from governance.provenance.register import Register, in_force
from governance.provenance.vocabulary import ROLES
from governance.stewardship.changes import Change
from governance.stewardship.checking import require_party
from governance.stewardship.deciding import Planner
from governance.stewardship.people import latest_parties
from governance.stewardship.recording import checked_reason, checked_since, draft, hand_of, planned


class HandedOver(NamedTuple):
    datasets: int
    rules: int


def hand_over(
    actor: Actor, leaver: str, successor: str, *, reason: str, since: datetime | None = None, has_left: bool = True
) -> HandedOver:
    """Assignments, rules, and datasets whose producers name the leaver. What is planned for others stays."""
    require(actor, Permission.ASSIGN)
    reason, since = checked_reason(reason), checked_since(since)

    def plan(size: int) -> tuple[HandedOver, list[Draft]]:
        require(actor, Permission.ASSIGN)
        archive = Archive(Cut.of(ledger_size=size))
        parties, start = latest_parties(archive.register), instant_of(since) if since else archive.cut.at
        for each in (leaver, successor):
            require_party(parties, each)
        if leaver == successor or parties[successor].has_left:
            raise UsageError("The successor must be someone else, who has not left.")
        if has_left and start > archive.cut.at:
            raise UsageError("Someone can be marked as having left only once that date has come.")

        refresh()
        names = [each.identity for each in Dataset.objects.filter(holdings__party=leaver).distinct().only("exact")]
        archive.identity.load(each.key for each in names)
        datasets = [archive.locate(each.key, archive.cut.at) for each in names]
        archive.load(datasets)
        changes = [
            Change(name, statements)
            for name, dataset in zip(names, datasets, strict=True)
            if (statements := _assignments(archive.history(dataset), leaver, successor, start, archive.cut.at))
        ]
        outcome, drafts = Planner(actor, archive, reason).plan(changes, seen=None, new_columns=False, request=None)
        rules = _rules(archive.register, leaver, successor, start)
        drafts += [draft(actor, kinds.OWNER_RULE, replace(each, reason=reason, by=hand_of(actor))) for each in rules]
        if has_left:
            drafts.append(draft(actor, kinds.PARTY, replace(parties[leaver], has_left=True, reason=reason)))
        return HandedOver(len(outcome.applied), len({(each.namespace, each.name, each.role) for each in rules})), drafts

    refresh()  # the bulk of it, which must not fall under the lock
    with planned(plan) as (done, drafts):
        append(drafts)
    return done


def _assignments(history: History, leaver: str, successor: str, start: Instant, now: Instant) -> list[Assignment]:
    found = []
    for role in ROLES:
        topic = (Assignment, role)
        series: dict[Instant, str | None] = {}
        for time in sorted({start, *(each for each in history.decisions.changes(topic) if each > start)}):
            parties = [each.statement.party for each in history.decisions.standing(topic, time)]
            series[time] = leaver if leaver in parties else next(iter(parties), None)
        named = history.ownership.at(max(start, now)) if role == "accountable" else ()
        if any(not each.assigned and each.party and each.party.id == leaver for each in named):
            series = {time: party or leaver for time, party in series.items()}
        if leaver in series.values():
            found += [
                Assignment(role=role, party=successor if party == leaver else party, since=moment_of(time))
                for time, party in series.items()
            ]
    return found


def _rules(register: Register, leaver: str, successor: str, start: Instant) -> list[OwnerRule]:
    found = []
    for versions in register.rules.values():
        times = sorted({start, *(each.since for each in versions if each.since > start)})
        series = [replace(rule.value, since=moment_of(time)) for time in times if (rule := in_force(versions, time))]
        if any(each.party == leaver for each in series):
            found += [replace(each, party=successor) if each.party == leaver else each for each in series]
    return found
