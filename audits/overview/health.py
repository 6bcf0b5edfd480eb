"""How the ledger stands."""

from datetime import datetime

import msgspec

from audits.assembly.record import latest_anchor
from audits.evidence.chain import Anchor
from audits.overview.models import LedgerInspection
from governance.anchoring.models import AnchorTarget
from governance.instants import moment_of
from governance.ledger.models import Head, SetAside
from governance.ledger.projector import backlog


class Inspected(msgspec.Struct, frozen=True, kw_only=True):
    finished_at: datetime
    ledger_size: int | None
    problems: list[str]
    error: str
    """Why it could not finish, which says nothing about the ledger."""


class LedgerHealth(msgspec.Struct, frozen=True, kw_only=True):
    size: int
    last_entry: datetime
    backlog: int
    """Entries that are stored, and not yet in answers."""

    set_aside: int
    anchor: Anchor | None
    failing_targets: list[str]
    """Those to which the last checkpoint could not be sent."""

    inspected: Inspected | None
    is_inspecting: bool


def ledger_health() -> LedgerHealth:
    head, jobs = Head.objects.get(), LedgerInspection.objects
    last, inspected = jobs.exclude(finished_at=None).order_by("-finished_at").first(), None
    if last and last.finished_at:
        inspected = Inspected(
            finished_at=last.finished_at, ledger_size=last.ledger_size, problems=last.problems, error=last.error
        )
    return LedgerHealth(
        size=head.size,
        last_entry=moment_of(head.recorded_at),
        backlog=backlog(),
        set_aside=SetAside.objects.count(),
        anchor=latest_anchor(head.size),
        failing_targets=list(AnchorTarget.objects.exclude(error="").order_by("name").values_list("name", flat=True)),
        inspected=inspected,
        is_inspecting=jobs.filter(finished_at=None).exists(),
    )
