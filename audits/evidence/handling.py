"""What people have done about a finding."""

from datetime import date, datetime
from typing import Literal

from governance.provenance.values import Entries, Shown

WaiverStatus = Literal["waiting", "declined", "withdrawn", "approved later", "in force", "lapsed", "revoked"]
Capacity = Literal["owner", "steward", "assignee", "compliance officer"]


class WaiverStep(Shown, frozen=True, kw_only=True):
    by: str
    time: datetime
    reason: str


class Waiver(Shown, frozen=True, kw_only=True):
    id: str
    status: WaiverStatus
    """At the moment asked about."""

    until: datetime
    later_cases: bool
    """It covers the cases that arise after it was asked for, too."""

    cases: int
    """How many of the finding's cases it is for."""

    asked: WaiverStep
    approved: WaiverStep | None
    ended: WaiverStep | None
    """Declined, withdrawn or revoked, even if only after the moment asked about."""

    entries: Entries


class FindingResponse(Shown, frozen=True, kw_only=True):
    text: str
    by: str
    capacity: Capacity
    time: datetime
    entries: Entries


class FindingAssignment(Shown, frozen=True, kw_only=True):
    party: str | None
    name: str | None
    due: date | None
    entries: Entries
