"""All that people did about each finding, under a cut."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import TypeVar

import msgspec

from audits.evidence.handling import FindingAssignment, FindingResponse, Waiver, WaiverStatus, WaiverStep
from audits.findings.cases import Grant, Handling
from audits.handling.acts import KINDS, Act, Assigned, Responded, WaiverRequested, WaiverSettled
from audits.handling.places import Where, keys_of, locate
from governance.chain.history import Archive
from governance.instants import instant_of, moment_of
from governance.ledger.bulk import chunks
from governance.provenance.models import RegisterFact
from governance.provenance.register import Registered

A = TypeVar("A", bound=Act)

_SHAPES = {kind: shape for shape, kind in KINDS.items()}


class Dossier:
    def __init__(self, archive: Archive, acts: list[Registered[Act]]) -> None:
        self._register, self._at, self.acts = archive.register, archive.cut.at, acts

    def of_kind(self, shape: type[A]) -> list[Registered[A]]:
        return [Registered(each.value, *each[1:]) for each in self.acts if isinstance(each.value, shape)]

    @property
    def handling(self) -> Handling:
        """Only a waiver's status depends on the moment asked about. The rest is the latest word."""
        return Handling(tuple(self._grants()), self._response(), self._assignment())

    def _response(self) -> FindingResponse | None:
        for act, entry, _, time in self.of_kind(Responded)[-1:]:
            if act.text:
                who, naming = self._register.name_of(act.by)
                cited = tuple(sorted({entry, *naming}))
                return FindingResponse(
                    text=act.text, by=who, capacity=act.capacity, time=moment_of(time), entries=cited
                )
        return None

    def _assignment(self) -> FindingAssignment | None:
        for act, entry, _, _ in self.of_kind(Assigned)[-1:]:
            if act.party or act.due:
                party, name = self._register.party(act.party), act.party and self._register.party_name(act.party)
                cited = (party.entry, entry) if party else (entry,)
                return FindingAssignment(party=act.party, name=name, due=act.due, entries=tuple(sorted(cited)))
        return None

    def _grants(self) -> Iterator[Grant]:
        settled = self.of_kind(WaiverSettled)
        for asked in self.of_kind(WaiverRequested):
            steps = [each for each in settled if each.value.waiver == asked.value.waiver]
            approved = next((each for each in steps if each.value.outcome == "approved"), None)
            ended = next((each for each in steps if each.value.outcome != "approved"), None)
            hands = (asked.value.by, *(each.value.by for each in steps))
            naming = (entry for hand in hands for entry in self._register.name_of(hand)[1])
            waiver = Waiver(
                id=asked.value.waiver,
                status=self._status(asked.value, approved, ended),
                until=asked.value.until,
                later_cases=asked.value.later_cases,
                cases=len(asked.value.cases),
                asked=self._step(asked),
                approved=self._step(approved) if approved else None,
                ended=self._step(ended) if ended else None,
                entries=tuple(sorted({asked.entry, *(each.entry for each in steps), *naming})),
            )
            yield Grant(waiver, frozenset(asked.value.cases))

    def _status(
        self,
        asked: WaiverRequested,
        approved: Registered[WaiverSettled] | None,
        ended: Registered[WaiverSettled] | None,
    ) -> WaiverStatus:
        if approved is None:
            return ended.value.outcome if ended and ended.value.outcome != "approved" else "waiting"
        if self._at < approved.recorded_at:
            return "approved later"
        if ended and ended.recorded_at <= self._at:
            return "revoked"
        return "lapsed" if self._at > instant_of(asked.until) else "in force"

    def _step(self, act: Registered[WaiverRequested] | Registered[WaiverSettled]) -> WaiverStep:
        who, _ = self._register.name_of(act.value.by)
        return WaiverStep(by=who, time=moment_of(act.recorded_at), reason=act.value.reason)


def dossiers_at(archive: Archive, wheres: Collection[Where]) -> dict[tuple[str, Where], Dossier]:
    """By rule and place, for the findings that anyone has acted on."""
    facts = RegisterFact.objects.filter(entry__lt=archive.cut.ledger_size, kind__in=_SHAPES)
    rows = sorted(
        row
        for chunk in chunks(keys_of(wheres))
        for row in facts.filter(key__in=chunk).values_list("entry", "actor", "recorded_at", "kind", "body")
    )
    acts = [
        Registered(msgspec.json.decode(body, type=_SHAPES[kind]), entry, actor, time)
        for entry, actor, time, kind, body in rows
    ]
    meant, wanted = locate(archive, (each.value.place for each in acts)), set(wheres)
    found: dict[tuple[str, Where], list[Registered[Act]]] = defaultdict(list)
    for each in acts:
        if (where := meant[each.value.place]) in wanted:
            found[each.value.rule, where].append(each)
    return {key: Dossier(archive, own) for key, own in found.items()}
