"""The cases of a finding, and which of them a waiver covers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Literal, NamedTuple

from msgspec.structs import replace

from audits.evidence.chain import Chain
from audits.evidence.conclusions import SEVERITIES, Severity
from audits.evidence.handling import FindingAssignment, FindingResponse, Waiver
from audits.findings.registry import Gap, Rule

Scope = Literal["dataset", "metric", "figure", "ledger"]

_OF_NO_DATASET: dict[str, Scope] = {
    **dict.fromkeys(("no-owner", "column-gap", "schema-drift"), "metric"),
    **dict.fromkeys(("unreconciled", "conflicting-evidence"), "figure"),
}


class Case(NamedTuple):
    key: str
    """The same in every chain that holds this case. Waivers store it."""

    severity: Severity
    gap: Gap


class Grant(NamedTuple):
    """A waiver, and the keys of the cases that it was asked for."""

    waiver: Waiver
    keys: frozenset[str]

    def covers(self, key: str) -> bool:
        return self.waiver.later_cases or key in self.keys

    def applied_to(self, keys: Iterable[str]) -> Waiver:
        return replace(self.waiver, cases=sum(map(self.covers, keys)))


class Handling(NamedTuple):
    grants: Sequence[Grant] = ()
    response: FindingResponse | None = None
    assignment: FindingAssignment | None = None

    def waived_until(self, key: str) -> datetime | None:
        in_force = (each for each in self.grants if each.waiver.status == "in force")
        return max((each.waiver.until for each in in_force if each.covers(key)), default=None)


def scope_of(rule: str, dataset: str | None) -> Scope:
    """What a finding is about."""
    return "dataset" if dataset else _OF_NO_DATASET.get(rule, "ledger")


def cases_of(rule: Rule, chain: Chain) -> dict[str | None, list[Case]]:
    """By dataset, the worst first."""
    gaps: dict[str | None, list[Gap]] = {}
    for gap in sorted(rule.find(chain), key=lambda each: SEVERITIES.index(each.severity or rule.severity)):
        gaps.setdefault(gap.dataset, []).append(gap)
    return {dataset: list(_keyed(rule, group)) for dataset, group in gaps.items()}


def _keyed(rule: Rule, gaps: list[Gap]) -> Iterator[Case]:
    """A case is known by what it says, so one that changes is new, and no earlier waiver covers it."""
    seen: Counter[str] = Counter()
    for gap in gaps:
        seen[said := f"{gap.mark}\n{gap.detail}"] += 1
        key = sha256(f"{seen[said]}\n{said}".encode(errors="replace")).hexdigest()[:16]
        yield Case(key, gap.severity or rule.severity, gap)
