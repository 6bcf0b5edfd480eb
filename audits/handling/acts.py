"""The bodies of the entries about findings. They are permanent: a new field needs a default."""

from datetime import date, datetime
from typing import Literal

from audits.evidence.handling import Capacity
from audits.findings.cases import Scope
from governance.lineage.names import Name
from governance.provenance.acts import Body, Hand
from governance.provenance.figures import metric_key
from governance.provenance.projection import registers

Outcome = Literal["approved", "declined", "withdrawn", "revoked"]


class Place(Body, frozen=True, kw_only=True, omit_defaults=True):
    """What a finding is about. With no field set, it is the ledger."""

    dataset: Name | None = None
    named_at: datetime | None = None
    """A time at which the name meant this dataset."""

    metric: str | None = None
    figure: str | None = None
    """Its id."""

    @property
    def scope(self) -> Scope:
        return "dataset" if self.dataset else "metric" if self.metric else "figure" if self.figure else "ledger"

    @property
    def key(self) -> str:
        if self.dataset:
            return self.dataset.key.hex()
        return f"{self.scope}-{metric_key(self.metric) if self.metric else self.figure or ''}"


class Act(Body, frozen=True, kw_only=True):
    rule: str
    place: Place
    by: Hand


class Assigned(Act, frozen=True, kw_only=True):
    """It replaces the assignment before it."""

    party: str | None
    due: date | None


class Commented(Act, frozen=True, kw_only=True):
    """No evidence cites it."""

    text: str


class Responded(Act, frozen=True, kw_only=True):
    """It replaces the response before it. With no text, it withdraws it."""

    text: str
    capacity: Capacity


class WaiverRequested(Act, frozen=True, kw_only=True):
    waiver: str
    reason: str
    until: datetime
    cases: tuple[str, ...]
    later_cases: bool


class WaiverSettled(Act, frozen=True, kw_only=True):
    waiver: str
    outcome: Outcome
    reason: str


class Watched(Body, frozen=True, kw_only=True):
    place: Place
    holds: bool
    by: Hand


WATCHED = "dataset.watched"
KINDS: dict[type[Act], str] = {
    Assigned: "finding.assigned",
    Commented: "finding.commented",
    Responded: "finding.responded",
    WaiverRequested: "waiver.requested",
    WaiverSettled: "waiver.settled",
}

registers(WATCHED, Watched, lambda act: "")
for _shape, _kind in KINDS.items():
    registers(_kind, _shape, lambda act: act.place.key)
